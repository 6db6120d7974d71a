/* The entries for one LID form a tree that is rooted at its destination, so one walk of each tree
 * gives the hops, the link load and the channel dependencies of all sources. Runs of LIDs whose
 * paths are all shortest are walked together, as a batch. Any other tree is walked alone, which
 * also finds what it loses. Only tables that map some SL to VL 15 are followed path by path.
 *
 * Load is summed by the same routines as in ibf_link_load_new(). Calling that would walk every
 * tree a second time. */
#include "analysis/check/survey.h"

#include "analysis/check/losses.h"
#include "analysis/path/drops.h"
#include "analysis/path/path.h"
#include "ibsim/base/monitor.h"
#include "routing/paths/load.h"

typedef struct {
    const IbfScope *scope;
    bool may_drop;
    IbfTreeBatch batch; /* without a plane where it cannot serve */
    IbfTree tree;
    uint32_t *flow;
    uint64_t *load;
    IbfDependencies dependencies;
    IbfLosses *losses;
    IbfHistogram first_hops, further_hops;
    IbfExample detour;
} Surveyor;

static void clear_surveyor(Surveyor *surveyor)
{
    ibf_tree_batch_clear(&surveyor->batch);
    ibf_tree_clear(&surveyor->tree);
    ibf_dependencies_clear(&surveyor->dependencies);
    ibf_histogram_clear(&surveyor->first_hops);
    ibf_histogram_clear(&surveyor->further_hops);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surveyor, clear_surveyor)

static Surveyor make_surveyor(IbfArena *arena, const IbfScope *scope, bool may_drop)
{
    Surveyor surveyor = {
        .scope = scope,
        .may_drop = may_drop,
        .flow = IBF_NEW(arena, uint32_t, scope->plane->switch_count),
        .load = IBF_NEW0(arena, uint64_t, scope->plane->link_count + 1),
        .losses = ibf_losses_new(arena, scope),
    };
    if (!may_drop && !scope->options->switch_paths && ibf_lanes_go_by_column(scope->tables))
        ibf_tree_batch_init(&surveyor.batch, scope->plane, scope->tables, scope->distances);
    ibf_tree_init(&surveyor.tree, scope->plane);
    ibf_dependencies_init(&surveyor.dependencies, scope->plane);
    return surveyor;
}

static void count_detours(Surveyor *surveyor, uint32_t host, uint32_t column)
{
    const IbfPlane *plane = surveyor->scope->plane;
    const uint16_t *least =
        ibf_distances_from(surveyor->scope->distances, plane->destinations[host].sw);
    const uint16_t *hops = surveyor->tree.hops;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const uint16_t sw = plane->leaves[i];
        if (G_UNLIKELY(hops[sw] != least[sw] + 1) && ibf_tree_arrives(&surveyor->tree, sw))
            ibf_example_add(&surveyor->detour,
                            (IbfExample){plane->switches[sw].host_count,
                                         plane->switches[sw].first_host, host, column});
    }
}

static void add_whole_tree(Surveyor *surveyor, IbfHistogram *hops, uint32_t destination,
                           uint32_t column)
{
    const IbfScope *scope = surveyor->scope;
    ibf_dependencies_add_tree(&surveyor->dependencies, &surveyor->tree, scope->tables, column,
                              scope->options->switch_paths);
    if (destination >= scope->plane->host_count)
        return;
    ibf_histogram_add_tree(hops, &surveyor->tree, destination);
    ibf_tree_add_load(&surveyor->tree, surveyor->flow, surveyor->load);
    count_detours(surveyor, destination, column);
}

static void add_one_path(Surveyor *surveyor, IbfHistogram *histogram, IbfExample path, GArray *hops)
{
    const IbfScope *scope = surveyor->scope;
    const IbfPlane *plane = scope->plane;
    const IbfPathEnd end = ibf_path_follow(scope->fabric, plane, scope->tables, path.source,
                                           path.destination, path.column, hops);
    if (end != IBF_PATH_ARRIVES) {
        ibf_losses_add_drop(surveyor->losses, path, end,
                            g_array_index(hops, IbfHop, hops->len - 1));
        return;
    }
    const IbfHop *first = (const IbfHop *)hops->data, *last = first + hops->len - 1;
    const bool of_hosts = MAX(path.source, path.destination) < plane->host_count;
    IbfChannel held = {0};
    for (const IbfHop *hop = first; hop < last; hop++) {
        const IbfChannel channel = {ibf_plane_link(plane, hop->sw, hop->out), hop->lane};
        surveyor->load[channel.link] += of_hosts;
        if (hop > first)
            ibf_dependencies_add(&surveyor->dependencies, held, channel);
        held = channel;
    }
    if (of_hosts)
        ibf_histogram_add(histogram, hops->len, 1);
    if (of_hosts && hops->len > ibf_distances_from(scope->distances, last->sw)[first->sw] + 1U)
        ibf_example_add(&surveyor->detour, path);
}

