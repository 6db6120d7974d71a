/* The proof. Send one unit from each host of one half to each host of the other. All of it crosses
 * the cut, so if no choice of halves puts more than L(e) on link e, the L of the cut's links add up
 * to at least the number of such pairs. The lightest links that do so are the bound.
 *
 * A pair's unit is spread over its shortest paths, each path getting a share in proportion to the
 * product of its links' conductances. Any conductances give a valid proof; they are tuned to level
 * the load. The way back is the mirror of the way there, so L is the same in both directions.
 *
 * L(e) is the smaller of two figures. One is the load of all pairs, which is exact for a torus. The
 * other lets each source send to the larger half, with the most that any target draws over e; that
 * is exact for a fat tree. */
#include <math.h>
#include <stdlib.h>

#include "analysis/bisection.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"

enum {
    MOST_ROUNDS = 24,
    TUNING_STEPS = 1 << 25,
};

/* Sums are kept in fixed point and rounded up, so that they err on the safe side and do not depend
 * on the order in which threads add to them. */
static const double fixed_unit = 0x1p30;

typedef struct {
    uint64_t load;  /* from all pairs */
    uint64_t reach; /* over the sources, the most that each sends on it for one target */
    double split;   /* the largest part of what its switch holds that any target draws over it */
} Tally;

typedef struct {
    const IbfPlane *plane;
    double *conductance; /* by link */
    Tally *tallies;      /* likewise */
    bool out_of_range;   /* path counts passed what a double holds, so the round proves nothing */
    int threads;
    IbfMonitor *monitor;
} Round;

/* The shortest paths from one switch, as the links that lead away from it, nearest first. */
typedef struct {
    uint32_t *links;
    uint32_t link_count;
    uint16_t *queue, *distance;
    double *paths, *amount; /* by switch */
    Tally *tallies;
} Fan;

static Fan fan_new(const IbfPlane *plane)
{
    return (Fan){.links = g_new0(uint32_t, plane->link_count),
                 .queue = g_new(uint16_t, plane->switch_count),
                 .distance = g_new(uint16_t, plane->switch_count),
                 .paths = g_new(double, plane->switch_count),
                 .amount = g_new(double, plane->switch_count),
                 .tallies = g_new0(Tally, plane->link_count)};
}

static void fan_clear(Fan *fan)
{
    g_free(fan->links);
    g_free(fan->queue);
    g_free(fan->distance);
    g_free(fan->paths);
    g_free(fan->amount);
    g_free(fan->tallies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fan, fan_clear)

static void fan_out(Fan *fan, const IbfPlane *plane, uint16_t root)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        fan->distance[sw] = UINT16_MAX;
        fan->paths[sw] = fan->amount[sw] = 0;
    }
    fan->distance[root] = 0;
    fan->queue[0] = root;
    uint32_t count = 0;
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        const IbfSwitch *self = &plane->switches[fan->queue[head]];
        const uint16_t further = fan->distance[fan->queue[head]] + 1;
        const uint32_t end = self->first_link + self->link_count;
        for (uint32_t link = self->first_link; link < end; link++) {
            const uint16_t to = plane->links[link].to;
            if (fan->distance[to] == UINT16_MAX) {
                fan->distance[to] = further;
                fan->queue[tail++] = to;
            }
            fan->links[count] = link;
            count += fan->distance[to] == further;
        }
    }
    fan->link_count = count;
}

static uint64_t to_fixed(double value)
{
    return (uint64_t)(int64_t)(value * fixed_unit) + (value > 0);
}

/* Adds the traffic of all hosts to those of the target. Is false if it is out of range. */
static bool tally_target(const Round *round, Fan *fan, uint16_t target)
{
    const IbfPlane *plane = round->plane;
    fan->paths[target] = 1;
    for (uint32_t i = 0; i < fan->link_count; i++) {
        const IbfLink *out = &plane->links[fan->links[i]];
        fan->paths[out->to] += fan->paths[out->from] * round->conductance[fan->links[i]];
    }
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        if (!isnormal(fan->paths[sw]))
            return false;
        fan->amount[sw] = plane->switches[sw].host_count * plane->switches[target].host_count;
    }
    for (uint32_t i = fan->link_count; i-- > 0;) {
        const uint32_t link = fan->links[i];
        const IbfLink *out = &plane->links[link];
        const double split = fan->paths[out->from] * round->conductance[link] / fan->paths[out->to];
        const double flow = fan->amount[out->to] * split;
        fan->amount[out->from] += flow;
        Tally *in = &fan->tallies[out->back];
        in->load += to_fixed(flow);
        in->split = MAX(in->split, flow > 0 ? split : 0);
    }
    return true;
}

/* Here `amount` bounds the part of a unit from the source that passes a switch, for any target. */
static bool tally_source(const Round *round, Fan *fan, uint16_t source)
{
    const IbfPlane *plane = round->plane;
    fan->amount[source] = 1;
    for (uint32_t i = 0; i < fan->link_count; i++) {
        const uint32_t link = fan->links[i];
        const IbfLink *out = &plane->links[link];
        const double part = MIN(fan->amount[out->from], 1) * round->tallies[link].split;
        fan->amount[out->to] += part;
        fan->tallies[link].reach += to_fixed(part * plane->switches[source].host_count);
    }
    return true;
}

