#include "routing/balanced/sweep.h"

#include <math.h>

#include "ibsim/base/monitor.h"

/* In shares of the worst strain. It gives idle links a cost, so that paths stay short. */
static const double IDLE_STRAIN = 0.03;
/* What it costs to share a link with another LID of the host, in shares of a link's mean cost. */
static const double SHARING = 0.4;
/* A move must save this share of the cost of the links that it leaves, which rounding cannot. */
static const double LEAST_GAIN = 1e-6;

typedef struct {
    double cost;
    double slope; /* of the cost, for one more path */
} Price;

typedef struct {
    uint16_t sw;
    IbfLaneSet lanes;
} Undo;

typedef struct {
    IbfForest *forest;
    const IbfPlane *plane;
    const double *slowness;
    IbfSweep rule;
    double scale;   /* one over the worst strain */
    double ceiling; /* of the cost of any link */
    double sharing; /* the cost for one path */
    double gain;
    Price *price; /* by link */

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
} Search;

static inline double cost_at(const Search *search, uint32_t link, double load)
{
    double cost = load * search->slowness[link] * search->scale + IDLE_STRAIN;
    for (unsigned i = 0; i < search->rule.steepness; i++)
        cost *= cost;
    return cost;
}

static inline void set_load(const Search *search, uint32_t link, uint32_t load)
{
    const double cost = cost_at(search, link, load), step = search->slowness[link] * search->scale;
    search->forest->load[link] = load;
    search->price[link] =
        (Price){cost, cost * step * (1U << search->rule.steepness) / (load * step + IDLE_STRAIN)};
}

static void search_init(Search *search, IbfForest *forest, IbfSweep rule)
{
    const IbfPlane *plane = forest->site->plane;
    *search = (Search){
        .forest = forest,
        .plane = plane,
        .slowness = forest->site->slowness,
        .rule = rule,
        .scale = 1 / MAX(ibf_forest_worst_strain(forest), 1),
        .price = g_new0(Price, plane->link_count),
        .potential = g_new0(double, plane->switch_count),
        .hot = g_new0(bool, plane->switch_count),
        .saving = g_new0(double, plane->switch_count),
        .visit = g_new0(uint32_t, plane->switch_count),
        .undo = g_new0(Undo, plane->switch_count),
    };
    ibf_view_init(&search->view, forest);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        set_load(search, l, forest->load[l]);
        search->ceiling = MAX(search->ceiling, search->price[l].cost);
        search->sharing += search->price[l].slope * SHARING / plane->link_count;
    }
    search->ceiling = rule.hot > 0 ? search->ceiling : INFINITY;
}

static void search_clear(Search *search)
{
    ibf_view_clear(&search->view);
    g_free(search->price);
    g_free(search->potential);
    g_free(search->hot);
    g_free(search->saving);
    g_free(search->visit);
    g_free(search->undo);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static inline bool is_hot(const Search *search, uint32_t link)
{
    return search->forest->load[link] * search->slowness[link] > search->rule.hot;
}

/* The cost, for one path, of the host's other LIDs that leave a switch by this slot. */
static inline double sharing_cost(const Search *search, uint32_t sw, unsigned slot)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < search->tree.sibling_count; i++) {
        const uint8_t *slots = ibf_forest_slots(search->forest, search->tree.first_sibling + i);
        count += slots != search->view.slots && slots[sw] == slot;
    }
    return count * search->sharing;
}

/* Marks the path of a switch, with the savings along it. A switch that no path crosses is priced
 * for a tiny flow, so that it offers a good way to others. Is false if the path is to stay. */
static bool price_path(Search *search, uint32_t sw)
{
    const IbfTreeView *view = &search->view;
    const uint32_t flow = view->flow[sw];
    double saving = 0;
    bool hot = search->rule.hot <= 0;
    search->visits++;
    for (uint32_t s = sw; s != view->root; s = view->next[s]) {
        const uint32_t link = view->link[s];
        const Price price = search->price[link];
        hot |= is_hot(search, link);
        saving += flow ? price.cost - cost_at(search, link, search->forest->load[link] - flow)
                       : price.slope;
        search->saving[view->next[s]] = saving;
        search->visit[view->next[s]] = search->visits;
    }
    return hot;
}

