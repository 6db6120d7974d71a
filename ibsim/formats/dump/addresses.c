/* LIDs and GUIDs of a dump that are missing, or used twice. */
#include <inttypes.h>

#include "ibsim/formats/dump/steps.h"
#include "ibsim/walk.h"

static void note_pair(IbfDump *dump, IbfOddity kind, const char *address, IbfPortId a, IbfPortId b)
{
    g_autofree char *first = ibf_fabric_port_name(dump->fabric, a);
    g_autofree char *second = ibf_fabric_port_name(dump->fabric, b);
    json_t *ports = ibf_dump_note(dump, kind, 0, "%s and %s both have %s", first, second, address);
    json_array_append_new(ports, json_string(first));
    json_array_append_new(ports, json_string(second));
}

/* Only the GUIDs that the file gives are compared. */
static void check_guids(IbfDump *dump)
{
    const IbfFabric *fabric = dump->fabric;
    g_autofree bool *made_up = g_new(bool, fabric->port_count);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        made_up[port] = fabric->ports[port].number || ibf_port_node(fabric, port)->guid_made_up;
    for (guint i = 0; i < 2 * dump->links->len; i++)
        made_up[ibf_dump_port(dump, ibf_dump_end(dump, i))] &= !ibf_dump_end(dump, i)->guid;
    g_autoptr(GArray) shared = ibf_fabric_find_shared_guids(fabric, true, made_up);
    IBF_EACH (const IbfSharedGuid *, pair, shared) {
        g_autofree char *address = g_strdup_printf("GUID 0x%016" PRIx64, pair->guid);
        note_pair(dump, IBF_ODD_DUPLICATE_GUID, address, pair->first, pair->second);
    }
}

/* `holders` is by LID, and holds one more than a place in the walk. */
static void check_plane(IbfDump *dump, const IbfWalk *walk, uint32_t plane, uint32_t *holders)
{
    const IbfFabric *fabric = dump->fabric;
    const uint32_t first = walk->plane_start[plane], end = walk->plane_start[plane + 1];
    bool any = false;
    for (uint32_t place = first; place < end; place++) {
        const IbfPort *port = &fabric->ports[walk->ports[place]];
        any |= port->lid != 0;
        for (uint32_t lid = port->lid; port->lid && lid < port->lid + (1U << port->lmc); lid++) {
            if (holders[lid] > first) {
                g_autofree char *address = g_strdup_printf("LID %u", lid);
                note_pair(dump, IBF_ODD_DUPLICATE_LID, address, walk->ports[holders[lid] - 1],
                          walk->ports[place]);
                break;
            }
            holders[lid] = place + 1;
        }
    }
    for (uint32_t place = first; any && !dump->handwritten && place < end; place++) {
        if (fabric->ports[walk->ports[place]].lid)
            continue;
        g_autofree char *name = ibf_fabric_port_name(fabric, walk->ports[place]);
        json_array_append_new(
            ibf_dump_note(dump, IBF_ODD_NO_LID, 0, "%s has no LID, though others have", name),
            json_string(name));
    }
}

void ibf_dump_check_addresses(IbfDump *dump)
{
    check_guids(dump);
    g_auto(IbfWalk) walk;
    ibf_walk_init(&walk, dump->fabric, IBF_NONE);
    g_autofree uint32_t *holders = g_new0(uint32_t, IBF_MAX_LID + 1);
    for (uint32_t plane = 0; plane < walk.plane_count; plane++)
        check_plane(dump, &walk, plane, holders);
}