/* Whether a packet is dropped depends on its source and on each port that it enters by, so the
 * paths of such tables are followed one by one. */
static void add_each_path(Surveyor *surveyor, IbfHistogram *histogram, uint32_t destination,
                          uint32_t column)
{
    const IbfScope *scope = surveyor->scope;
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    for (uint32_t source = 0; source < scope->destination_count; source++) {
        const IbfDestination *from = &scope->plane->destinations[source];
        if (source != destination && (source < scope->plane->host_count || !from->sw_port) &&
            ibf_tree_arrives(&surveyor->tree, from->sw))
            add_one_path(surveyor, histogram, (IbfExample){1, source, destination, column}, hops);
    }
}

static bool is_done_by_batch(Surveyor *surveyor, uint32_t host, uint32_t column)
{
    IbfTreeBatch *batch = &surveyor->batch;
    if (!batch->plane)
        return false;
    if (ibf_tree_batch_advance(batch, host, column)) {
        ibf_dependencies_add_batch(&surveyor->dependencies, batch, surveyor->load);
        ibf_histogram_add_batch(&surveyor->first_hops, batch, batch->base_lids);
        ibf_histogram_add_batch(&surveyor->further_hops, batch, ~batch->base_lids);
    }
    return ibf_tree_batch_is_shortest(batch, column);
}

static void survey_destination(Surveyor *surveyor, uint32_t destination)
{
    const IbfDestination *to = &surveyor->scope->plane->destinations[destination];
    for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
        if (is_done_by_batch(surveyor, destination, column))
            continue;
        IbfHistogram *hops = column == to->column ? &surveyor->first_hops : &surveyor->further_hops;
        ibf_scope_follow(surveyor->scope, &surveyor->tree, destination, column);
        if (surveyor->tree.broken)
            ibf_losses_add_tree(surveyor->losses, &surveyor->tree, destination, column);
        (surveyor->may_drop ? add_each_path : add_whole_tree)(surveyor, hops, destination, column);
    }
}

void ibf_survey_paths(const IbfScope *scope, IbfCheck *check, uint64_t *load,
                      IbfDependencies *dependencies)
{
    const IbfPlane *plane = scope->plane;
    const bool drops = ibf_tables_may_drop(plane, scope->tables, true);
    g_autoptr(IbfArena) arena = ibf_arena_new();
    IbfLosses *losses = ibf_losses_new(arena, scope);
    IbfExample detour = {0};
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
    IBF_PARALLEL (ibf_thread_count(scope->options->threads, steps)) {
        g_autoptr(IbfArena) own_arena = ibf_arena_new();
        g_auto(Surveyor) own = make_surveyor(own_arena, scope, drops);
#pragma omp for schedule(monotonic : dynamic, IBF_TREE_BATCH_BLOCK) nowait
        for (uint32_t to = 0; to < scope->destination_count; to++)
            if (ibf_monitor_step(scope->options->monitor, "checking paths", to,
                                 scope->destination_count))
                survey_destination(&own, to);
#pragma omp critical
        {
            ibf_histogram_merge(&check->hops, &own.first_hops);
            ibf_histogram_merge(&check->path_hops, &own.first_hops);
            ibf_histogram_merge(&check->path_hops, &own.further_hops);
            ibf_dependencies_merge(dependencies, &own.dependencies);
            ibf_losses_merge(losses, own.losses);
            ibf_example_add(&detour, own.detour);
            for (uint32_t link = 0; link < plane->link_count; link++)
                load[link] += own.load[link];
        }
    }
    ibf_losses_report(losses, check);
    check->non_shortest += detour.paths;
    if (detour.paths)
        ibf_example_report(scope, detour, IBF_SEVERITY_NOTE, "non-shortest",
                           "longer than the cabling needs", check->findings);
}
