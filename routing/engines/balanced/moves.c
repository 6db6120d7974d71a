/* A move points one switch of one tree at another link, which shifts all paths through that switch
 * as far as where the new way meets the old. Working out a move's gain takes a walk along both
 * ways, so most moves are ruled out first: the slopes of the costs, summed along a path, tell in
 * one comparison that it cannot gain. The best move that remains is made, if every path through the
 * switch still fits a lane. */
#include "routing/engines/balanced/moves.h"

#include <float.h>
#include <math.h>

typedef struct {
    uint16_t sw;
    IbfLaneSet lanes;
} Undo;

struct IbfLocalSearch {
    const IbfForest *forest;
    const IbfPlane *plane;
    IbfPassRule rule;
    double ceiling;   /* of the cost of any link */
    double sharing;   /* the cost for one path */
    double tolerance; /* in shares of a slope */

    /* By link. */
    uint16_t *to;
    double *step; /* what one path adds to its scaled load, as a share of the worst */
    uint32_t *load;
    double *cost, *slope; /* the latter is what one more path would add */
    uint32_t *before;     /* its load before it was touched, or IBF_NONE */
    uint32_t *touched, touched_count;
    uint32_t *hot_links, hot_count; /* as the pass began; none if all trees are to be visited */

    IbfTreeView view;
    IbfForestTree tree;
    bool has_lanes; /* the view's are known */
    /* By switch: the slopes along its path, summed. As the costs are convex, no move gains unless
     * it lowers this, which is quick to see. */
    double *potential;
    bool *hot;
    /* By switch on the path that is being moved: what leaving that path up to there saves. */
    double *saving;
    uint32_t *visit, visits; /* marks those switches */
    Undo *undo;
};

static inline double cost_at(const IbfLocalSearch *search, uint32_t link, double load)
{
    double cost = load * search->step[link] + ibf_tuning.idle_load;
    for (unsigned i = 0; i < search->rule.steepness; i++)
        cost *= cost;
    return cost;
}

static inline void set_load(const IbfLocalSearch *search, uint32_t link, uint32_t load)
{
    const double cost = cost_at(search, link, load), step = search->step[link];
    search->load[link] = load;
    search->cost[link] = cost;
    search->slope[link] =
        cost * step * (1U << search->rule.steepness) / (load * step + ibf_tuning.idle_load);
}

static inline void change_load(IbfLocalSearch *search, uint32_t link, uint32_t load)
{
    if (search->before[link] == IBF_NONE) {
        search->before[link] = search->load[link];
        search->touched[search->touched_count++] = link;
    }
    set_load(search, link, load);
}

static inline bool is_hot(const IbfLocalSearch *search, uint32_t link)
{
    return search->load[link] * search->forest->input->slowness[link] > search->rule.hot;
}

IbfLocalSearch *ibf_local_search_new(const IbfForest *forest, IbfPassRule rule, IbfArena *arena)
{
    const IbfPlane *plane = forest->input->plane;
    const uint32_t links = plane->link_count, switches = plane->switch_count;
    IbfLocalSearch *search = IBF_NEW(arena, IbfLocalSearch, 1);
    *search = (IbfLocalSearch){
        .forest = forest,
        .plane = plane,
        .rule = rule,
        .to = IBF_NEW0(arena, uint16_t, links),
        .step = IBF_NEW0(arena, double, links),
        .load = IBF_NEW0(arena, uint32_t, links),
        .cost = IBF_NEW0(arena, double, links),
        .slope = IBF_NEW0(arena, double, links),
        .before = IBF_NEW0(arena, uint32_t, links),
        .touched = IBF_NEW0(arena, uint32_t, links),
        .hot_links = IBF_NEW0(arena, uint32_t, links),
        .potential = IBF_NEW0(arena, double, switches),
        .hot = IBF_NEW0(arena, bool, switches),
        .saving = IBF_NEW0(arena, double, switches),
        .visit = IBF_NEW0(arena, uint32_t, switches),
        .undo = IBF_NEW0(arena, Undo, switches),
    };
    ibf_view_init(&search->view, forest, arena);
    const double worst = ibf_forest_worst_load(forest);
    for (uint32_t l = 0; l < links; l++) {
        search->to[l] = plane->links[l].to;
        search->step[l] = forest->input->slowness[l] / MAX(worst, 1);
        search->before[l] = IBF_NONE;
        set_load(search, l, forest->load[l]);
        if (is_hot(search, l))
            search->hot_links[search->hot_count++] = l;
        search->ceiling = MAX(search->ceiling, search->cost[l]);
        search->sharing += search->slope[l] * ibf_tuning.sharing_cost / links;
    }
    search->hot_count = rule.hot > 0 && search->hot_count < switches ? search->hot_count : 0;
    search->ceiling = rule.hot > 0 ? search->ceiling : DBL_MAX;
    search->tolerance = rule.hot > 0 ? 0 : ibf_tuning.tolerance * (1U << rule.steepness);
    return search;
}

