#include "analysis/stat/shortest.h"

#include <string.h>

#include "analysis/path/histogram.h"

typedef struct {
    const IbfPlane *plane;
    const IbfDistances *distances;
    const IbfDestination *source;
    uint32_t hops;
} Worst;

/* Sources go by node name, and then by port. */
static void offer_source(Worst *worst, const IbfFabric *fabric, Worst other)
{
    int order = worst->source ? (other.hops < worst->hops) - (other.hops > worst->hops) : -1;
    if (!order)
        order = strcmp(ibf_port_node(fabric, other.source->port)->name,
                       ibf_port_node(fabric, worst->source->port)->name);
    if (order < 0 || (!order && other.source->port < worst->source->port))
        *worst = other;
}

static void tally_plane(IbfStat *stat, const IbfFabric *fabric, const IbfPlane *plane,
                        const IbfDistances *distances, Worst *worst)
{
    if (plane->host_count < 2)
        return;
    ibf_histogram_grow(&stat->min_hops, distances->diameter + 2);
    for (uint32_t h = 0; !plane->switch_count && h < plane->host_count; h++) {
        stat->min_hops.count[0]++;
        offer_source(worst, fabric, (Worst){plane, distances, &plane->destinations[h], 0});
    }
    for (uint32_t a = 0; a < plane->leaf_count; a++) {
        const IbfSwitch *from = &plane->switches[plane->leaves[a]];
        const uint16_t *row = ibf_distances_from(distances, plane->leaves[a]);
        uint32_t longest = 0, hops = 1;
        uint64_t hosts = 0;
        for (uint32_t b = 0; b < plane->leaf_count; b++) {
            if (row[plane->leaves[b]] + 1U != hops) {
                stat->min_hops.count[hops] += hosts * from->host_count;
                hops = row[plane->leaves[b]] + 1U;
                hosts = 0;
            }
            hosts += plane->switches[plane->leaves[b]].host_count;
            longest = MAX(longest, hops);
        }
        stat->min_hops.count[hops] += hosts * from->host_count;
        stat->min_hops.count[1] -= from->host_count;
        for (uint32_t h = from->first_host; h < from->first_host + from->host_count; h++)
            offer_source(worst, fabric,
                         (Worst){plane, distances, &plane->destinations[h], longest});
    }
}

static const IbfDestination *find_destination(const Worst *worst)
{
    for (const uint32_t *index = worst->plane->by_lid;; index++) {
        const IbfDestination *to = &worst->plane->destinations[*index];
        if (*index < worst->plane->host_count && to != worst->source &&
            (!worst->hops ||
             ibf_distances_from(worst->distances, to->sw)[worst->source->sw] + 1U == worst->hops))
            return to;
    }
}

static void trace_worst(IbfStat *stat, const IbfFabric *fabric, const Worst *worst)
{
    const IbfPlane *plane = worst->plane;
    const IbfDestination *from = worst->source, *to = find_destination(worst);
    if (worst->hops)
        from = &plane->destinations[plane->switches[from->sw].self];
    stat->worst.hops = worst->hops;
    stat->worst.from_lid = from->lid;
    stat->worst.to_lid = to->lid;
    stat->worst.steps = g_new(IbfStep, worst->hops + 1);
    for (uint32_t sw = from->sw; sw != to->sw;) {
        const uint16_t *left = ibf_distances_from(worst->distances, to->sw);
        const IbfLink *link = &plane->links[plane->switches[sw].first_link];
        while (left[link->to] >= left[sw])
            link++;
        const IbfPortId port = ibf_switch_port(fabric, plane, sw, link->port);
        stat->worst.steps[stat->worst.step_count++] = (IbfStep){port, fabric->ports[port].peer};
        sw = link->to;
    }
    stat->worst.steps[stat->worst.step_count++] = (IbfStep){fabric->ports[to->port].peer, to->port};
}

void ibf_stat_add_shortest(IbfStat *stat, const IbfFabric *fabric, const IbfMinHops *hops)
{
    Worst worst = {0};
    for (uint32_t p = 0; p < hops->graph->plane_count; p++) {
        const IbfPlane *plane = &hops->graph->planes[p];
        if (plane->switch_count)
            stat->hop_levels = MAX(stat->hop_levels, hops->planes[p].diameter + 1);
        tally_plane(stat, fabric, plane, &hops->planes[p], &worst);
    }
    if (worst.source)
        trace_worst(stat, fabric, &worst);
}
