#include "analysis/path/path.h"

#include "routing/paths/tree.h"

IbfPathEnd ibf_path_end(const IbfFabric *fabric, const IbfPlane *plane, uint32_t sw, unsigned port,
                        const IbfDestination *destination)
{
    if (sw == destination->sw && port == destination->sw_port)
        return IBF_PATH_ARRIVES;
    if (port == IBF_NO_ROUTE)
        return IBF_PATH_NO_ENTRY;
    if (port > plane->switches[sw].port_count ||
        (port && fabric->ports[ibf_switch_port(fabric, plane, sw, port)].peer == IBF_NONE))
        return IBF_PATH_DEAD_PORT;
    return IBF_PATH_STRAYS;
}

/* Cuts a walk that has gone round a cycle of this length back to the end of the first round. */
static void keep_first_round(GArray *hops, guint length)
{
    guint start = 0;
    while (start + length < hops->len &&
           g_array_index(hops, IbfHop, start).sw != g_array_index(hops, IbfHop, start + length).sw)
        start++;
    g_array_set_size(hops, start + length);
}

IbfPathEnd ibf_path_follow(const IbfFabric *fabric, const IbfPlane *plane, const IbfTables *tables,
                           uint32_t source, uint32_t destination, uint32_t column, GArray *hops)
{
    g_array_set_size(hops, 0);
    if (!plane->switch_count || source == destination)
        return IBF_PATH_ARRIVES;
    const unsigned sl = ibf_path_sl(tables, source, column);
    IbfHop hop = {.sw = plane->destinations[source].sw, .in = plane->destinations[source].sw_port};
    if (tables->unsent_sls && tables->unsent_sls[source] >> sl & 1) {
        hop.out = hop.in;
        g_array_append_val(hops, hop);
        return IBF_PATH_UNSENT;
    }
    /* Brent's method: the mark jumps ahead at each power of two, until a cycle comes back to it. */
    for (guint mark = 0;; mark = hops->len & (hops->len - 1) ? mark : hops->len) {
        hop.out = ibf_tables_row(tables, hop.sw)[column];
        const uint16_t next = plane->neighbour[hop.sw][hop.out];
        const IbfPathEnd end =
            next == IBF_NO_SWITCH
                ? ibf_path_end(fabric, plane, hop.sw, hop.out, &plane->destinations[destination])
                : IBF_PATH_ARRIVES;
        hop.lane = end == IBF_PATH_ARRIVES && hop.out
                       ? (uint8_t)ibf_lane_of(tables, plane, hop.sw, hop.in, hop.out, sl)
                       : 0;
        g_array_append_val(hops, hop);
        if (hop.lane == IBF_MAX_LANES)
            return IBF_PATH_DROPPED;
        if (next == IBF_NO_SWITCH)
            return end;
        if (next == g_array_index(hops, IbfHop, mark).sw) {
            keep_first_round(hops, hops->len - mark);
            return IBF_PATH_CIRCLES;
        }
        const IbfLink *link = &plane->links[ibf_plane_link(plane, hop.sw, hop.out)];
        hop = (IbfHop){.sw = next, .in = plane->links[link->back].port};
    }
}