/* The cost, for one path, of the host's other LIDs that leave a switch by this slot. */
static inline double sharing_cost(const IbfLocalSearch *search, uint32_t sw, unsigned slot)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < search->tree.sibling_count; i++) {
        const uint8_t *slots = ibf_forest_slots(search->forest, search->tree.first_sibling + i);
        count += slots != search->view.slots && slots[sw] == slot;
    }
    return count * search->sharing / (search->tree.sibling_count - 1);
}

/* Marks the path of a switch, with the savings along it. A switch that no path crosses is judged by
 * a tiny flow, so that it offers a good way to others. Is false if the path is to stay. */
static bool mark_path(IbfLocalSearch *search, uint32_t sw)
{
    const IbfTreeView *view = &search->view;
    const uint32_t flow = view->flow[sw];
    double saving = 0;
    bool hot = search->rule.hot <= 0 || !flow;
    search->visits++;
    for (uint32_t s = sw; s != view->root; s = view->next[s]) {
        const uint32_t link = view->link[s];
        hot |= is_hot(search, link);
        saving += flow ? search->cost[link] - cost_at(search, link, search->load[link] - flow)
                       : search->slope[link];
        search->saving[view->next[s]] = saving;
        search->visit[view->next[s]] = search->visits;
    }
    return hot;
}

/* What is gained if the marked path starts with this link instead. Gives up at `least`. */
static inline double gain_by(const IbfLocalSearch *search, uint32_t link, double least)
{
    const IbfTreeView *view = &search->view;
    const uint32_t sw = search->plane->links[link].from, flow = view->flow[sw];
    const double most = search->saving[view->root] - least;
    double added = 0;
    for (uint32_t s = search->plane->links[link].to; s != sw; s = view->next[s]) {
        const double cost = cost_at(search, link, search->load[link] + flow);
        added += flow ? cost - search->cost[link] : search->slope[link];
        if (added >= most || cost > search->ceiling)
            break;
        if (search->visit[s] == search->visits)
            return search->saving[s] * (1 - ibf_tuning.least_move_gain) - added;
        link = view->link[s];
    }
    return -INFINITY;
}

/* Points a switch at a link, unless some path through it would then fit no lane. */
static bool try_lanes(IbfLocalSearch *search, uint32_t link)
{
    IbfTreeView *view = &search->view;
    const IbfPlane *plane = search->plane;
    const uint16_t sw = plane->links[link].from;
    const uint32_t before = view->link[sw];
    uint32_t count = 0;
    search->undo[count++] = (Undo){sw, view->lanes[sw]};
    ibf_view_point(view, link);
    view->lanes[sw] = ibf_view_lanes_by(view, link, view->next[sw]);
    bool fits = view->lanes[sw];
    for (uint32_t i = 0; i < count && fits; i++) {
        IBF_EACH_LINK (out, plane, search->undo[i].sw) {
            if (view->link[out->to] != out->back)
                continue;
            const IbfLaneSet lanes = ibf_view_lanes_by(view, out->back, out->from);
            if (lanes == view->lanes[out->to])
                continue;
            search->undo[count++] = (Undo){out->to, view->lanes[out->to]};
            view->lanes[out->to] = lanes;
            fits &= lanes != 0;
        }
    }
    for (uint32_t i = 0; i < count && fits; i++)
        fits = ibf_view_shared_lanes(view, search->undo[i].sw);
    if (fits)
        return true;
    ibf_view_point(view, before);
    for (uint32_t i = 0; i < count; i++)
        view->lanes[search->undo[i].sw] = search->undo[i].lanes;
    return false;
}

