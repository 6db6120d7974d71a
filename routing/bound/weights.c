/* Link lengths that prove a high load (see bound.h), by the method of multiplicative weights. Each
 * round sends all paths the shortest way, and then multiplies each link's weight by a factor: above
 * 1 if its load is over that round's bound, and below 1 if it is under. The weights gather on the
 * links that no routing can relieve, and so approach a solution of the dual of the routing problem.
 * It uses whole numbers and basic arithmetic alone, so every machine finds the same bound. */
#include <math.h>
#include <string.h>

#include "ibsim/base/arena.h"
#include "ibsim/base/keys.h"
#include "ibsim/base/machine.h"
#include "routing/bound/proofs.h"

#define FIRST_RATE 1.4

enum {
    BLOCK = 16, /* target switches that are handled at once */
    SLOT_BITS = 8,
    SLOT_MASK = (1 << SLOT_BITS) - 1,
    FAR = 1 << 30,
    TOP_LENGTH = 1 << 14,
    LEAST_ROUNDS = 12, /* fewer gain nothing over the mean load */
    MOST_ROUNDS = 400,
};

/* For each target of a block, a path's cost, which is its length, above the slot of the link that
 * gives it. */
typedef struct {
    int32_t keys[BLOCK];
} Costs;

typedef struct {
    const IbfPlane *plane;
    double *weight;  /* by link; the highest is 1 */
    int32_t *length; /* by link: the weight as a whole number, at least 1, shifted like a cost */
    uint64_t *load;  /* by link */
    Costs *costs;    /* by switch */
    uint32_t *flow, *senders, *next_link; /* by switch */
    uint64_t visits;
} Solver;

/* One pass of Bellman and Ford. Is true if a cost fell. */
IBF_VECTORISED static bool relax(const IbfPlane *plane, const int32_t *length, Costs *costs,
                                 bool backwards)
{
    int32_t fell = 0;
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        const uint32_t sw = backwards ? plane->switch_count - 1 - i : i;
        const IbfSwitch *self = &plane->switches[sw];
        Costs best = costs[sw];
        for (uint32_t slot = 0; slot < self->link_count; slot++) {
            const int32_t *keys = costs[plane->links[self->first_link + slot].to].keys;
            const int32_t step = length[self->first_link + slot] | (int32_t)slot;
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
static void send(Solver *solver, uint32_t target, unsigned t)
{
    const IbfPlane *plane = solver->plane;
    uint32_t *flow = solver->flow, *senders = solver->senders;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        flow[sw] = plane->switches[sw].host_count;
        solver->next_link[sw] =
            plane->switches[sw].first_link + (uint32_t)(solver->costs[sw].keys[t] & SLOT_MASK);
        senders[plane->links[solver->next_link[sw]].to] += sw != target;
    }
    const uint64_t lids = plane->switches[target].column_count;
    for (uint32_t start = 0; start < plane->switch_count; start++) {
        for (uint32_t sw = start; sw <= start && !senders[sw] && sw != target;) {
            const uint32_t link = solver->next_link[sw], to = plane->links[link].to;
            solver->load[link] += flow[sw] * lids;
            flow[to] += flow[sw];
            senders[to]--;
            sw = to;
        }
    }
}

/* Fills the loads. Is false if the budget runs out first. */
static bool route_shortest(Solver *solver, uint64_t budget)
{
    const IbfPlane *plane = solver->plane;
    memset(solver->load, 0, plane->link_count * sizeof *solver->load);
    /* From the last block down, so that the costs that remain are those of a full one. */
    for (uint32_t block = (plane->leaf_count + BLOCK - 1) / BLOCK; block-- > 0;) {
        const uint32_t first = block * BLOCK;
        const uint32_t count = MIN(BLOCK, plane->leaf_count - first);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            for (unsigned t = 0; t < BLOCK; t++)
                solver->costs[sw].keys[t] = t < count && sw != plane->leaves[first + t] ? FAR : 0;
        for (bool backwards = false, fell = true; fell; backwards = !backwards) {
            fell = relax(plane, solver->length, solver->costs, backwards);
            if ((solver->visits += plane->link_count) > budget)
                return false;
        }
        for (unsigned t = 0; t < count; t++)
            send(solver, plane->leaves[first + t], t);
        solver->visits += (uint64_t)2 * count * plane->switch_count;
    }
    return true;
}

static void adjust(Solver *solver, double bound, double rate)
{
    const uint32_t count = solver->plane->link_count;
    double highest = 0;
    for (uint32_t link = 0; link < count; link++) {
        const double change = rate * MIN((double)solver->load[link] / bound - 1, 1);
        solver->weight[link] *= change > 0 ? 1 + change : 1 / (1 - change);
        highest = MAX(highest, solver->weight[link]);
    }
    for (uint32_t link = 0; link < count; link++)
        solver->weight[link] = MAX(solver->weight[link] / highest, 1.0 / TOP_LENGTH);
}

/* The weights approach a cut only slowly, but the switches that are near a target soon show where
 * it is. */
static void search_near_sets(IbfProofs *proofs, const Costs *costs)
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

void ibf_search_weights(IbfProofs *proofs)
{
    const IbfPlane *plane = proofs->plane;
    const uint32_t links = plane->link_count, switches = plane->switch_count;
    const uint64_t blocks = (plane->leaf_count + BLOCK - 1) / BLOCK;
    const uint64_t round_visits = 3 * blocks * links + (uint64_t)2 * plane->leaf_count * switches;
    if (round_visits * LEAST_ROUNDS > proofs->budget)
        return;
    /* No shortest path may cost as much as FAR, nor all of them more than 64 bits hold. */
    const double top = MIN(TOP_LENGTH, (FAR >> SLOT_BITS) / (proofs->distances->diameter + 1));
    g_autoptr(IbfArena) arena = ibf_arena_new();
    double *weight = IBF_NEW(arena, double, links);
    int32_t *length = IBF_NEW(arena, int32_t, links);
    Solver solver = {plane,
                     weight,
                     length,
                     .load = IBF_NEW(arena, uint64_t, links),
                     .costs = IBF_NEW(arena, Costs, switches),
                     .flow = IBF_NEW(arena, uint32_t, switches),
                     .senders = IBF_NEW0(arena, uint32_t, switches),
                     .next_link = IBF_NEW(arena, uint32_t, switches)};
    for (uint32_t link = 0; link < links; link++)
        weight[link] = 1;
    for (unsigned round = 1; round <= MOST_ROUNDS && !ibf_proofs_are_done(proofs); round++) {
        for (uint32_t link = 0; link < links; link++)
            length[link] = MAX(1, (int32_t)(weight[link] * top)) << SLOT_BITS;
        if (!route_shortest(&solver, proofs->budget))
            break;
        uint64_t cost = 0, sum = 0;
        for (uint32_t link = 0; link < links; link++) {
            cost += solver.load[link] * (uint64_t)(length[link] >> SLOT_BITS);
            sum += (uint64_t)(length[link] >> SLOT_BITS);
        }
        ibf_proofs_offer(proofs, cost, sum, "link prices");
        adjust(&solver, (double)cost / (double)sum, FIRST_RATE / sqrt(round));
    }
    if (!ibf_proofs_are_done(proofs) && route_shortest(&solver, proofs->budget + 2 * round_visits))
        search_near_sets(proofs, solver.costs);
}
