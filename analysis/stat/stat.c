#include <ibfab/lids.h>

#include <string.h>

#include "analysis/path/pairs.h"
#include "analysis/stat/common.h"
#include "analysis/stat/shortest.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/walk.h"

/* What the threads find in the tables. */
typedef struct {
    IbfHistogram subscriptions, route_hops;
    IbfCommonTally common_nodes, common_systems;
    uint64_t unreachable;
} Tally;

static void merge_tally(Tally *sum, Tally *part)
{
    ibf_histogram_merge(&sum->subscriptions, &part->subscriptions);
    ibf_histogram_merge(&sum->route_hops, &part->route_hops);
    ibf_histogram_clear(&part->subscriptions);
    ibf_histogram_clear(&part->route_hops);
    ibf_common_tally_merge(&sum->common_nodes, &part->common_nodes);
    ibf_common_tally_merge(&sum->common_systems, &part->common_systems);
    sum->unreachable += part->unreachable;
}

static void tally_subscriptions(Tally *tally, const IbfFabric *fabric, const IbfPlane *plane,
                                const uint8_t *row, uint32_t sw)
{
    /* Several sets of counters, so that a run of equal entries does not wait on one. */
    enum {
        WAYS = 8
    };
    uint16_t lids[WAYS][256] = {{0}};
    uint32_t column = 0;
    for (; column + WAYS <= plane->host_column_count; column += WAYS) {
#pragma GCC unroll 8
        for (unsigned way = 0; way < WAYS; way++)
            lids[way][row[column + way]]++;
    }
    for (; column < plane->host_column_count; column++)
        lids[0][row[column]]++;
    for (unsigned port = 1; port <= plane->switches[sw].port_count; port++) {
        uint32_t sum = 0;
        for (unsigned way = 0; way < WAYS; way++)
            sum += lids[way][port];
        if (fabric->ports[ibf_switch_port(fabric, plane, sw, port)].peer != IBF_NONE)
            ibf_histogram_add(&tally->subscriptions, sum, 1);
    }
}

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    IbfTreeBatch batch; /* without a plane above LMC 0, where whole trees are compared */
    IbfTree first, further;
    IbfCommonCounter *common;
    uint32_t *lost_to; /* by switch: one more than the last destination that it failed to reach */
    Tally tally;
} Walker;

static void follow_column(Walker *walker, IbfTree *tree, uint32_t host, uint32_t offset)
{
    const IbfPlane *plane = walker->plane;
    const IbfDestination *destination = &plane->destinations[host];
    ibf_tree_follow_hosts(tree, walker->tables, destination, destination->column + offset);
    ibf_histogram_add_tree(&walker->tally.route_hops, tree, host);
    for (uint32_t i = 0; tree->broken && i < plane->leaf_count; i++) {
        const uint16_t sw = plane->leaves[i];
        if (!ibf_tree_arrives(tree, sw) && walker->lost_to[sw] != host + 1) {
            walker->lost_to[sw] = host + 1;
            walker->tally.unreachable += ibf_senders(plane, sw, host);
        }
    }
}

static void follow_host(Walker *walker, uint32_t host)
{
    if (walker->batch.plane) {
        const uint32_t column = walker->plane->destinations[host].column;
        if (ibf_tree_batch_advance(&walker->batch, host, column))
            ibf_histogram_add_batch(&walker->tally.route_hops, &walker->batch, UINT64_MAX);
        if (ibf_tree_batch_is_shortest(&walker->batch, column))
            return;
    }
    follow_column(walker, &walker->first, host, 0);
    for (uint32_t offset = 1; offset < ibf_lid_count(&walker->plane->destinations[host]);
         offset++) {
        follow_column(walker, &walker->further, host, offset);
        ibf_common_count(walker->common, &walker->first, &walker->further, host,
                         &walker->tally.common_nodes, &walker->tally.common_systems);
    }
}

