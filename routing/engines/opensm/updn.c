/* OpenSM's two engines that rank the switches: updn from the roots, dnup from the hosts. */
#include <string.h>

#include "ibsim/shape/search.h"
#include "routing/engines/opensm/order.h"
#include "routing/engines/opensm/port_costs.h"

static uint16_t *unranked(const IbfPlane *plane)
{
    uint16_t *ranks = g_new(uint16_t, plane->switch_count);
    memset(ranks, 0xFF, plane->switch_count * sizeof *ranks);
    return ranks;
}

static uint32_t take_given_roots(const IbfRouteTask *task, uint16_t *ranks)
{
    const IbfGraph *graph = task->routing->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < task->options->root_count; i++) {
        const IbfPortId port = task->fabric->nodes[task->options->roots[i]].port0;
        if (&graph->planes[graph->places[port].plane] == task->plane) {
            ranks[ibf_graph_destination(graph, port)->sw] = 0;
            count++;
        }
    }
    return count;
}

/* A root has over 90% of the end ports at one distance, and no more than 5% at any other. */
static uint32_t find_roots(const IbfRouteTask *task, uint16_t *ranks)
{
    const IbfPlane *plane = task->plane;
    const uint32_t total = plane->destination_count - plane->switch_count;
    const uint32_t bars = task->distances->diameter + 1;
    g_autofree uint8_t *end_ports = ibf_count_end_ports(plane);
    g_autofree uint32_t *at_distance = g_new(uint32_t, bars);
    uint32_t count = 0;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const uint16_t *distance = ibf_distances_from(task->distances, sw);
        memset(at_distance, 0, bars * sizeof *at_distance);
        for (uint32_t other = 0; other < plane->switch_count; other++)
            if (end_ports[other])
                at_distance[distance[other]] += end_ports[other];
        uint32_t high = 0, notable = 0;
        for (uint32_t bar = 0; bar < bars; bar++) {
            high += 10 * at_distance[bar] > 9 * total;
            notable += 20 * at_distance[bar] > total;
        }
        if (high == 1 && notable == 1) {
            ranks[sw] = 0;
            count++;
        }
    }
    return count;
}

static const IbfNode *node_of(const IbfRouteTask *task, uint32_t sw)
{
    return &task->fabric->nodes[task->plane->switches[sw].node];
}

static bool choose_roots(const IbfRouteTask *task, uint16_t *ranks, GError **error)
{
    if (take_given_roots(task, ranks))
        return true;
    const char *name = node_of(task, 0)->name;
    if (task->options->root_count)
        return ibf_set_error(error, IBF_ERROR_ROUTING,
                             "updn cannot route the plane of %s: none of the given roots is in it",
                             name);
    if (!find_roots(task, ranks))
        return ibf_set_error(
            error, IBF_ERROR_ROUTING,
            "updn finds no root in the plane of %s: no switch has over 90%% of the "
            "hosts at one distance and at most 5%% at each other; name some with --roots",
            name);
    return true;
}

static bool route_up_down(const IbfRouteTask *task, GError **error)
{
    const IbfPlane *plane = task->plane;
    g_autofree uint16_t *ranks = unranked(plane);
    if (!choose_roots(task, ranks, error))
        return false;
    ibf_plane_fill_distances(plane, ranks);
    g_autofree uint8_t *steps = g_new(uint8_t, plane->link_count);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const uint16_t from = plane->links[l].from, to = plane->links[l].to;
        bool up = ranks[to] < ranks[from];
        if (ranks[to] == ranks[from])
            up = ranks[to] == 0 || node_of(task, to)->guid < node_of(task, from)->guid;
        steps[l] = up ? IBF_STEP_UP : IBF_STEP_DOWN;
    }
    return ibf_opensm_route_by_steps(task, steps, error);
}

static bool route_down_up(const IbfRouteTask *task, GError **error)
{
    const IbfPlane *plane = task->plane;
    g_autofree uint16_t *ranks = unranked(plane);
    for (uint32_t d = 0; d < plane->destination_count; d++)
        if (ibf_is_end_port(&plane->destinations[d]))
            ranks[plane->destinations[d].sw] = 0;
    ibf_plane_fill_distances(plane, ranks);
    g_autofree uint8_t *steps = g_new(uint8_t, plane->link_count);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const uint16_t from = ranks[plane->links[l].from], to = ranks[plane->links[l].to];
        steps[l] = to == from ? IBF_STEP_SAME_RANK : to > from ? IBF_STEP_UP : IBF_STEP_DOWN;
    }
    return ibf_opensm_route_by_steps(task, steps, error);
}

const IbfEngine ibf_engine_updn = {
    .name = "updn",
    .summary = "OpenSM's up/down routing, ranked from the roots",
    .route = route_up_down,
    .heeds = IBF_HEEDS(roots),
    .predicts_opensm = true,
};

const IbfEngine ibf_engine_dnup = {
    .name = "dnup",
    .summary = "OpenSM's up/down routing, ranked from the switches with hosts",
    .route = route_down_up,
    .predicts_opensm = true,
};