/* Moves the flow of a switch from its marked path, which began with `before`, to its new one. */
static void move_flow(IbfLocalSearch *search, uint32_t sw, uint32_t before)
{
    const IbfTreeView *view = &search->view;
    const uint32_t *load = search->load, flow = view->flow[sw];
    uint32_t meeting = view->next[sw];
    change_load(search, view->link[sw], load[view->link[sw]] + flow);
    for (; search->visit[meeting] != search->visits; meeting = view->next[meeting]) {
        view->flow[meeting] += flow;
        change_load(search, view->link[meeting], load[view->link[meeting]] + flow);
    }
    change_load(search, before, load[before] - flow);
    for (uint32_t s = search->plane->links[before].to; s != meeting; s = view->next[s]) {
        view->flow[s] -= flow;
        change_load(search, view->link[s], load[view->link[s]] - flow);
    }
}

typedef struct {
    uint32_t link;
    double gain;
} Move;

/* The cost that a path from a switch must stay below, by its slopes, for a move to gain. */
static inline double cost_to_beat(const IbfLocalSearch *search, uint32_t sw)
{
    const uint32_t link = search->view.link[sw], flow = search->view.flow[sw];
    const double first =
        flow ? (search->cost[link] - cost_at(search, link, search->load[link] - flow)) / flow
             : search->slope[link];
    return first * (1 - search->tolerance) + search->potential[search->view.next[sw]];
}

/* A bit for each of up to 64 links by which a path's slopes stay below a cost. */
static inline uint64_t find_likely(const IbfLocalSearch *search, uint32_t first, uint32_t end,
                                   double to_beat)
{
    uint64_t likely = 0;
#pragma GCC unroll 4
    for (size_t link = end; link-- > first;)
        likely += likely + (search->slope[link] + search->potential[search->to[link]] < to_beat);
    return likely;
}

/* Of two parallel links, the one with more load never costs less. */
static inline bool is_no_better(const IbfLocalSearch *search, uint32_t link, uint32_t other)
{
    return (search->to[link] == search->to[other]) & (search->load[link] >= search->load[other]) &
           (search->step[link] == search->step[other]);
}

/* Lists the moves of a switch that gain. */
static unsigned list_moves(IbfLocalSearch *search, uint32_t sw, Move *moves)
{
    const IbfTreeView *view = &search->view;
    const IbfSwitch *self = &search->plane->switches[sw];
    const bool has_siblings = search->tree.sibling_count > 1 && view->flow[sw];
    const double shared = has_siblings ? sharing_cost(search, sw, view->slots[sw]) : 0;
    const double to_beat = cost_to_beat(search, sw) + shared;
    uint32_t rejected = IBF_NONE; /* the last link that was judged and gains nothing */
    unsigned count = 0;
    bool marked = false;
    for (uint32_t first = self->first_link, end = first + self->link_count; first < end;
         first += 64) {
        for (uint64_t rest = find_likely(search, first, MIN(end, first + 64), to_beat); rest;
             rest &= rest - 1) {
            const uint32_t link = first + (uint32_t)__builtin_ctzll(rest);
            if (link == view->link[sw] ||
                (rejected != IBF_NONE && is_no_better(search, link, rejected)) ||
                (search->has_lanes && !ibf_view_lanes_by(view, link, search->to[link])))
                continue;
            if (!marked && !mark_path(search, sw))
                return 0;
            marked = true;
            const double unshared =
                has_siblings
                    ? view->flow[sw] * (shared - sharing_cost(search, sw, link - self->first_link))
                    : 0;
            const double gain = gain_by(search, link, -unshared) + unshared;
            if (gain > 0)
                moves[count++] = (Move){link, gain};
            else if (!has_siblings)
                rejected = link;
        }
    }
    return count;
}