static void tally_plane(Tally *sum, const IbfFabric *fabric, const IbfPlane *plane,
                        const IbfTables *tables, const IbfDistances *distances,
                        const IbfStatOptions *options)
{
    if (!plane->switch_count) {
        ibf_histogram_add(&sum->route_hops, 0,
                          plane->host_count > 1 ? plane->host_column_count : 0);
        return;
    }
    const uint64_t steps = (uint64_t)plane->switch_count * plane->host_column_count;
    IBF_PARALLEL (ibf_thread_count(options->threads, steps)) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        uint32_t *lost_to = IBF_NEW0(arena, uint32_t, plane->switch_count);
        Walker walker = {.plane = plane, .tables = tables, .lost_to = lost_to};
        if (plane->host_column_count == plane->host_count)
            ibf_tree_batch_init(&walker.batch, plane, tables, distances);
        else
            walker.common = ibf_common_counter_new(arena, plane);
        ibf_tree_init(&walker.first, plane);
        ibf_tree_init(&walker.further, plane);
#pragma omp for schedule(dynamic, 16) nowait
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            tally_subscriptions(&walker.tally, fabric, plane, ibf_tables_row(tables, sw), sw);
#pragma omp for schedule(dynamic, IBF_TREE_BATCH_BLOCK) nowait
        for (uint32_t host = 0; host < plane->host_count; host++)
            if (ibf_monitor_step(options->monitor, "following paths", host, plane->host_count))
                follow_host(&walker, host);
        ibf_tree_batch_clear(&walker.batch);
        ibf_tree_clear(&walker.first);
        ibf_tree_clear(&walker.further);

#pragma omp critical
        merge_tally(sum, &walker.tally);
    }
}

static void add_routes(IbfStat *stat, const IbfFabric *fabric, const IbfRouting *routing,
                       const IbfMinHops *hops, const IbfStatOptions *options)
{
    const IbfPairs pairs =
        ibf_pairs_count(fabric, routing->graph, options->partial_planes, stat->findings);
    Tally sum = {0};
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        stat->lids += routing->graph->planes[p].column_count;
        tally_plane(&sum, fabric, &routing->graph->planes[p], &routing->tables[p], &hops->planes[p],
                    options);
    }
    stat->subscriptions = sum.subscriptions;
    stat->route_hops = sum.route_hops;
    stat->common_nodes = ibf_common_tally_finish(&sum.common_nodes);
    stat->common_systems = ibf_common_tally_finish(&sum.common_systems);
    stat->hosts = pairs.hosts;
    stat->pairs = pairs.pairs;
    stat->paths = pairs.paths;
    stat->unreachable = pairs.apart_pairs + sum.unreachable;
    stat->missing_paths = pairs.paths - ibf_histogram_total(&stat->route_hops);
    if (sum.unreachable)
        ibf_findings_add(stat->findings, IBF_SEVERITY_FAULT, "unreachable",
                         "with the tables of %s, %" G_GUINT64_FORMAT
                         " pairs of hosts miss a path; `ibfab check` names the causes",
                         routing->engine, sum.unreachable);
}

IbfStat *ibf_stat_new(const IbfFabric *fabric, const IbfRouting *routing,
                      const IbfStatOptions *options, GError **error)
{
    const IbfStatOptions settled = options ? *options : (IbfStatOptions){.sm = IBF_NONE};
    if (!ibf_routing_fits(routing, fabric, error) || !ibf_walk_can_start(fabric, settled.sm, error))
        return NULL;
    g_autoptr(IbfMinHops) hops =
        ibf_min_hops_obtain(settled.min_hops, fabric, settled.threads, error);
    if (!hops)
        return NULL;
    g_auto(IbfWalk) walk;
    ibf_walk_init(&walk, fabric, settled.sm);
    g_autoptr(IbfStat) stat = g_new(IbfStat, 1);
    *stat = (IbfStat){
        .lmc = ibf_fabric_lmc(fabric),
        .lid_levels = walk.levels,
        .engine = g_strdup(routing->engine),
        .has_selections = routing->has_selections,
        .findings = ibf_findings_new(),
    };
    memcpy(stat->selections, routing->selections, sizeof stat->selections);
    ibf_stat_add_shortest(stat, fabric, hops);
    add_routes(stat, fabric, routing, hops, &settled);
    return ibf_monitor_check(settled.monitor, error) ? g_steal_pointer(&stat) : NULL;
}

void ibf_stat_free(IbfStat *stat)
{
    if (!stat)
        return;
    ibf_histogram_clear(&stat->min_hops);
    ibf_histogram_clear(&stat->subscriptions);
    ibf_histogram_clear(&stat->route_hops);
    g_free(stat->worst.steps);
    g_free(stat->common_nodes.cells);
    g_free(stat->common_systems.cells);
    g_free(stat->engine);
    ibf_findings_free(stat->findings);
    g_free(stat);
}
