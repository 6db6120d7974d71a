#include "analysis/stat/common.h"

#include "ibsim/base/numbers.h"
#include <string.h>

static IbfHistogram *row_for(IbfCommonTally *tally, uint32_t hops)
{
    if (hops >= tally->size) {
        const uint32_t size = 2 * hops + 1;
        tally->by_hops = g_renew(IbfHistogram, tally->by_hops, size);
        memset(tally->by_hops + tally->size, 0, (size - tally->size) * sizeof(IbfHistogram));
        tally->size = size;
    }
    return &tally->by_hops[hops];
}

static void clear_tally(IbfCommonTally *tally)
{
    for (uint32_t hops = 0; hops < tally->size; hops++)
        ibf_histogram_clear(&tally->by_hops[hops]);
    g_free(tally->by_hops);
    *tally = (IbfCommonTally){0};
}

void ibf_common_tally_merge(IbfCommonTally *tally, IbfCommonTally *other)
{
    for (uint32_t hops = 0; hops < other->size; hops++)
        ibf_histogram_merge(row_for(tally, hops), &other->by_hops[hops]);
    clear_tally(other);
}

static int compare_cells(const void *left, const void *right)
{
    const IbfCommonCell *a = left, *b = right;
    return a->common != b->common ? (int)a->common - (int)b->common : (int)a->hops - (int)b->hops;
}

IbfCommonTable ibf_common_tally_finish(IbfCommonTally *tally)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(IbfCommonCell));
    for (uint32_t hops = 0; hops < tally->size; hops++) {
        for (uint32_t fewer = 0; fewer < tally->by_hops[hops].size; fewer++) {
            const IbfCommonCell cell = {hops - fewer, hops, tally->by_hops[hops].count[fewer]};
            if (cell.paths)
                g_array_append_val(cells, cell);
        }
    }
    clear_tally(tally);
    g_array_sort(cells, compare_cells);
    const size_t count = cells->len;
    return (IbfCommonTable){(IbfCommonCell *)g_array_free(cells, FALSE), count};
}

typedef struct {
    uint16_t nodes, systems;
} Shared;

struct IbfCommonCounter {
    const IbfPlane *plane;
    uint16_t *first_next, *further_next; /* by switch */
    Shared *shared;                      /* by switch */
    uint16_t *system_of;                 /* by switch: one switch that stands for its system */
    uint64_t *node_mark, *system_mark;
    uint64_t mark;
};

IbfCommonCounter *ibf_common_counter_new(IbfArena *arena, const IbfPlane *plane)
{
    const uint32_t count = plane->switch_count;
    IbfCommonCounter *counter = IBF_NEW(arena, IbfCommonCounter, 1);
    *counter = (IbfCommonCounter){
        .plane = plane,
        .first_next = IBF_NEW(arena, uint16_t, count),
        .further_next = IBF_NEW(arena, uint16_t, count),
        .shared = IBF_NEW(arena, Shared, count),
        .system_of = IBF_NEW(arena, uint16_t, count),
        .node_mark = IBF_NEW0(arena, uint64_t, count),
        .system_mark = IBF_NEW0(arena, uint64_t, count),
    };
    g_autoptr(GHashTable) last_met = ibf_number_table_new();
    for (uint32_t s = 0; s < count; s++)
        ibf_number_index_put(last_met, plane->switches[s].system, s);
    for (uint32_t s = 0; s < count; s++)
        counter->system_of[s] = (uint16_t)ibf_number_index_get(last_met, plane->switches[s].system);
    return counter;
}

static Shared walk_both(IbfCommonCounter *counter, uint16_t start)
{
    const uint64_t mark = ++counter->mark;
    for (uint16_t sw = start; sw != IBF_NO_SWITCH; sw = counter->first_next[sw])
        counter->node_mark[sw] = counter->system_mark[counter->system_of[sw]] = mark;
    unsigned nodes = 0, systems = 0;
    for (uint16_t sw = start; sw != IBF_NO_SWITCH; sw = counter->further_next[sw]) {
        nodes += counter->node_mark[sw] == mark;
        systems += counter->system_mark[counter->system_of[sw]] == mark;
        counter->system_mark[counter->system_of[sw]] = 0;
    }
    return (Shared){(uint16_t)nodes, (uint16_t)systems};
}

/* Neighbouring sources mostly agree, so their paths are tallied together. */
typedef struct {
    Shared shared;
    uint32_t hops, paths;
} EqualPaths;

static void tally_equal(const EqualPaths *equal, IbfCommonTally *nodes, IbfCommonTally *systems)
{
    const uint32_t hops = equal->hops;
    if (equal->paths) {
        ibf_histogram_add(row_for(nodes, hops), hops - equal->shared.nodes, equal->paths);
        ibf_histogram_add(row_for(systems, hops), hops - equal->shared.systems, equal->paths);
    }
}

void ibf_common_count(IbfCommonCounter *counter, const IbfTree *first, const IbfTree *further,
                      uint32_t destination, IbfCommonTally *nodes, IbfCommonTally *systems)
{
    for (uint32_t i = 0; i < further->count; i++)
        counter->further_next[further->steps[i].sw] = further->steps[i].next;
    EqualPaths equal = {0};
    /* A switch that is a system of its own adds one of each to what lies beyond it, so the answer
     * for its two next switches holds for every such switch that has the same two. */
    uint32_t known_nexts = UINT32_MAX;
    Shared known = {1, 1};
    for (const IbfTreeStep *step = first->steps; step < first->steps + first->count; step++) {
        counter->first_next[step->sw] = step->next;
        if (!ibf_tree_arrives(further, step->sw))
            continue;
        const uint16_t other = counter->further_next[step->sw];
        const uint32_t nexts = (uint32_t)step->next << 16 | other;
        const bool alone = counter->plane->switches[step->sw].alone;
        Shared shared;
        if (alone && nexts == known_nexts) {
            shared = known;
        } else if (alone && other == step->next) {
            shared = counter->shared[other];
            shared = (Shared){(uint16_t)(shared.nodes + 1), (uint16_t)(shared.systems + 1)};
        } else {
            shared = walk_both(counter, step->sw);
            known = shared;
            known_nexts = alone ? nexts : UINT32_MAX;
        }
        counter->shared[step->sw] = shared;
        if (first->hops[step->sw] != equal.hops || shared.nodes != equal.shared.nodes ||
            shared.systems != equal.shared.systems) {
            tally_equal(&equal, nodes, systems);
            equal = (EqualPaths){shared, first->hops[step->sw], 0};
        }
        equal.paths += ibf_senders(counter->plane, step->sw, destination);
    }
    tally_equal(&equal, nodes, systems);
}
