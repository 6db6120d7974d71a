#include "routing/engines/balanced/baselines.h"

#include <string.h>

#include "routing/deadlock/acyclic.h"
#include "routing/paths/tree.h"

enum {
    UNSET = UINT8_MAX /* no slot */
};

/* Takes the turn from a link into a tree, if that closes no loop. */
static bool take_turn(IbfAcyclic *lane, const IbfForest *forest, uint32_t tree, uint32_t link)
{
    const uint16_t to = lane->plane->links[link].to;
    IbfTurn turn = {link, ibf_forest_slots(forest, tree)[to]};
    return to == forest->trees[tree].root || ibf_acyclic_take(lane, &turn, 1);
}

/* Copies the entries that hosts' paths use, and unsets the others. Is false if one is broken. */
static bool copy_host_paths(IbfForest *forest, IbfAcyclic *lane, IbfBaselineKind *kind)
{
    const IbfPlane *plane = forest->input->plane;
    g_auto(IbfTree) paths;
    ibf_tree_init(&paths, plane);
    memset(forest->slots, UNSET, (size_t)forest->tree_count * plane->switch_count);
    bool loop_free = true;
    for (const IbfDestination *to = plane->destinations;
         to < plane->destinations + plane->host_count; to++) {
        for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
            const uint32_t tree =
                forest->first_tree[to->sw] + column - plane->switches[to->sw].first_column;
            ibf_tree_follow_hosts(&paths, forest->input->task->tables, to, column);
            if (paths.broken)
                return false;
            for (const IbfTreeStep *step = paths.steps + 1; step < paths.steps + paths.count;
                 step++) {
                ibf_forest_slots(forest, tree)[step->sw] = plane->slot[step->sw][step->port];
                loop_free = loop_free && take_turn(lane, forest, tree,
                                                   ibf_plane_link(plane, step->sw, step->port));
            }
        }
    }
    *kind = loop_free ? IBF_BASELINE_LOOP_FREE : IBF_BASELINE_LOOPING;
    return true;
}

/* Hangs the other switches on a tree, by turns that the lane takes, or by any if it is NULL. Is
 * false if some are left over. queue is scratch. */
static bool complete_tree(const IbfForest *forest, uint32_t tree, IbfAcyclic *lane, uint16_t *queue)
{
    const IbfPlane *plane = forest->input->plane;
    uint8_t *slots = ibf_forest_slots(forest, tree);
    uint32_t count = 0;
    slots[forest->trees[tree].root] = 0;
    for (uint32_t s = 0; s < plane->switch_count; s++)
        if (slots[s] != UNSET)
            queue[count++] = (uint16_t)s;
    for (uint32_t i = 0; i < count && count < plane->switch_count; i++) {
        IBF_EACH_LINK (link, plane, queue[i]) {
            if (slots[link->to] == UNSET && (!lane || take_turn(lane, forest, tree, link->back))) {
                slots[link->to] = (uint8_t)(link->back - plane->switches[link->to].first_link);
                queue[count++] = link->to;
            }
        }
    }
    return count == plane->switch_count;
}

static void add_lane_like(IbfForest *forest, const IbfAcyclic *lane)
{
    ibf_forest_add_lane(forest,
                        g_memdup2(lane->order.label, lane->plane->link_count * sizeof(uint32_t)));
}

static bool run_engine(const IbfBalanceInput *input, const IbfEngine *engine)
{
    g_autoptr(IbfFindings) ignored = ibf_findings_new();
    IbfRouting routing = {.graph = input->task->routing->graph, .findings = ignored, .lanes = 1};
    IbfRouteTask task = *input->task;
    task.engine = engine;
    task.routing = &routing;
    return engine->route(&task, NULL) && !ibf_input_is_stopped(input);
}

IbfForest *ibf_baseline_new(const IbfBalanceInput *input, const IbfEngine *engine, double limit,
                            IbfBaselineKind *kind)
{
    const IbfPlane *plane = input->plane;
    double scaled_load = limit;
    if (run_engine(input, engine))
        g_free(ibf_input_load_new(input, &scaled_load));
    if (scaled_load >= limit)
        return NULL;
    g_autoptr(IbfForest) forest = ibf_forest_new(input, UINT32_MAX);
    g_autoptr(IbfArena) arena = ibf_arena_new();
    IbfAcyclic lane;
    ibf_acyclic_init(&lane, plane, arena);
    if (!copy_host_paths(forest, &lane, kind))
        return NULL;
    g_autofree uint16_t *queue = g_new(uint16_t, plane->switch_count);
    for (uint32_t tree = 0; tree < forest->tree_count; tree++) {
        if (*kind == IBF_BASELINE_LOOP_FREE && !complete_tree(forest, tree, &lane, queue))
            *kind = IBF_BASELINE_HOSTS_ONLY;
        if (*kind != IBF_BASELINE_LOOP_FREE)
            complete_tree(forest, tree, NULL, queue);
    }
    if (*kind != IBF_BASELINE_LOOPING)
        add_lane_like(forest, &lane);
    ibf_forest_count_load(forest);
    return g_steal_pointer(&forest);
}

/* Lists the turns of the paths from the switches of one row of SLs in an array, which only ever
 * grows. Returns their number. */
static uint32_t list_turns(const IbfTreeView *view, uint32_t sw, GArray *turns)
{
    const IbfBalanceInput *input = view->forest->input;
    uint32_t member = sw, count = 0;
    do {
        if (turns->len < count + input->plane->switch_count)
            g_array_set_size(turns, count + input->plane->switch_count);
        IbfTurn *list = (void *)turns->data;
        for (uint32_t s = member, next; (next = view->next[s]) != view->root; s = next)
            list[count++] = (IbfTurn){view->link[s], view->slots[next]};
        member = input->next_in_row[member];
    } while (member != sw);
    return count;
}

bool ibf_baseline_find_lanes(IbfForest *forest)
{
    const IbfBalanceInput *input = forest->input;
    const unsigned allowed = input->task->options->lanes;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    IbfAcyclic lanes[IBF_MAX_LANES];
    for (unsigned lane = 0; lane < allowed; lane++)
        ibf_acyclic_init(&lanes[lane], input->plane, arena);
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(IbfTurn));
    IbfTreeView view;
    ibf_view_init(&view, forest, arena);
    unsigned needed = 1;
    for (uint32_t tree = 0; tree < forest->tree_count && needed <= allowed; tree++) {
        ibf_view_open(&view, tree);
        for (uint32_t s = 0, row = 0; s < input->plane->switch_count; s++) {
            if (input->sl_row[s] != row)
                continue;
            row++;
            const uint32_t count = list_turns(&view, s, turns);
            unsigned lane = 0;
            while (lane < allowed && !ibf_acyclic_take(&lanes[lane], (void *)turns->data, count))
                lane++;
            needed = MAX(needed, lane + 1);
        }
    }
    for (unsigned lane = 0; lane < needed && needed <= allowed; lane++)
        add_lane_like(forest, &lanes[lane]);
    return needed <= allowed;
}