static void for_each_leaf(Round *round, bool (*tally)(const Round *, Fan *, uint16_t))
{
    const IbfPlane *plane = round->plane;
    IBF_PARALLEL (round->threads) {
        g_auto(Fan) fan = fan_new(plane);
        bool in_range = true;
#pragma omp for schedule(dynamic, 8)
        for (uint32_t i = 0; i < plane->leaf_count; i++) {
            if (!in_range || !ibf_monitor_step(round->monitor, "bisection", i, plane->leaf_count))
                continue;
            fan_out(&fan, plane, plane->leaves[i]);
            in_range = tally(round, &fan, plane->leaves[i]);
        }
#pragma omp critical(ibf_bisection_tallies)
        {
            round->out_of_range |= !in_range;
            for (uint32_t link = 0; link < plane->link_count; link++) {
                Tally *sum = &round->tallies[link];
                sum->load += fan.tallies[link].load;
                sum->reach += fan.tallies[link].reach;
                sum->split = MAX(sum->split, fan.tallies[link].split);
            }
        }
    }
}

/* L(e). */
static double most_load(const Round *round, uint32_t link)
{
    const Tally *there = &round->tallies[link];
    const Tally *back = &round->tallies[round->plane->links[link].back];
    const double larger_half = ceil(round->plane->host_count / 2.0);
    return fmin((double)MAX(there->load, back->load),
                larger_half * (double)MIN(there->reach, back->reach)) /
           fixed_unit;
}

typedef struct {
    double weight, density; /* L is their product */
} Item;

static int by_falling_density(const void *a, const void *b)
{
    const Item *one = a, *other = b;
    return (one->density < other->density) - (one->density > other->density);
}

static double lightest_cover(const Round *round, const IbfWeightedPlane *weighted)
{
    const IbfPlane *plane = round->plane;
    const double larger_half = ceil(plane->host_count / 2.0);
    g_autofree Item *items = g_new(Item, plane->link_count / 2 + plane->host_count);
    size_t count = 0;
    for (uint32_t link = 0; link < plane->link_count; link++)
        if (link < plane->links[link].back)
            items[count++] =
                (Item){weighted->link[link], most_load(round, link) / weighted->link[link]};
    for (uint32_t host = 0; host < plane->host_count; host++)
        items[count++] = (Item){weighted->host[host], larger_half / weighted->host[host]};
    qsort(items, count, sizeof *items, by_falling_density);

    double pairs = larger_half * (plane->host_count - larger_half), weight = 0;
    for (const Item *item = items; item < items + count; item++) {
        if (item->weight * item->density >= pairs)
            return weight + pairs / item->density;
        pairs -= item->weight * item->density;
        weight += item->weight;
    }
    return weight;
}

/* Makes a link that carries more than its part less attractive. */
static void tune(const Round *round, const IbfWeightedPlane *weighted)
{
    const IbfPlane *plane = round->plane;
    double load = 0, weight = 0;
    for (uint32_t link = 0; link < plane->link_count; link++) {
        load += (double)round->tallies[link].load;
        weight += weighted->link[link];
    }
    for (uint32_t link = 0; link < plane->link_count; link++) {
        const uint64_t own =
            MAX(round->tallies[link].load, round->tallies[plane->links[link].back].load);
        const double excess = (double)own / weighted->link[link] / (load / weight);
        round->conductance[link] /= sqrt(CLAMP(excess, 0.25, 4));
    }
}

/* In proportion to the weights, and about 1 for the cables between two neighbours together, so
 * that the products along a long path stay in range. */
static void start_conductances(const Round *round, const IbfWeightedPlane *weighted)
{
    const IbfPlane *plane = round->plane;
    double weight = 0, bundles = 0;
    g_autofree uint32_t *last_from = g_new0(uint32_t, plane->switch_count);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        weight += weighted->link[link];
        bundles += last_from[plane->links[link].to] != plane->links[link].from + 1U;
        last_from[plane->links[link].to] = plane->links[link].from + 1U;
    }
    for (uint32_t link = 0; link < plane->link_count; link++)
        round->conductance[link] = weighted->link[link] * bundles / weight;
}

double ibf_bisection_bound(const IbfWeightedPlane *weighted, double enough, unsigned threads,
                           IbfMonitor *monitor)
{
    const IbfPlane *plane = weighted->plane;
    g_autofree double *conductance = g_new0(double, plane->link_count + 1);
    const uint64_t steps = (uint64_t)plane->leaf_count * plane->link_count + 1;
    Round round = {.plane = plane,
                   .conductance = conductance,
                   .threads = ibf_thread_count(threads, steps),
                   .monitor = monitor};
    start_conductances(&round, weighted);
    const uint64_t rounds = plane->leaf_count < 2 ? 1 : CLAMP(TUNING_STEPS / steps, 1, MOST_ROUNDS);
    double best = 0;
    for (uint64_t i = 0; i < rounds && best <= enough; i++) {
        g_autofree Tally *tallies = round.tallies = g_new0(Tally, plane->link_count + 1);
        for_each_leaf(&round, tally_target);
        for_each_leaf(&round, tally_source);
        if (round.out_of_range)
            break;
        /* The margin is far above the rounding errors of the doubles. */
        best = fmax(best, lightest_cover(&round, weighted) * (1 - 1e-9));
        tune(&round, weighted);
    }
    return best;
}
