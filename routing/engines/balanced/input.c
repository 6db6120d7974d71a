#include "routing/engines/balanced/input.h"

#include "ibsim/base/keys.h"
#include "routing/bound/bound.h"
#include "routing/paths/load.h"

/* A link of unknown rate counts as one of the fastest. */
static void weigh_links(IbfBalanceInput *input)
{
    const IbfFabric *fabric = input->task->fabric;
    const IbfPlane *plane = input->plane;
    double fastest = 0;
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfPortId port =
            ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port);
        input->slowness[l] = ibf_rate_gbps(fabric->ports[port].rate);
        fastest = MAX(fastest, input->slowness[l]);
    }
    for (uint32_t l = 0; l < plane->link_count; l++) {
        input->slowness[l] = input->slowness[l] > 0 ? fastest / input->slowness[l] : 1;
        input->one_rate &= input->slowness[l] == 1;
    }
}

static void find_sl_rows(IbfBalanceInput *input)
{
    const IbfFabric *fabric = input->task->fabric;
    const IbfGraph *graph = input->task->routing->graph;
    const IbfPlane *plane = input->plane;
    g_autofree uint32_t *sets = ibf_sets_new(plane->switch_count);
    for (uint32_t d = 0; d < plane->switches[0].self; d++) {
        const IbfDestination *end = &plane->destinations[d];
        const IbfPortId first = ibf_port_node(fabric, end->port)->port0 + 1;
        for (IbfPortId port = first; port < end->port; port++)
            if (graph->places[port].plane == graph->places[end->port].plane)
                ibf_sets_join(sets, end->sw, ibf_graph_destination(graph, port)->sw);
    }
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const uint32_t first = ibf_sets_find(sets, s);
        input->sl_row[s] = first == s ? (uint16_t)input->sl_row_count++ : input->sl_row[first];
        input->next_in_row[s] = first == s ? (uint16_t)s : input->next_in_row[first];
        input->next_in_row[first] = (uint16_t)s;
    }
}

void ibf_input_init(IbfBalanceInput *input, const IbfRouteTask *task, IbfArena *arena)
{
    const IbfPlane *plane = task->plane;
    *input = (IbfBalanceInput){
        .task = task,
        .plane = plane,
        .slowness = IBF_NEW0(arena, double, plane->link_count + 1),
        .one_rate = true,
        .next_in_row = IBF_NEW0(arena, uint16_t, plane->switch_count),
        .sl_row = IBF_NEW0(arena, uint16_t, plane->switch_count),
        .most_lids = 1,
    };
    weigh_links(input);
    find_sl_rows(input);
    for (uint32_t host = 0; host < plane->host_count; host++)
        input->most_lids = MAX(input->most_lids, ibf_lid_count(&plane->destinations[host]));
}

uint64_t *ibf_input_load_new(const IbfBalanceInput *input, double *worst)
{
    uint64_t *load = ibf_link_load_new(input->plane, input->task->tables, input->task->distances,
                                       input->task->options->threads);
    *worst = 0;
    for (uint32_t l = 0; l < input->plane->link_count; l++)
        *worst = MAX(*worst, (double)load[l] * input->slowness[l]);
    return load;
}

bool ibf_input_is_stopped(const IbfBalanceInput *input)
{
    return !ibf_monitor_check(input->task->options->monitor, NULL);
}

/* A leaf sends each LID by one link, for all its hosts. At best, each link takes its share by rate,
 * rounded down, and the LIDs left over go one by one where the scaled load is least. */
static double least_leaf_load(const IbfBalanceInput *input, const IbfSwitch *leaf)
{
    const double *slowness = input->slowness + leaf->first_link;
    const uint32_t lids = input->plane->host_column_count - leaf->column_count;
    double rate = 0, worst = 0;
    for (unsigned slot = 0; slot < leaf->link_count; slot++)
        rate += 1 / slowness[slot];
    uint32_t taken[IBF_MAX_NODE_PORTS] = {0}, left = lids;
    for (unsigned slot = 0; slot < leaf->link_count; slot++) {
        taken[slot] = (uint32_t)((MAX(lids, 1) - 1) / rate / slowness[slot]);
        left -= taken[slot];
    }
    for (; left > 0; left--) {
        unsigned best = 0;
        for (unsigned slot = 1; slot < leaf->link_count; slot++)
            if ((taken[slot] + 1) * slowness[slot] < (taken[best] + 1) * slowness[best])
                best = slot;
        worst = ++taken[best] * leaf->host_count * slowness[best];
    }
    return worst;
}

double ibf_input_load_bound(const IbfBalanceInput *input, double achieved)
{
    const IbfPlane *plane = input->plane;
    const uint64_t load = input->one_rate ? (uint64_t)achieved : 0;
    double least = (double)ibf_link_load_bound(plane, input->task->distances, load).load;
    for (uint32_t i = 0; i < plane->leaf_count && !input->one_rate; i++) {
        const double scaled_load = least_leaf_load(input, &plane->switches[plane->leaves[i]]);
        least = MAX(least, scaled_load);
    }
    return least;
}