/* What is gained if the marked path starts with this link instead. Gives up at `least`. */
static inline double gain_by(const Search *search, uint32_t link, double least)
{
    const IbfTreeView *view = &search->view;
    const uint32_t sw = search->plane->links[link].from, flow = view->flow[sw];
    const double most = search->saving[view->root] - least;
    double added = 0;
    for (uint32_t s = search->plane->links[link].to; s != sw; s = view->next[s]) {
        const double cost = cost_at(search, link, search->forest->load[link] + flow);
        added += flow ? cost - search->price[link].cost : search->price[link].slope;
        if (added >= most || cost > search->ceiling)
            break;
        if (search->visit[s] == search->visits)
            return search->saving[s] * (1 - LEAST_GAIN) - added;
        link = view->link[s];
    }
    return -INFINITY;
}

/* Points a switch at a link, unless some path through it would then fit no lane. */
static bool try_lanes(Search *search, uint32_t link)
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
static void move_flow(Search *search, uint32_t sw, uint32_t before)
{
    const IbfTreeView *view = &search->view;
    const uint32_t *load = search->forest->load, flow = view->flow[sw];
    uint32_t meeting = view->next[sw];
    set_load(search, view->link[sw], load[view->link[sw]] + flow);
    for (; search->visit[meeting] != search->visits; meeting = view->next[meeting]) {
        view->flow[meeting] += flow;
        set_load(search, view->link[meeting], load[view->link[meeting]] + flow);
    }
    set_load(search, before, load[before] - flow);
    for (uint32_t s = search->plane->links[before].to; s != meeting; s = view->next[s]) {
        view->flow[s] -= flow;
        set_load(search, view->link[s], load[view->link[s]] - flow);
    }
}

typedef struct {
    uint32_t link;
    double gain;
} Move;

/* Lists the moves of a switch that gain. */
static unsigned list_moves(Search *search, uint32_t sw, Move *moves)
{
    const IbfTreeView *view = &search->view;
    const IbfSwitch *self = &search->plane->switches[sw];
    const bool has_siblings = search->tree.sibling_count > 1 && view->flow[sw];
    const double shared = has_siblings ? sharing_cost(search, sw, view->slots[sw]) : 0;
    const double own = search->potential[sw] + shared;
    unsigned count = 0;
    bool priced = false;
    for (uint32_t l = self->first_link; l < self->first_link + self->link_count; l++) {
        const uint16_t to = search->plane->links[l].to;
        if (search->price[l].slope + search->potential[to] >= own || l == view->link[sw] ||
            (search->has_lanes && !ibf_view_lanes_by(view, l, to)))
            continue;
        if (!priced && !price_path(search, sw))
            return 0;
        priced = true;
        const double parting =
            has_siblings
                ? view->flow[sw] * (shared - sharing_cost(search, sw, l - self->first_link))
                : 0;
        const double gain = gain_by(search, l, -parting) + parting;
        if (gain > 0)
            moves[count++] = (Move){l, gain};
    }
    return count;
}

static void improve_switch(Search *search, uint32_t sw)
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
        search->gain += view->flow[sw] ? best->gain : 0;
        move_flow(search, sw, before);
        return;
    }
}

static inline void update_potential(const Search *search, uint32_t sw)
{
    search->potential[sw] =
        search->price[search->view.link[sw]].slope + search->potential[search->view.next[sw]];
}

static void improve_tree(Search *search, uint32_t tree)
{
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
        if (!search->hot[s] || (search->rule.hot > 0 && !view->flow[s]))
            continue;
        update_potential(search, s);
        improve_switch(search, s);
        update_potential(search, s);
    }
}

uint64_t ibf_sweep_work(const IbfSite *site, uint32_t trees_per_switch)
{
    const IbfPlane *plane = site->plane;
    uint64_t trees = 0;
    for (uint32_t s = 0; s < plane->switch_count; s++)
        trees += CLAMP(plane->switches[s].column_count, 1, trees_per_switch);
    return trees * (plane->link_count + 8 * plane->switch_count);
}

double ibf_sweep(IbfForest *forest, IbfSweep sweep)
{
    g_auto(Search) search;
    search_init(&search, forest, sweep);
    double total = 0;
    for (uint32_t l = 0; l < search.plane->link_count; l++)
        total += search.price[l].cost;
    /* Steps of a large prime spread the visits over the fabric. */
    const uint64_t stride = 1000003;
    for (uint64_t i = 0; i < forest->tree_count; i++) {
        const uint32_t tree = (uint32_t)(i * stride % forest->tree_count);
        if (!ibf_monitor_step(forest->site->task->options->monitor, "balancing", i,
                              forest->tree_count))
            return 0;
        if (forest->trees[tree].weight || sweep.hot <= 0)
            improve_tree(&search, tree);
    }
    return search.gain / total;
}
