#include "routing/engines/balanced/rivals.h"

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
static bool copy_host_paths(IbfForest *forest, IbfAcyclic *lane, IbfRivalKind *kind)
{
    const IbfPlane *plane = forest->site->plane;
    g_auto(IbfTree) paths;
    ibf_tree_init(&paths, plane);
    memset(forest->slots, UNSET, (size_t)forest->tree_count * plane->switch_count);
    bool sound = true;
    for (const IbfDestination *to = plane->destinations;
         to < plane->destinations + plane->host_count; to++) {
        for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
            const uint32_t tree =
                forest->first_tree[to->sw] + column - plane->switches[to->sw].first_column;
            ibf_tree_follow_hosts(&paths, forest->site->task->tables, to, column);
            if (paths.broken)
                return false;
            for (const IbfTreeStep *step = paths.steps + 1; step < paths.steps + paths.count;
                 step++) {
                ibf_forest_slots(forest, tree)[step->sw] = plane->slot[step->sw][step->port];
                sound = sound &&
                        take_turn(lane, forest, tree, ibf_plane_link(plane, step->sw, step->port));
            }
        }
    }
    *kind = sound ? IBF_RIVAL_SOUND : IBF_RIVAL_LOOPING;
    return true;
}

/* Hangs the other switches on a tree, by turns that the lane takes, or by any if it is NULL. Is
 * false if some are left over. queue is scratch. */
static bool complete_tree(const IbfForest *forest, uint32_t tree, IbfAcyclic *lane, uint16_t *queue)
{
    const IbfPlane *plane = forest->site->plane;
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

static bool run_engine(const IbfSite *site, const IbfEngine *engine)
{
    g_autoptr(IbfFindings) unheard = ibf_findings_new();
    IbfRouting routing = {.graph = site->task->routing->graph, .findings = unheard, .lanes = 1};
    IbfRouteTask task = *site->task;
    task.engine = engine;
    task.routing = &routing;
    return engine->route(&task, NULL) && !ibf_site_is_stopped(site);
}

IbfForest *ibf_rival_new(const IbfSite *site, const IbfEngine *engine, double limit,
                         IbfRivalKind *kind)
{
    const IbfPlane *plane = site->plane;
    double strain = limit;
    if (run_engine(site, engine))
        g_free(ibf_site_load_new(site, &strain));
    if (strain >= limit)
        return NULL;
    g_autoptr(IbfForest) forest = ibf_forest_new(site, UINT32_MAX);
    g_auto(IbfAcyclic) lane;
    ibf_acyclic_init(&lane, plane);
    if (!copy_host_paths(forest, &lane, kind))
        return NULL;
    g_autofree uint16_t *queue = g_new(uint16_t, plane->switch_count);
    for (uint32_t tree = 0; tree < forest->tree_count; tree++) {
        if (*kind == IBF_RIVAL_SOUND && !complete_tree(forest, tree, &lane, queue))
            *kind = IBF_RIVAL_HOSTS;
        if (*kind != IBF_RIVAL_SOUND)
            complete_tree(forest, tree, NULL, queue);
    }
    if (*kind != IBF_RIVAL_LOOPING)
        add_lane_like(forest, &lane);
    ibf_forest_count_load(forest);
    return g_steal_pointer(&forest);
}

/* Lists the turns of the paths from a switch and its mates in an array, which only ever grows.
 * Returns their number. */
static uint32_t list_turns(const IbfTreeView *view, uint32_t sw, GArray *turns)
{
    const IbfSite *site = view->forest->site;
    uint32_t mate = sw, count = 0;
    do {
        if (turns->len < count + site->plane->switch_count)
            g_array_set_size(turns, count + site->plane->switch_count);
        IbfTurn *list = (void *)turns->data;
        for (uint32_t s = mate, next; (next = view->next[s]) != view->root; s = next)
            list[count++] = (IbfTurn){view->link[s], view->slots[next]};
        mate = site->next_mate[mate];
    } while (mate != sw);
    return count;
}

bool ibf_rival_find_lanes(IbfForest *forest)
{
    const IbfSite *site = forest->site;
    const unsigned allowed = site->task->options->lanes;
    IbfAcyclic lanes[IBF_MAX_LANES];
    for (unsigned lane = 0; lane < allowed; lane++)
        ibf_acyclic_init(&lanes[lane], site->plane);
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(IbfTurn));
    g_auto(IbfTreeView) view;
    ibf_view_init(&view, forest);
    unsigned needed = 1;
    for (uint32_t tree = 0; tree < forest->tree_count && needed <= allowed; tree++) {
        ibf_view_open(&view, tree);
        for (uint32_t s = 0, ring = 0; s < site->plane->switch_count; s++) {
            if (site->ring[s] != ring)
                continue;
            ring++;
            const uint32_t count = list_turns(&view, s, turns);
            unsigned lane = 0;
            while (lane < allowed && !ibf_acyclic_take(&lanes[lane], (void *)turns->data, count))
                lane++;
            needed = MAX(needed, lane + 1);
        }
    }
    for (unsigned lane = 0; lane < allowed; lane++) {
        if (lane < needed && needed <= allowed)
            add_lane_like(forest, &lanes[lane]);
        ibf_acyclic_clear(&lanes[lane]);
    }
    return needed <= allowed;
}
