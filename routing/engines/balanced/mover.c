#include "routing/engines/balanced/mover.h"

#include <float.h>
#include <math.h>

/* In shares of the worst strain. It gives idle links a cost, so that paths stay short. */
static const double IDLE_STRAIN = 0.03;
/* What it costs to share a link with all other LIDs of the host, in shares of a link's mean slope.
 * Below 1, it never pays for a longer path. */
static const double SHARING = 0.4;
/* Differences in strain below this share are left to the sweeps over the hot links. */
static const double FUSS = 0.002;
/* A move must save this share of the cost of the links that it leaves, which rounding cannot. */
static const double LEAST_GAIN = 1e-6;

typedef struct {
    uint16_t sw;
    IbfLaneSet lanes;
} Undo;

struct IbfMover {
    const IbfForest *forest;
    const IbfPlane *plane;
    IbfSweep rule;
    double ceiling; /* of the cost of any link */
    double sharing; /* the cost for one path */
    double fuss;    /* in shares of a slope */

    /* By link. */
    uint16_t *to;
    double *step; /* what one path adds to its strain, as a share of the worst */
    uint32_t *load;
    double *cost, *slope; /* the latter is what one more path would add */
    uint32_t *before;     /* its load before it was touched, or IBF_NONE */
    uint32_t *touched, touched_count;
    uint32_t *hot_links, hot_count; /* as the sweep began; none if all trees are to be visited */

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

static inline double cost_at(const IbfMover *mover, uint32_t link, double load)
{
    double cost = load * mover->step[link] + IDLE_STRAIN;
    for (unsigned i = 0; i < mover->rule.steepness; i++)
        cost *= cost;
    return cost;
}

static inline void set_load(const IbfMover *mover, uint32_t link, uint32_t load)
{
    const double cost = cost_at(mover, link, load), step = mover->step[link];
    mover->load[link] = load;
    mover->cost[link] = cost;
    mover->slope[link] = cost * step * (1U << mover->rule.steepness) / (load * step + IDLE_STRAIN);
}

static inline void change_load(IbfMover *mover, uint32_t link, uint32_t load)
{
    if (mover->before[link] == IBF_NONE) {
        mover->before[link] = mover->load[link];
        mover->touched[mover->touched_count++] = link;
    }
    set_load(mover, link, load);
}

static inline bool is_hot(const IbfMover *mover, uint32_t link)
{
    return mover->load[link] * mover->forest->site->slowness[link] > mover->rule.hot;
}

IbfMover *ibf_mover_new(const IbfForest *forest, IbfSweep rule)
{
    const IbfPlane *plane = forest->site->plane;
    const uint32_t links = plane->link_count, switches = plane->switch_count;
    IbfMover *mover = g_new(IbfMover, 1);
    *mover = (IbfMover){
        .forest = forest,
        .plane = plane,
        .rule = rule,
        .to = g_new0(uint16_t, links),
        .step = g_new0(double, links),
        .load = g_new0(uint32_t, links),
        .cost = g_new0(double, links),
        .slope = g_new0(double, links),
        .before = g_new0(uint32_t, links),
        .touched = g_new0(uint32_t, links),
        .hot_links = g_new0(uint32_t, links),
        .potential = g_new0(double, switches),
        .hot = g_new0(bool, switches),
        .saving = g_new0(double, switches),
        .visit = g_new0(uint32_t, switches),
        .undo = g_new0(Undo, switches),
    };
    ibf_view_init(&mover->view, forest);
    const double worst = ibf_forest_worst_strain(forest);
    for (uint32_t l = 0; l < links; l++) {
        mover->to[l] = plane->links[l].to;
        mover->step[l] = forest->site->slowness[l] / MAX(worst, 1);
        mover->before[l] = IBF_NONE;
        set_load(mover, l, forest->load[l]);
        if (is_hot(mover, l))
            mover->hot_links[mover->hot_count++] = l;
        mover->ceiling = MAX(mover->ceiling, mover->cost[l]);
        mover->sharing += mover->slope[l] * SHARING / links;
    }
    mover->hot_count = rule.hot > 0 && mover->hot_count < switches ? mover->hot_count : 0;
    mover->ceiling = rule.hot > 0 ? mover->ceiling : DBL_MAX;
    mover->fuss = rule.hot > 0 ? 0 : FUSS * (1U << rule.steepness);
    return mover;
}

void ibf_mover_free(IbfMover *mover)
{
    ibf_view_clear(&mover->view);
    void *arrays[] = {mover->to,     mover->step,    mover->load,      mover->cost, mover->slope,
                      mover->before, mover->touched, mover->potential, mover->hot,  mover->saving,
                      mover->visit,  mover->undo,    mover->hot_links};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_free(mover);
}

/* The cost, for one path, of the host's other LIDs that leave a switch by this slot. */
static inline double sharing_cost(const IbfMover *mover, uint32_t sw, unsigned slot)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < mover->tree.sibling_count; i++) {
        const uint8_t *slots = ibf_forest_slots(mover->forest, mover->tree.first_sibling + i);
        count += slots != mover->view.slots && slots[sw] == slot;
    }
    return count * mover->sharing / (mover->tree.sibling_count - 1);
}

