/* Two proofs, of one form. Some traffic is spread over the links in a way that does not depend on
 * the halves. Whatever they are, a known amount of it must cross the cut, so the loads of the cut's
 * links add up to at least that. The lightest links that do so are the bound.
 *
 * By pairs: each host sends a unit to each other. From half A to half B, |A| x |B| units cross,
 * each link in one direction. This is exact for a torus.
 *
 * By roots: each host sends one unit, split evenly over the roots of a tree. If a share s of the
 * roots lies with B, then s x |A| + (1 - s) x |B| units cross in the two directions together, which
 * is at least the smaller half. This is exact for a fat tree.
 *
 * Traffic is spread over shortest paths, each getting a part in proportion to the product of its
 * links' conductances. Any conductances give a valid proof; they are tuned to even out the load. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/bisection.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/shape/tiers.h"

enum {
    MOST_ROUNDS = 24,
    TUNING_STEPS = 1 << 25,
};

/* Sums are kept in fixed point and rounded up, so that they err on the safe side and do not depend
 * on the order in which threads add to them. */
static const double fixed_unit = 0x1p30;

typedef struct {
    const IbfWeightedPlane *weighted;
    const uint16_t *targets; /* the leaves, or the roots */
    uint32_t target_count;
    bool by_roots;
    unsigned threads;
    IbfMonitor *monitor;
    double *conductance; /* by link */
    uint64_t *load;      /* likewise */
} Proof;

/* The shortest paths from one switch, as the links that lead away from it, nearest first. */
typedef struct {
    uint32_t *links;
    uint32_t link_count;
    uint16_t *queue, *distance;
    double *paths, *amount; /* by switch */
    uint64_t *load;         /* by link, over all the targets of one thread */
} PathDag;

static PathDag dag_new(const IbfPlane *plane)
{
    return (PathDag){.links = g_new0(uint32_t, plane->link_count),
                     .queue = g_new(uint16_t, plane->switch_count),
                     .distance = g_new(uint16_t, plane->switch_count),
                     .paths = g_new(double, plane->switch_count),
                     .amount = g_new(double, plane->switch_count),
                     .load = g_new0(uint64_t, plane->link_count)};
}

static void dag_clear(PathDag *dag)
{
    g_free(dag->links);
    g_free(dag->queue);
    g_free(dag->distance);
    g_free(dag->paths);
    g_free(dag->amount);
    g_free(dag->load);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathDag, dag_clear)

static void find_shortest_paths(PathDag *dag, const IbfPlane *plane, uint16_t root)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        dag->distance[sw] = UINT16_MAX;
        dag->paths[sw] = 0;
    }
    dag->distance[root] = 0;
    dag->queue[0] = root;
    uint32_t count = 0;
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        const IbfSwitch *self = &plane->switches[dag->queue[head]];
        const uint16_t further = dag->distance[dag->queue[head]] + 1;
        const uint32_t end = self->first_link + self->link_count;
        for (uint32_t link = self->first_link; link < end; link++) {
            const uint16_t to = plane->links[link].to;
            if (dag->distance[to] == UINT16_MAX) {
                dag->distance[to] = further;
                dag->queue[tail++] = to;
            }
            dag->links[count] = link;
            count += dag->distance[to] == further;
        }
    }
    dag->link_count = count;
}

/* Adds the traffic of all hosts to the target. Is false if the number of paths is out of range. */
static bool load_target(const Proof *proof, PathDag *dag, uint16_t target)
{
    const IbfPlane *plane = proof->weighted->plane;
    find_shortest_paths(dag, plane, target);
    dag->paths[target] = 1;
    for (uint32_t i = 0; i < dag->link_count; i++) {
        const IbfLink *out = &plane->links[dag->links[i]];
        dag->paths[out->to] += dag->paths[out->from] * proof->conductance[dag->links[i]];
    }
    const double units =
        proof->by_roots ? 1.0 / proof->target_count : plane->switches[target].host_count;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        if (!isnormal(dag->paths[sw]))
            return false;
        dag->amount[sw] = plane->switches[sw].host_count * units;
    }
    for (uint32_t i = dag->link_count; i-- > 0;) {
        const uint32_t link = dag->links[i];
        const IbfLink *out = &plane->links[link];
        const double part = dag->paths[out->from] * proof->conductance[link] / dag->paths[out->to];
        const double flow = dag->amount[out->to] * part;
        dag->amount[out->from] += flow;
        dag->load[out->back] += (uint64_t)(int64_t)(flow * fixed_unit) + 1;
    }
    return true;
}

static uint64_t steps_of(const Proof *proof)
{
    return (uint64_t)proof->target_count * proof->weighted->plane->link_count + 1;
}