static void improve_switch(IbfLocalSearch *search, uint32_t sw)
{
    IbfTreeView *view = &search->view;
    Move moves[IBF_MAX_NODE_PORTS];
    const uint32_t before = view->link[sw];
    for (unsigned count = list_moves(search, sw, moves); count > 0;) {
        Move *best = moves;
        for (Move *move = moves + 1; move < moves + count; move++)
            best = move->gain > best->gain ? move : best;
        if (!search->forest->lanes.count) {
            ibf_view_point(view, best->link);
        } else {
            if (!search->has_lanes)
                ibf_view_find_lanes(view);
            search->has_lanes = true;
            if (!try_lanes(search, best->link)) {
                *best = moves[--count];
                continue;
            }
        }
        move_flow(search, sw, before);
        return;
    }
}

static inline void update_potential(const IbfLocalSearch *search, uint32_t sw)
{
    search->potential[sw] =
        search->slope[search->view.link[sw]] + search->potential[search->view.next[sw]];
}

/* With few hot links, this is much quicker than laying out the tree. */
static bool may_be_hot(const IbfLocalSearch *search, uint32_t tree)
{
    const uint8_t *slots = ibf_forest_slots(search->forest, tree);
    for (uint32_t i = 0; i < search->hot_count; i++) {
        const uint32_t link = search->hot_links[i], sw = search->plane->links[link].from;
        if (search->plane->switches[sw].first_link + slots[sw] == link && is_hot(search, link))
            return true;
    }
    return !search->hot_count;
}

void ibf_local_search_improve(IbfLocalSearch *search, uint32_t tree)
{
    if (!may_be_hot(search, tree))
        return;
    IbfTreeView *view = &search->view;
    const uint32_t count = search->plane->switch_count;
    search->tree = search->forest->trees[tree];
    search->has_lanes = false;
    ibf_view_open(view, tree);
    search->potential[view->root] = 0;
    search->hot[view->root] = search->rule.hot <= 0;
    for (uint32_t i = 1; i < count; i++) {
        const uint16_t s = view->order[i];
        update_potential(search, s);
        search->hot[s] = search->hot[view->next[s]] | is_hot(search, view->link[s]);
    }
    for (uint32_t i = 1; i < count; i++) {
        const uint16_t s = view->order[i];
        if (view->flow[s] ? !search->hot[s] : !search->rule.idle_too)
            continue;
        improve_switch(search, s);
        update_potential(search, s);
    }
}

const uint32_t *ibf_local_search_loads(const IbfLocalSearch *search)
{
    return search->load;
}

double ibf_local_search_cost(const IbfLocalSearch *search)
{
    double sum = 0;
    for (uint32_t l = 0; l < search->plane->link_count; l++)
        sum += search->cost[l];
    return sum;
}

double ibf_local_search_take_back(IbfLocalSearch *search, GArray *changes)
{
    g_array_set_size(changes, search->touched_count);
    uint32_t count = 0;
    double added = 0;
    for (uint32_t i = 0; i < search->touched_count; i++) {
        const uint32_t link = search->touched[i], before = search->before[link];
        search->before[link] = IBF_NONE;
        if (search->load[link] == before)
            continue;
        g_array_index(changes, IbfLoadChange, count++) =
            (IbfLoadChange){link, (int64_t)search->load[link] - before};
        const double cost = search->cost[link];
        set_load(search, link, before);
        added += cost - search->cost[link];
    }
    search->touched_count = 0;
    g_array_set_size(changes, count);
    return added;
}

bool ibf_local_search_apply(IbfLocalSearch *search, const GArray *changes, double most)
{
    double added = 0;
    IBF_EACH_VALUE (IbfLoadChange, change, changes) {
        const double cost =
            cost_at(search, change.link, (double)(search->load[change.link] + change.paths));
        added += cost > search->ceiling ? INFINITY : cost - search->cost[change.link];
    }
    for (guint i = 0; i < changes->len && added <= most; i++) {
        const IbfLoadChange change = g_array_index(changes, IbfLoadChange, i);
        set_load(search, change.link, (uint32_t)(search->load[change.link] + change.paths));
    }
    return added <= most;
}