/* Marks the path of a switch, with the savings along it. A switch that no path crosses is priced
 * for a tiny flow, so that it offers a good way to others. Is false if the path is to stay. */
static bool price_path(IbfMover *mover, uint32_t sw)
{
    const IbfTreeView *view = &mover->view;
    const uint32_t flow = view->flow[sw];
    double saving = 0;
    bool hot = mover->rule.hot <= 0 || !flow;
    mover->visits++;
    for (uint32_t s = sw; s != view->root; s = view->next[s]) {
        const uint32_t link = view->link[s];
        hot |= is_hot(mover, link);
        saving += flow ? mover->cost[link] - cost_at(mover, link, mover->load[link] - flow)
                       : mover->slope[link];
        mover->saving[view->next[s]] = saving;
        mover->visit[view->next[s]] = mover->visits;
    }
    return hot;
}

/* What is gained if the marked path starts with this link instead. Gives up at `least`. */
static inline double gain_by(const IbfMover *mover, uint32_t link, double least)
{
    const IbfTreeView *view = &mover->view;
    const uint32_t sw = mover->plane->links[link].from, flow = view->flow[sw];
    const double most = mover->saving[view->root] - least;
    double added = 0;
    for (uint32_t s = mover->plane->links[link].to; s != sw; s = view->next[s]) {
        const double cost = cost_at(mover, link, mover->load[link] + flow);
        added += flow ? cost - mover->cost[link] : mover->slope[link];
        if (added >= most || cost > mover->ceiling)
            break;
        if (mover->visit[s] == mover->visits)
            return mover->saving[s] * (1 - LEAST_GAIN) - added;
        link = view->link[s];
    }
    return -INFINITY;
}

/* Points a switch at a link, unless some path through it would then fit no lane. */
static bool try_lanes(IbfMover *mover, uint32_t link)
{
    IbfTreeView *view = &mover->view;
    const IbfPlane *plane = mover->plane;
    const uint16_t sw = plane->links[link].from;
    const uint32_t before = view->link[sw];
    uint32_t count = 0;
    mover->undo[count++] = (Undo){sw, view->lanes[sw]};
    ibf_view_point(view, link);
    view->lanes[sw] = ibf_view_lanes_by(view, link, view->next[sw]);
    bool fits = view->lanes[sw];
    for (uint32_t i = 0; i < count && fits; i++) {
        IBF_EACH_LINK (out, plane, mover->undo[i].sw) {
            if (view->link[out->to] != out->back)
                continue;
            const IbfLaneSet lanes = ibf_view_lanes_by(view, out->back, out->from);
            if (lanes == view->lanes[out->to])
                continue;
            mover->undo[count++] = (Undo){out->to, view->lanes[out->to]};
            view->lanes[out->to] = lanes;
            fits &= lanes != 0;
        }
    }
    for (uint32_t i = 0; i < count && fits; i++)
        fits = ibf_view_shared_lanes(view, mover->undo[i].sw);
    if (fits)
        return true;
    ibf_view_point(view, before);
    for (uint32_t i = 0; i < count; i++)
        view->lanes[mover->undo[i].sw] = mover->undo[i].lanes;
    return false;
}

