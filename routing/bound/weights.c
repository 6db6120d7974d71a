/* Link prices that prove a high load: an approximate solution of the dual of the routing problem.
 * Each round sends all paths the cheapest way, and raises the prices of the links that they crowd.
 * It uses whole numbers and basic arithmetic alone, so every machine finds the same bound. */
#include <math.h>
#include <string.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/machine.h"
#include "routing/bound/proofs.h"

#define FIRST_PACE 1.4

enum {
    BLOCK = 16, /* target switches that are handled at once */
    SLOT_BITS = 8,
    SLOT_MASK = (1 << SLOT_BITS) - 1,
    FAR = 1 << 30,
    TOP_PRICE = 1 << 14,
    LEAST_ROUNDS = 12, /* fewer gain nothing over the mean load */
    MOST_ROUNDS = 400,
};

/* For each target of a block, a cost above the slot of the link that gives it. */
typedef struct {
    int32_t keys[BLOCK];
} Costs;

typedef struct {
    const IbfPlane *plane;
    double *weight; /* by link; the highest is 1 */
    int32_t *price; /* by link: the weight as a whole number, at least 1, shifted like a cost */
    uint64_t *load; /* by link */
    Costs *costs;   /* by switch */
    uint32_t *flow, *senders, *next_link; /* by switch */
    uint64_t visits;
} Market;

/* One sweep of Bellman and Ford. Is true if a cost fell. */
IBF_VECTORISED static bool relax(const IbfPlane *plane, const int32_t *price, Costs *costs,
                                 bool backwards)
{
    int32_t fell = 0;
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        const uint32_t sw = backwards ? plane->switch_count - 1 - i : i;
        const IbfSwitch *self = &plane->switches[sw];
        Costs best = costs[sw];
        for (uint32_t slot = 0; slot < self->link_count; slot++) {
            const int32_t *keys = costs[plane->links[self->first_link + slot].to].keys;
            const int32_t step = price[self->first_link + slot] | (int32_t)slot;
#pragma omp simd
            for (unsigned t = 0; t < BLOCK; t++) {
                const int32_t key = (keys[t] & ~SLOT_MASK) + step;
                best.keys[t] = MIN(best.keys[t], key);
            }
        }
#pragma omp simd reduction(| : fell)
        for (unsigned t = 0; t < BLOCK; t++)
            fell |= best.keys[t] ^ costs[sw].keys[t];
        costs[sw] = best;
    }
    return fell >> SLOT_BITS;
}

/* Sends all hosts' paths to one target of the block, from the ends of its tree inwards. */
static void send(Market *market, uint32_t target, unsigned t)
{
    const IbfPlane *plane = market->plane;
    uint32_t *flow = market->flow, *senders = market->senders;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        flow[sw] = plane->switches[sw].host_count;
        market->next_link[sw] =
            plane->switches[sw].first_link + (uint32_t)(market->costs[sw].keys[t] & SLOT_MASK);
        senders[plane->links[market->next_link[sw]].to] += sw != target;
    }
    const uint64_t lids = plane->switches[target].column_count;
    for (uint32_t start = 0; start < plane->switch_count; start++) {
        for (uint32_t sw = start; sw <= start && !senders[sw] && sw != target;) {
            const uint32_t link = market->next_link[sw], to = plane->links[link].to;
            market->load[link] += flow[sw] * lids;
            flow[to] += flow[sw];
            senders[to]--;
            sw = to;
        }
    }
}

/* Fills the loads. Is false if the budget runs out first. */
static bool route_cheaply(Market *market, uint64_t budget)
{
    const IbfPlane *plane = market->plane;
    memset(market->load, 0, plane->link_count * sizeof *market->load);
    /* From the last block down, so that the costs that remain are those of a full one. */
    for (uint32_t block = (plane->leaf_count + BLOCK - 1) / BLOCK; block-- > 0;) {
        const uint32_t first = block * BLOCK;
        const uint32_t count = MIN(BLOCK, plane->leaf_count - first);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            for (unsigned t = 0; t < BLOCK; t++)
                market->costs[sw].keys[t] = t < count && sw != plane->leaves[first + t] ? FAR : 0;
        for (bool backwards = false, fell = true; fell; backwards = !backwards) {
            fell = relax(plane, market->price, market->costs, backwards);
            if ((market->visits += plane->link_count) > budget)
                return false;
        }
        for (unsigned t = 0; t < count; t++)
            send(market, plane->leaves[first + t], t);
        market->visits += (uint64_t)2 * count * plane->switch_count;
    }
    return true;
}