/* Is false if the loads are incomplete, and so prove nothing. */
static bool load_links(const Proof *proof)
{
    const IbfPlane *plane = proof->weighted->plane;
    bool complete = true;
    memset(proof->load, 0, plane->link_count * sizeof *proof->load);
    IBF_PARALLEL (ibf_thread_count(proof->threads, steps_of(proof)), reduction(&& : complete)) {
        g_auto(PathDag) dag = dag_new(plane);
#pragma omp for schedule(dynamic, 8)
        for (uint32_t i = 0; i < proof->target_count; i++)
            complete = complete &&
                       ibf_monitor_step(proof->monitor, "bisection", i, proof->target_count) &&
                       load_target(proof, &dag, proof->targets[i]);
#pragma omp critical(ibf_bisection_loads)
        for (uint32_t link = 0; link < plane->link_count; link++)
            proof->load[link] += dag.load[link];
    }
    return complete;
}

/* The most of the crossing traffic that a link in the cut can carry. */
static double load_of(const Proof *proof, uint32_t link)
{
    const uint64_t there = proof->load[link];
    const uint64_t back = proof->load[proof->weighted->plane->links[link].back];
    return (double)(proof->by_roots ? there + back : MAX(there, back)) / fixed_unit;
}

typedef struct {
    double weight, density; /* its load is their product */
} Item;

static int by_falling_density(const void *a, const void *b)
{
    const Item *one = a, *other = b;
    return (one->density < other->density) - (one->density > other->density);
}

static double lightest_cover(const Proof *proof)
{
    const IbfWeightedPlane *weighted = proof->weighted;
    const IbfPlane *plane = weighted->plane;
    const double larger_half = ceil(plane->host_count / 2.0);
    const double host_load = proof->by_roots ? 1 : larger_half;
    g_autofree Item *items = g_new(Item, plane->link_count / 2 + plane->host_count);
    size_t count = 0;
    for (uint32_t link = 0; link < plane->link_count; link++)
        if (link < plane->links[link].back)
            items[count++] =
                (Item){weighted->link[link], load_of(proof, link) / weighted->link[link]};
    for (uint32_t host = 0; host < plane->host_count; host++)
        items[count++] = (Item){weighted->host[host], host_load / weighted->host[host]};
    qsort(items, count, sizeof *items, by_falling_density);

    double crossing = host_load * (plane->host_count - larger_half), weight = 0;
    for (const Item *item = items; item < items + count; item++) {
        if (item->weight * item->density >= crossing)
            return weight + crossing / item->density;
        crossing -= item->weight * item->density;
        weight += item->weight;
    }
    return weight;
}

/* Makes a link that carries more than its part less attractive. */
static void tune(const Proof *proof)
{
    const IbfWeightedPlane *weighted = proof->weighted;
    double load = 0, weight = 0;
    for (uint32_t link = 0; link < weighted->plane->link_count; link++) {
        load += load_of(proof, link);
        weight += weighted->link[link];
    }
    for (uint32_t link = 0; link < weighted->plane->link_count; link++) {
        const double excess = load_of(proof, link) / weighted->link[link] / (load / weight);
        proof->conductance[link] /= sqrt(CLAMP(excess, 0.25, 4));
    }
}

/* In proportion to the weights, and about 1 for the cables between two neighbours together, so
 * that the products along a long path stay in range. */
static void start_conductances(const Proof *proof)
{
    const IbfWeightedPlane *weighted = proof->weighted;
    const IbfPlane *plane = weighted->plane;
    double weight = 0, bundles = 0;
    g_autofree uint32_t *last_from = g_new0(uint32_t, plane->switch_count);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        weight += weighted->link[link];
        bundles += last_from[plane->links[link].to] != plane->links[link].from + 1U;
        last_from[plane->links[link].to] = plane->links[link].from + 1U;
    }
    for (uint32_t link = 0; link < plane->link_count; link++)
        proof->conductance[link] = weighted->link[link] * bundles / weight;
}

static double prove(const Proof *proof, double enough)
{
    start_conductances(proof);
    const uint64_t rounds = CLAMP(TUNING_STEPS / steps_of(proof), 1, MOST_ROUNDS);
    double best = 0;
    for (uint64_t i = 0; i < rounds && best <= enough && load_links(proof); i++) {
        /* The margin is far above the rounding errors of the doubles. */
        best = fmax(best, lightest_cover(proof) * (1 - 1e-9));
        tune(proof);
    }
    return best;
}

double ibf_bisection_bound(const IbfWeightedPlane *weighted, double enough, unsigned threads,
                           IbfMonitor *monitor)
{
    const IbfPlane *plane = weighted->plane;
    g_autofree double *conductance = g_new0(double, plane->link_count + 1);
    g_autofree uint64_t *load = g_new0(uint64_t, plane->link_count + 1);
    const Proof by_pairs = {weighted, plane->leaves, plane->leaf_count, false,
                            threads,  monitor,       conductance,       load};
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, NULL, 0);
    Proof by_roots = by_pairs;
    by_roots.by_roots = true;
    /* Any switches will do as roots, and a lone leaf is the best. */
    if (plane->leaf_count > 1) {
        by_roots.targets = tiers.roots;
        by_roots.target_count = tiers.root_count;
    }
    const double bound = by_roots.target_count ? prove(&by_roots, enough) : 0;
    return bound > enough ? bound : fmax(bound, prove(&by_pairs, enough));
}