/* Moves the flow of a switch from its marked path, which began with `before`, to its new one. */
static void move_flow(IbfMover *mover, uint32_t sw, uint32_t before)
{
    const IbfTreeView *view = &mover->view;
    const uint32_t *load = mover->load, flow = view->flow[sw];
    uint32_t meeting = view->next[sw];
    change_load(mover, view->link[sw], load[view->link[sw]] + flow);
    for (; mover->visit[meeting] != mover->visits; meeting = view->next[meeting]) {
        view->flow[meeting] += flow;
        change_load(mover, view->link[meeting], load[view->link[meeting]] + flow);
    }
    change_load(mover, before, load[before] - flow);
    for (uint32_t s = mover->plane->links[before].to; s != meeting; s = view->next[s]) {
        view->flow[s] -= flow;
        change_load(mover, view->link[s], load[view->link[s]] - flow);
    }
}

typedef struct {
    uint32_t link;
    double gain;
} Move;

/* The cost that a path from a switch must stay below, by its slopes, for a move to gain. */
static inline double cost_to_beat(const IbfMover *mover, uint32_t sw)
{
    const uint32_t link = mover->view.link[sw], flow = mover->view.flow[sw];
    const double first =
        flow ? (mover->cost[link] - cost_at(mover, link, mover->load[link] - flow)) / flow
             : mover->slope[link];
    return first * (1 - mover->fuss) + mover->potential[mover->view.next[sw]];
}

/* A bit for each of up to 64 links by which a path's slopes stay below a cost. */
static inline uint64_t find_likely(const IbfMover *mover, uint32_t first, uint32_t end,
                                   double to_beat)
{
    uint64_t likely = 0;
#pragma GCC unroll 4
    for (size_t link = end; link-- > first;)
        likely += likely + (mover->slope[link] + mover->potential[mover->to[link]] < to_beat);
    return likely;
}

/* Of two parallel links, the one with more load never costs less. */
static inline bool is_no_better(const IbfMover *mover, uint32_t link, uint32_t other)
{
    return (mover->to[link] == mover->to[other]) & (mover->load[link] >= mover->load[other]) &
           (mover->step[link] == mover->step[other]);
}

/* Lists the moves of a switch that gain. */
static unsigned list_moves(IbfMover *mover, uint32_t sw, Move *moves)
{
    const IbfTreeView *view = &mover->view;
    const IbfSwitch *self = &mover->plane->switches[sw];
    const bool has_siblings = mover->tree.sibling_count > 1 && view->flow[sw];
    const double shared = has_siblings ? sharing_cost(mover, sw, view->slots[sw]) : 0;
    const double to_beat = cost_to_beat(mover, sw) + shared;
    uint32_t vain = IBF_NONE; /* the last link that was priced and gains nothing */
    unsigned count = 0;
    bool priced = false;
    for (uint32_t first = self->first_link, end = first + self->link_count; first < end;
         first += 64) {
        for (uint64_t rest = find_likely(mover, first, MIN(end, first + 64), to_beat); rest;
             rest &= rest - 1) {
            const uint32_t link = first + (uint32_t)__builtin_ctzll(rest);
            if (link == view->link[sw] || (vain != IBF_NONE && is_no_better(mover, link, vain)) ||
                (mover->has_lanes && !ibf_view_lanes_by(view, link, mover->to[link])))
                continue;
            if (!priced && !price_path(mover, sw))
                return 0;
            priced = true;
            const double parting =
                has_siblings
                    ? view->flow[sw] * (shared - sharing_cost(mover, sw, link - self->first_link))
                    : 0;
            const double gain = gain_by(mover, link, -parting) + parting;
            if (gain > 0)
                moves[count++] = (Move){link, gain};
            else if (!has_siblings)
                vain = link;
        }
    }
    return count;
}

