#include "routing/engines/balanced/site.h"

#include "ibsim/base/keys.h"
#include "ibsim/base/monitor.h"
#include "routing/bound/bound.h"
#include "routing/paths/load.h"

/* A link of unknown rate counts as one of the fastest. */
static void weigh_links(IbfSite *site)
{
    const IbfFabric *fabric = site->task->fabric;
    const IbfPlane *plane = site->plane;
    double fastest = 0;
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfPortId port =
            ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port);
        site->slowness[l] = ibf_rate_gbps(fabric->ports[port].rate);
        fastest = MAX(fastest, site->slowness[l]);
    }
    for (uint32_t l = 0; l < plane->link_count; l++) {
        site->slowness[l] = site->slowness[l] > 0 ? fastest / site->slowness[l] : 1;
        site->one_rate &= site->slowness[l] == 1;
    }
}

static void find_mates(IbfSite *site)
{
    const IbfFabric *fabric = site->task->fabric;
    const IbfGraph *graph = site->task->routing->graph;
    const IbfPlane *plane = site->plane;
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
        site->ring[s] = first == s ? (uint16_t)site->ring_count++ : site->ring[first];
        site->next_mate[s] = first == s ? (uint16_t)s : site->next_mate[first];
        site->next_mate[first] = (uint16_t)s;
    }
}

void ibf_site_init(IbfSite *site, const IbfRouteTask *task)
{
    const IbfPlane *plane = task->plane;
    *site = (IbfSite){
        .task = task,
        .plane = plane,
        .slowness = g_new0(double, plane->link_count + 1),
        .one_rate = true,
        .next_mate = g_new0(uint16_t, plane->switch_count),
        .ring = g_new0(uint16_t, plane->switch_count),
        .most_lids = 1,
    };
    weigh_links(site);
    find_mates(site);
    for (uint32_t host = 0; host < plane->host_count; host++)
        site->most_lids = MAX(site->most_lids, ibf_lid_count(&plane->destinations[host]));
}

void ibf_site_clear(IbfSite *site)
{
    g_free(site->slowness);
    g_free(site->next_mate);
    g_free(site->ring);
}

uint64_t *ibf_site_load_new(const IbfSite *site, double *worst)
{
    uint64_t *load = ibf_link_load_new(site->plane, site->task->tables, site->task->distances,
                                       site->task->options->threads);
    *worst = 0;
    for (uint32_t l = 0; l < site->plane->link_count; l++)
        *worst = MAX(*worst, (double)load[l] * site->slowness[l]);
    return load;
}

bool ibf_site_is_stopped(const IbfSite *site)
{
    return !ibf_monitor_check(site->task->options->monitor, NULL);
}

/* A leaf sends each LID by one link, for all its hosts. At best, each link takes its share by rate,
 * rounded down, and the LIDs left over go one by one where they strain least. */
static double least_leaf_strain(const IbfSite *site, const IbfSwitch *leaf)
{
    const double *slowness = site->slowness + leaf->first_link;
    const uint32_t lids = site->plane->host_column_count - leaf->column_count;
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

double ibf_site_least_strain(const IbfSite *site, double achieved)
{
    const IbfPlane *plane = site->plane;
    const uint64_t load = site->one_rate ? (uint64_t)achieved : 0;
    double least = (double)ibf_link_load_bound(plane, site->task->distances, load).load;
    for (uint32_t i = 0; i < plane->leaf_count && !site->one_rate; i++) {
        const double strain = least_leaf_strain(site, &plane->switches[plane->leaves[i]]);
        least = MAX(least, strain);
    }
    return least;
}
