#include "ibsim/systems/netlist.h"

#include <string.h>

#include "ibsim/base/text/names.h"

static void free_board(void *data)
{
    IbfBoard *board = data;
    g_array_unref(board->parts);
    g_array_unref(board->wires);
    g_free(board);
}

IbfNetlist *ibf_netlist_new(IbfPool *pool, const char *file)
{
    IbfNetlist *netlist = g_new(IbfNetlist, 1);
    *netlist = (IbfNetlist){
        .pool = pool,
        .file = ibf_pool_keep(pool, file),
        .names = g_ptr_array_new_with_free_func(g_free),
        .boards = ibf_name_table_new(g_free, NULL),
        .attributes = ibf_name_table_new(g_free, NULL),
        .owned = g_ptr_array_new_with_free_func(free_board),
    };
    return netlist;
}

void ibf_netlist_free(IbfNetlist *netlist)
{
    if (!netlist)
        return;
    g_ptr_array_unref(netlist->owned);
    g_hash_table_unref(netlist->attributes);
    g_hash_table_unref(netlist->boards);
    g_ptr_array_unref(netlist->names);
    g_free(netlist);
}

IbfBoard *ibf_netlist_add_board(IbfNetlist *netlist)
{
    IbfBoard *board = g_new(IbfBoard, 1);
    board->parts = g_array_new(FALSE, FALSE, sizeof(IbfPart));
    board->wires = g_array_new(FALSE, FALSE, sizeof(IbfWire));
    g_ptr_array_add(netlist->owned, board);
    return board;
}

bool ibf_netlist_name_board(IbfNetlist *netlist, IbfBoard *board, const char *name)
{
    const IbfBoard *known = g_hash_table_lookup(netlist->boards, name);
    if (!known)
        g_hash_table_insert(netlist->boards, g_strdup(name), board);
    return !known || known == board;
}

uint32_t ibf_device_id(const char *device)
{
    return (uint32_t)g_ascii_strtoull(device + strcspn(device, "0123456789"), NULL, 10);
}
