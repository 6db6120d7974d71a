/* Which records of a dump stand for one node, and which for two nodes with one GUID. */

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/steps.h"

static uint64_t port_key(uint32_t node, uint32_t number)
{
    return (uint64_t)node << 8 | number;
}

static uint32_t identity(const IbfDump *dump, uint32_t index)
{
    const uint32_t original = ibf_dump_node(dump, index)->original;
    return original == IBF_NONE ? index : original;
}

static void follow_merges(IbfDump *dump)
{
    for (guint i = 0; i < 2 * dump->links->len; i++) {
        IbfDumpEnd *end = ibf_dump_end(dump, i);
        while (ibf_dump_node(dump, end->node)->same_as != IBF_NONE)
            end->node = ibf_dump_node(dump, end->node)->same_as;
    }
}

/* A second record is a repeat, as in two dumps run together, unless it contradicts the first. */
static void merge_repeats(IbfDump *dump)
{
    g_autoptr(GHashTable) claims = ibf_number_table_new();
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        IbfDumpNode *node = ibf_dump_node(dump, index);
        const IbfDumpNode *first = ibf_dump_node(dump, identity(dump, index));
        if (node != first && node->kind == first->kind && node->lid == first->lid &&
            g_strcmp0(node->description, first->description) == 0)
            node->same_as = node->original;
    }
    for (guint i = 0; i < dump->links->len; i++) {
        const IbfDumpLink *link = ibf_dump_link(dump, i);
        const uint64_t key = port_key(identity(dump, link->near.node), link->near.number);
        const uint32_t earlier = ibf_number_index_add(claims, key, i);
        const IbfDumpEnd *far = &ibf_dump_link(dump, earlier == IBF_NONE ? i : earlier)->far;
        if (far->node != link->far.node || far->number != link->far.number)
            ibf_dump_node(dump, link->near.node)->same_as = IBF_NONE;
    }
    follow_merges(dump);
}

static uint64_t link_key(const IbfDump *dump, const IbfDumpEnd *from, const IbfDumpEnd *to)
{
    return port_key(identity(dump, from->node), from->number) << 32 |
           port_key(identity(dump, to->node), to->number);
}

/* A link names its far end by a GUID. Of the records with that GUID, it means the one that lists
 * the link too. */
static void choose_among_twins(IbfDump *dump)
{
    g_autoptr(GHashTable) listers = ibf_number_table_new();
    IBF_EACH (const IbfDumpLink *, link, dump->links)
        ibf_number_index_put(listers, link_key(dump, &link->near, &link->far), link->near.node);
    IBF_EACH (IbfDumpLink *, link, dump->links) {
        const uint32_t lister =
            ibf_number_index_get(listers, link_key(dump, &link->far, &link->near));
        if (lister != IBF_NONE)
            link->far.node = lister;
    }
}

/* Ports with one "host device" description and different numbers are those of one adapter. */
static void join_adapter_ports(IbfDump *dump)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, dump->nodes->len); /* as a mask */
    for (guint i = 0; i < 2 * dump->links->len; i++)
        numbers[ibf_dump_end(dump, i)->node] |= 1U << MIN(ibf_dump_end(dump, i)->number, 31);
    g_autoptr(GHashTable) firsts = ibf_name_table_new(NULL, NULL);
    g_autofree bool *joined = g_new0(bool, dump->nodes->len);
    g_autofree bool *clashes = g_new0(bool, dump->nodes->len);
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        IbfDumpNode *node = ibf_dump_node(dump, index);
        if (node->kind != IBF_NODE_ADAPTER || node->same_as != IBF_NONE)
            continue;
        const IbfDescription parts =
            ibf_description_parse(node->description, node->kind, dump->strings);
        if (!parts.groups || !parts.chip)
            continue;
        node->same_as = ibf_name_index_add(firsts, node->description, index);
        if (node->same_as == IBF_NONE)
            continue;
        joined[index] = true;
        clashes[node->same_as] |= (numbers[node->same_as] & numbers[index]) != 0;
        numbers[node->same_as] |= numbers[index];
    }
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        IbfDumpNode *node = ibf_dump_node(dump, index);
        if (!joined[index])
            continue;
        IbfDumpNode *first = ibf_dump_node(dump, node->same_as);
        if (clashes[node->same_as]) {
            node->same_as = IBF_NONE;
            continue;
        }
        first->guid = MIN(first->guid, node->guid);
        first->port_count = MAX(first->port_count, node->port_count);
    }
    follow_merges(dump);
}

/* Discovery takes two adapters with one GUID for one, which then hangs on two switch ports at once.
 * Each further cable gets an adapter of its own, so that no host is lost. */
static void split_adapters(IbfDump *dump)
{
    g_autoptr(GHashTable) holders = ibf_number_table_new(); /* by adapter port: a link */
    g_autoptr(GHashTable) copies = ibf_number_table_new();  /* by switch port: an adapter */
    for (int far = 0; far < 2; far++) {
        IBF_EACH (IbfDumpLink *, link, dump->links) {
            IbfDumpEnd *end = far ? &link->far : &link->near;
            const IbfDumpEnd *other = far ? &link->near : &link->far;
            if (ibf_dump_node(dump, end->node)->kind == IBF_NODE_SWITCH ||
                ibf_dump_node(dump, other->node)->kind != IBF_NODE_SWITCH)
                continue;
            const uint64_t key = port_key(end->node, end->number);
            const uint32_t plug = (uint32_t)port_key(other->node, other->number);
            const uint32_t holder = ibf_number_index_add(holders, key, plug);
            if (holder == IBF_NONE || holder == plug)
                continue;
            if (ibf_number_index_add(copies, plug, dump->nodes->len) == IBF_NONE) {
                IbfDumpNode copy = *ibf_dump_node(dump, end->node);
                copy.original = end->node;
                copy.line = link->line;
                g_array_append_val(dump->nodes, copy);
            }
            end->node = ibf_number_index_get(copies, plug);
        }
    }
}

void ibf_dump_merge(IbfDump *dump)
{
    bool twins = false;
    for (uint32_t index = 0; index < dump->nodes->len; index++)
        twins |= ibf_dump_node(dump, index)->original != IBF_NONE;
    if (twins) {
        merge_repeats(dump);
        choose_among_twins(dump);
    }
    if (ibf_dump_fold_planes(dump))
        follow_merges(dump);
    if (dump->port_guids_only)
        join_adapter_ports(dump);
    if (!dump->handwritten)
        split_adapters(dump);
}
