#include "analysis/diff/systems.h"

#include <string.h>

#include "ibsim/systems/adapters.h"

static GPtrArray *list_unmatched(const IbfSide *side, IbfSystemId system, IbfNodeKind kind)
{
    GPtrArray *nodes = g_ptr_array_new();
    IBF_FOR_NODES (id, side, system)
        if (side->fabric->nodes[id].kind == kind && ibf_is_unmatched(side, id))
            g_ptr_array_add(nodes, &side->fabric->nodes[id]);
    ibf_adapters_sort(nodes);
    return nodes;
}

static IbfNodeId id_at(const IbfSide *side, const GPtrArray *nodes, guint index)
{
    return (IbfNodeId)((const IbfNode *)nodes->pdata[index] - side->fabric->nodes);
}

/* The node of system b that has the same chip name. */
static IbfNodeId same_chip(const IbfMatch *match, IbfNodeId a, IbfSystemId b)
{
    const IbfFabric *planned = match->planned.fabric, *found = match->found.fabric;
    g_autofree char *name =
        g_strconcat(found->systems[b].name, "/", ibf_chip_name(planned, &planned->nodes[a]), NULL);
    return ibf_fabric_find_node(found, name);
}

/* "U2" is "mlx5_1", unless both sides have adapters that the other lacks: then the numbers have
 * gaps, as where some are Ethernet. */
static bool pair_by_ordinal(IbfMatch *match, const GPtrArray *first, const GPtrArray *second,
                            IbfMatchedBy kind)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
    for (guint i = 0, k = 0; i < first->len && k < second->len;) {
        const uint32_t a = ibf_adapter_ordinal(ibf_chip_name(planned->fabric, first->pdata[i]));
        const uint32_t b = ibf_adapter_ordinal(ibf_chip_name(found->fabric, second->pdata[k]));
        const IbfAnchor pair = {id_at(planned, first, i), id_at(found, second, k)};
        if (a && a == b)
            g_array_append_val(pairs, pair);
        i += a <= b;
        k += b <= a;
    }
    if (pairs->len < MIN(first->len, second->len))
        return false;
    IBF_EACH_VALUE (IbfAnchor, pair, pairs)
        ibf_match_nodes(match, pair.planned, pair.found, kind);
    return true;
}

/* Ports of one node that were never given, as in a plain graph, have no order to keep. */
static bool is_out_of_order(const IbfSide *side, IbfSystemId system, const GArray *ports, guint i)
{
    return i &&
           ibf_node_of(side, ibf_port_at(ports, i)) ==
               ibf_node_of(side, ibf_port_at(ports, i - 1)) &&
           ibf_system_is_loose(side, system);
}

/* Pairs the plugs of two servers in their order, if they have equally many cables. */
static void match_server_plugs(IbfMatch *match, IbfSystemId a, IbfSystemId b)
{
    IbfSide *planned = &match->planned, *found = &match->found;
    ibf_take_whole(planned, a);
    ibf_take_whole(found, b);
    g_autoptr(GArray) first = ibf_open_plugs(planned, a), second = ibf_open_plugs(found, b);
    if (first->len != second->len)
        return;
    for (guint i = 0; i < first->len; i++)
        if (ibf_is_switch(planned, ibf_node_of(planned, ibf_port_at(first, i))) ||
            is_out_of_order(planned, a, first, i) || is_out_of_order(found, b, second, i))
            return;
    match->by_order += first->len > 1;
    for (guint i = 0; i < first->len; i++)
        ibf_match_port(match, ibf_port_at(first, i), ibf_port_at(second, i));
}

void ibf_match_adapters(IbfMatch *match, IbfSystemId a, IbfSystemId b, IbfMatchedBy kind)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    if (ibf_system_is_loose(planned, a) || ibf_system_is_loose(found, b)) {
        match_server_plugs(match, a, b);
        return;
    }
    IBF_FOR_NODES (id, planned, a) {
        const IbfNodeId other = ibf_is_unmatched(planned, id) && !ibf_is_switch(planned, id)
                                    ? same_chip(match, id, b)
                                    : IBF_NONE;
        if (ibf_are_free(match, id, other))
            ibf_match_nodes(match, id, other, kind);
    }
    g_autoptr(GPtrArray) first = list_unmatched(planned, a, IBF_NODE_ADAPTER);
    g_autoptr(GPtrArray) second = list_unmatched(found, b, IBF_NODE_ADAPTER);
    if (pair_by_ordinal(match, first, second, kind) || first->len != second->len)
        return;
    match->by_order += first->len > 1;
    for (guint i = 0; i < first->len; i++)
        ibf_match_nodes(match, id_at(planned, first, i), id_at(found, second, i), kind);
}

/* A dump's reader numbers the chips of a chassis itself where descriptions do not name them, so
 * among several a plain "U2" says nothing, unless nothing else tells. */
bool ibf_match_chips(IbfMatch *match, IbfSystemId a, IbfSystemId b, bool last_resort)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    g_autoptr(GPtrArray) first = list_unmatched(planned, a, IBF_NODE_SWITCH);
    g_autoptr(GPtrArray) second = list_unmatched(found, b, IBF_NODE_SWITCH);
    if (!first->len || ibf_system_is_loose(planned, a) || ibf_system_is_loose(found, b))
        return false;
    bool any = false;
    for (guint i = 0; i < first->len; i++) {
        const IbfNodeId id = id_at(planned, first, i);
        const bool lone = first->len == 1 && second->len == 1;
        const IbfNodeId other = lone ? id_at(found, second, 0) : same_chip(match, id, b);
        const IbfNode *node = first->pdata[i];
        if (ibf_are_free(match, id, other) &&
            (lone || last_resort || strchr(ibf_chip_name(planned->fabric, node), '/') ||
             (!node->description && !found->fabric->nodes[other].description))) {
            ibf_match_nodes(match, id, other, IBF_MATCHED_BY_NAME);
            any = true;
        }
    }
    return any;
}

bool ibf_match_leftovers(IbfMatch *match)
{
    bool any = false;
    for (IbfSystemId a = 0; a < match->planned.fabric->system_count; a++) {
        bool open = false;
        IBF_FOR_NODES (id, &match->planned, a)
            open |= ibf_is_unmatched(&match->planned, id);
        if (!open || !match->planned.namesake[a])
            continue;
        any |= ibf_match_chips(match, a, match->planned.partner[a], true);
        ibf_match_adapters(match, a, match->planned.partner[a], IBF_MATCHED_BY_NAME);
    }
    return any;
}