IbfLossKind ibf_path_loss_kind(const IbfPlane *plane, const IbfTables *tables, uint32_t source,
                               uint32_t destination, uint32_t column, uint32_t sw, IbfPathEnd end)
{
    if (end == IBF_PATH_DROPPED || end == IBF_PATH_UNSENT)
        return ibf_path_is_unlisted(tables, plane, source, column) ? IBF_LOSS_IN_DOUBT
                                                                   : IBF_LOSS_CERTAIN;
    if (tables->gaps.guessed_lids && tables->gaps.guessed_lids[destination])
        return IBF_LOSS_EXPLAINED;
    if (!tables->gaps.tables)
        return IBF_LOSS_CERTAIN;
    /* Any switch of a circle may be the one whose entry is wrong. */
    for (uint32_t at = sw, steps = 0; end == IBF_PATH_CIRCLES && steps < plane->switch_count;
         steps++) {
        at = plane->neighbour[at][ibf_tables_row(tables, at)[column]];
        if (at == sw || at == IBF_NO_SWITCH || tables->gaps.tables[sw].suspect)
            break;
        sw = tables->gaps.tables[at].suspect ? at : sw;
    }
    const IbfTableGap gap = tables->gaps.tables[sw];
    const IbfDestination *to = &plane->destinations[destination];
    const uint32_t lid = to->lid + column - to->column;
    const bool left_out = lid < gap.below || (gap.from && lid >= gap.from);
    if (!gap.suspect && !(left_out && end == IBF_PATH_NO_ENTRY))
        return IBF_LOSS_CERTAIN;
    return gap.explained ? IBF_LOSS_EXPLAINED : IBF_LOSS_IN_DOUBT;
}

GArray *ibf_unreached_destinations(const IbfPlane *plane, const IbfTables *tables, uint32_t first,
                                   bool certain_only)
{
    GArray *unreached = g_array_new(FALSE, FALSE, sizeof first);
    g_auto(IbfTree) tree;
    ibf_tree_init(&tree, plane);
    for (uint32_t to = first; plane->leaf_count && to < plane->destination_count; to++) {
        const uint32_t column = plane->destinations[to].column;
        ibf_tree_follow_hosts(&tree, tables, &plane->destinations[to], column);
        bool lost = tree.broken && !certain_only;
        for (uint32_t i = 0; tree.broken && !lost && i < plane->leaf_count; i++) {
            const uint16_t sw = plane->leaves[i];
            lost = !ibf_tree_arrives(&tree, sw) &&
                   ibf_path_loss_kind(plane, tables, plane->switches[sw].first_host, to, column,
                                      tree.culprit[sw], IBF_PATH_NO_ENTRY) == IBF_LOSS_CERTAIN;
        }
        if (lost)
            g_array_append_val(unreached, to);
    }
    return unreached;
}

const char *ibf_path_end_name(IbfPathEnd end)
{
    static const char *const names[IBF_PATH_ENDS] = {
        "arrives",         "no-entry",      "dead-port",    "wrong-port",
        "forwarding-loop", "dropped-level", "unsent-level",
    };
    return names[end];
}

char *ibf_path_end_text(const IbfFabric *fabric, const IbfPlane *plane, IbfPathEnd end, uint32_t sw,
                        unsigned port, unsigned lid)
{
    if (end == IBF_PATH_NO_ENTRY)
        return g_strdup_printf("has no entry for LID %u", lid);
    if (port > plane->switches[sw].port_count)
        return g_strdup_printf("sends LID %u to port %u, which it does not have", lid, port);
    if (!port)
        return g_strdup_printf("takes LID %u for its own", lid);
    const IbfPortId id = ibf_switch_port(fabric, plane, sw, port);
    g_autofree char *name = ibf_fabric_port_name(
        fabric, end == IBF_PATH_STRAYS || end == IBF_PATH_UNSENT ? fabric->ports[id].peer : id);
    switch (end) {
    case IBF_PATH_DEAD_PORT:
        return g_strdup_printf("sends LID %u to %s, which has no cable", lid, name);
    case IBF_PATH_STRAYS:
        return g_strdup_printf("hands LID %u to the wrong node, at %s", lid, name);
    case IBF_PATH_CIRCLES:
        return g_strdup_printf("sends LID %u round in a circle, by %s", lid, name);
    case IBF_PATH_DROPPED:
        return g_strdup_printf("drops LID %u at %s, where its level has lane 15", lid, name);
    case IBF_PATH_UNSENT:
        return g_strdup_printf(
            "gets nothing for LID %u from %s, whose own SL-to-VL table gives its level lane 15",
            lid, name);
    default:
        return g_strdup_printf("delivers LID %u by %s", lid, name);
    }
}