static void improve_switch(IbfMover *mover, uint32_t sw)
{
    IbfTreeView *view = &mover->view;
    Move moves[IBF_MAX_NODE_PORTS];
    const uint32_t before = view->link[sw];
    for (unsigned count = list_moves(mover, sw, moves); count > 0;) {
        Move *best = moves;
        for (Move *move = moves + 1; move < moves + count; move++)
            best = move->gain > best->gain ? move : best;
        if (!mover->forest->lanes.count) {
            ibf_view_point(view, best->link);
        } else {
            if (!mover->has_lanes)
                ibf_view_find_lanes(view);
            mover->has_lanes = true;
            if (!try_lanes(mover, best->link)) {
                *best = moves[--count];
                continue;
            }
        }
        move_flow(mover, sw, before);
        return;
    }
}

static inline void update_potential(const IbfMover *mover, uint32_t sw)
{
    mover->potential[sw] =
        mover->slope[mover->view.link[sw]] + mover->potential[mover->view.next[sw]];
}

/* With few hot links, this is much quicker than laying out the tree. */
static bool may_be_hot(const IbfMover *mover, uint32_t tree)
{
    const uint8_t *slots = ibf_forest_slots(mover->forest, tree);
    for (uint32_t i = 0; i < mover->hot_count; i++) {
        const uint32_t link = mover->hot_links[i], sw = mover->plane->links[link].from;
        if (mover->plane->switches[sw].first_link + slots[sw] == link && is_hot(mover, link))
            return true;
    }
    return !mover->hot_count;
}

void ibf_mover_improve(IbfMover *mover, uint32_t tree)
{
    if (!may_be_hot(mover, tree))
        return;
    IbfTreeView *view = &mover->view;
    const uint32_t count = mover->plane->switch_count;
    mover->tree = mover->forest->trees[tree];
    mover->has_lanes = false;
    ibf_view_open(view, tree);
    mover->potential[view->root] = 0;
    mover->hot[view->root] = mover->rule.hot <= 0;
    for (uint32_t i = 1; i < count; i++) {
        const uint16_t s = view->order[i];
        update_potential(mover, s);
        mover->hot[s] = mover->hot[view->next[s]] | is_hot(mover, view->link[s]);
    }
    for (uint32_t i = 1; i < count; i++) {
        const uint16_t s = view->order[i];
        if (view->flow[s] ? !mover->hot[s] : !mover->rule.idle_too)
            continue;
        improve_switch(mover, s);
        update_potential(mover, s);
    }
}

const uint32_t *ibf_mover_loads(const IbfMover *mover)
{
    return mover->load;
}

double ibf_mover_cost(const IbfMover *mover)
{
    double sum = 0;
    for (uint32_t l = 0; l < mover->plane->link_count; l++)
        sum += mover->cost[l];
    return sum;
}

double ibf_mover_take_back(IbfMover *mover, GArray *changes)
{
    g_array_set_size(changes, mover->touched_count);
    uint32_t count = 0;
    double added = 0;
    for (uint32_t i = 0; i < mover->touched_count; i++) {
        const uint32_t link = mover->touched[i], before = mover->before[link];
        mover->before[link] = IBF_NONE;
        if (mover->load[link] == before)
            continue;
        g_array_index(changes, IbfLoadChange, count++) =
            (IbfLoadChange){link, (int64_t)mover->load[link] - before};
        const double cost = mover->cost[link];
        set_load(mover, link, before);
        added += cost - mover->cost[link];
    }
    mover->touched_count = 0;
    g_array_set_size(changes, count);
    return added;
}

bool ibf_mover_apply(IbfMover *mover, const GArray *changes, double most)
{
    double added = 0;
    for (guint i = 0; i < changes->len; i++) {
        const IbfLoadChange change = g_array_index(changes, IbfLoadChange, i);
        const double cost =
            cost_at(mover, change.link, (double)(mover->load[change.link] + change.paths));
        added += cost > mover->ceiling ? INFINITY : cost - mover->cost[change.link];
    }
    for (guint i = 0; i < changes->len && added <= most; i++) {
        const IbfLoadChange change = g_array_index(changes, IbfLoadChange, i);
        set_load(mover, change.link, (uint32_t)(mover->load[change.link] + change.paths));
    }
    return added <= most;
}