static void adjust(Market *market, double bound, double pace)
{
    const uint32_t count = market->plane->link_count;
    double highest = 0;
    for (uint32_t link = 0; link < count; link++) {
        const double change = pace * MIN((double)market->load[link] / bound - 1, 1);
        market->weight[link] *= change > 0 ? 1 + change : 1 / (1 - change);
        highest = MAX(highest, market->weight[link]);
    }
    for (uint32_t link = 0; link < count; link++)
        market->weight[link] = MAX(market->weight[link] / highest, 1.0 / TOP_PRICE);
}

/* Prices near a cut only slowly, but the switches that are cheap to reach soon show where it is. */
static void search_cheap_sets(IbfProofs *proofs, const Costs *costs)
{
    const uint32_t count = proofs->plane->switch_count;
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    g_autofree uint16_t *order = g_new(uint16_t, count);
    for (unsigned t = 0; t < BLOCK; t++) {
        for (uint32_t sw = 0; sw < count; sw++)
            keys[sw] = (uint64_t)costs[sw].keys[t] << 16 | sw;
        ibf_sort_keys(keys, count);
        for (uint32_t i = 0; i < count; i++)
            order[i] = (uint16_t)keys[i];
        ibf_search_order(proofs, order);
    }
}

void ibf_search_prices(IbfProofs *proofs)
{
    const IbfPlane *plane = proofs->plane;
    const uint32_t links = plane->link_count, switches = plane->switch_count;
    const uint64_t blocks = (plane->leaf_count + BLOCK - 1) / BLOCK;
    const uint64_t round_visits = 3 * blocks * links + (uint64_t)2 * plane->leaf_count * switches;
    if (round_visits * LEAST_ROUNDS > proofs->budget)
        return;
    /* No cheapest path may cost as much as FAR, nor all of them more than 64 bits hold. */
    const double top = MIN(TOP_PRICE, (FAR >> SLOT_BITS) / (proofs->distances->diameter + 1));
    g_autofree double *weight = g_new(double, links);
    g_autofree int32_t *price = g_new(int32_t, links);
    g_autofree uint64_t *load = g_new(uint64_t, links);
    g_autofree Costs *costs = g_new(Costs, switches);
    g_autofree uint32_t *scratch = g_new0(uint32_t, 3 * (size_t)switches);
    Market market = {plane,
                     weight,
                     price,
                     load,
                     costs,
                     scratch,
                     scratch + switches,
                     scratch + 2 * (size_t)switches,
                     0};
    for (uint32_t link = 0; link < links; link++)
        weight[link] = 1;
    for (unsigned round = 1; round <= MOST_ROUNDS && !ibf_proofs_are_done(proofs); round++) {
        for (uint32_t link = 0; link < links; link++)
            price[link] = MAX(1, (int32_t)(weight[link] * top)) << SLOT_BITS;
        if (!route_cheaply(&market, proofs->budget))
            break;
        uint64_t cost = 0, sum = 0;
        for (uint32_t link = 0; link < links; link++) {
            cost += load[link] * (uint64_t)(price[link] >> SLOT_BITS);
            sum += (uint64_t)(price[link] >> SLOT_BITS);
        }
        ibf_proofs_offer(proofs, cost, sum, "link prices");
        adjust(&market, (double)cost / (double)sum, FIRST_PACE / sqrt(round));
    }
    if (!ibf_proofs_are_done(proofs) && route_cheaply(&market, proofs->budget + 2 * round_visits))
        search_cheap_sets(proofs, costs);
}
