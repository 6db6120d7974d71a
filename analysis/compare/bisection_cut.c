/* The search puts each switch on a side. Where that leaves the sides unequal, hosts of the larger
 * one cross over at the weight of their own links, so that every result is an exact bisection. */
#include <math.h>
#include <metis.h>
#include <signal.h>
#include <stdlib.h>

#include "analysis/compare/bisection.h"
#include "ibsim/base/order.h"

enum {
    MOST_TRIES = 24,
    FEWEST_TRIES = 3,
    TRIED_LINKS = 1 << 18, /* over all tries, unless the fewest take more */
    WEIGHT_STEPS = 64,     /* METIS takes whole numbers, and sums them in 32 bits */
};

/* The plane as METIS wants it: no parallel links, and none from a switch to itself. */
typedef struct {
    idx_t count;
    idx_t *first, *neighbour, *weight, *hosts;
} Adjacency;

static void adjacency_clear(Adjacency *adjacency)
{
    g_free(adjacency->first);
    g_free(adjacency->neighbour);
    g_free(adjacency->weight);
    g_free(adjacency->hosts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Adjacency, adjacency_clear)

static Adjacency adjacency_of(const IbfWeightedPlane *weighted)
{
    const IbfPlane *plane = weighted->plane;
    const Adjacency adjacency = {(idx_t)plane->switch_count, g_new0(idx_t, plane->switch_count + 1),
                                 g_new(idx_t, plane->link_count), g_new0(idx_t, plane->link_count),
                                 g_new(idx_t, plane->switch_count)};
    double heaviest = 0;
    for (uint32_t link = 0; link < plane->link_count; link++)
        heaviest = MAX(heaviest, weighted->link[link]);
    g_autofree idx_t *place_after = g_new0(idx_t, plane->switch_count);
    idx_t end = 0;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfSwitch *self = &plane->switches[sw];
        for (uint32_t link = self->first_link; link < self->first_link + self->link_count; link++) {
            const uint32_t to = plane->links[link].to;
            if (to == sw)
                continue;
            if (place_after[to] <= adjacency.first[sw]) {
                adjacency.neighbour[end] = (idx_t)to;
                place_after[to] = ++end;
            }
            adjacency.weight[place_after[to] - 1] +=
                (idx_t)ceil(WEIGHT_STEPS * weighted->link[link] / heaviest);
        }
        adjacency.first[sw + 1] = end;
        adjacency.hosts[sw] = self->host_count;
    }
    return adjacency;
}

static bool ask_metis(Adjacency *adjacency, uint32_t seed, idx_t imbalance, idx_t *side)
{
    idx_t options[METIS_NOPTIONS], constraints = 1, parts = 2, cut;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = (idx_t)(seed & INT32_MAX);
    options[METIS_OPTION_UFACTOR] = imbalance;
    int status;
    /* For as long as it runs, METIS takes SIGTERM for an error of its own, and would swallow it. */
    sigset_t term, before;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &term, &before);
    /* METIS draws from one random generator for the whole process. */
#pragma omp critical(ibf_metis)
    status = METIS_PartGraphRecursive(&adjacency->count, &constraints, adjacency->first,
                                      adjacency->neighbour, adjacency->hosts, NULL,
                                      adjacency->weight, &parts, NULL, NULL, options, &cut, side);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == METIS_OK;
}

/* The hosts that must cross over, if so many hang on the switches of side 1. */
static uint32_t surplus(const IbfPlane *plane, uint32_t hosts)
{
    return MAX(hosts, plane->host_count - hosts) - (plane->host_count + 1) / 2;
}

static uint32_t hosts_of_side_one(const IbfPlane *plane, const idx_t *side)
{
    uint32_t hosts = 0;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        hosts += side[sw] ? plane->switches[sw].host_count : 0U;
    return hosts;
}

/* Moves single switches while that pays. METIS does not know that hosts can cross over. */
static void polish(const IbfWeightedPlane *weighted, idx_t *side)
{
    const IbfPlane *plane = weighted->plane;
    double host_weight = 0;
    for (uint32_t host = 0; host < plane->host_count; host++)
        host_weight += weighted->host[host] / plane->host_count;
    uint32_t hosts = hosts_of_side_one(plane, side);
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
            const IbfSwitch *self = &plane->switches[sw];
            const uint32_t then = side[sw] ? hosts - self->host_count : hosts + self->host_count;
            double gain = host_weight * ((double)surplus(plane, hosts) - surplus(plane, then));
            for (uint32_t i = self->first_link; i < self->first_link + self->link_count; i++)
                if (plane->links[i].to != sw)
                    gain += (side[plane->links[i].to] != side[sw] ? 1 : -1) * weighted->link[i];
            if (gain > 1e-6) {
                side[sw] = !side[sw];
                hosts = then;
                moved = true;
            }
        }
    }
}

static double weigh(const IbfWeightedPlane *weighted, const idx_t *side)
{
    const IbfPlane *plane = weighted->plane;
    double cut = 0;
    for (uint32_t link = 0; link < plane->link_count; link++)
        if (side[plane->links[link].from] > side[plane->links[link].to])
            cut += weighted->link[link];
    const uint32_t hosts = hosts_of_side_one(plane, side), crossing = surplus(plane, hosts);
    if (!crossing)
        return cut;
    g_autofree double *larger = g_new0(double, plane->host_count);
    size_t count = 0;
    for (uint32_t host = 0; host < plane->host_count; host++)
        if (side[plane->destinations[host].sw] == (2 * hosts > plane->host_count))
            larger[count++] = weighted->host[host];
    qsort(larger, count, sizeof *larger, ibf_order_double);
    for (uint32_t i = 0; i < crossing; i++)
        cut += larger[i];
    return cut;
}

static double polish_and_weigh(const IbfWeightedPlane *weighted, idx_t *side)
{
    polish(weighted, side);
    return weigh(weighted, side);
}

double ibf_bisection_cut(const IbfWeightedPlane *weighted, uint32_t seed)
{
    const IbfPlane *plane = weighted->plane;
    g_autofree idx_t *side = g_new0(idx_t, plane->switch_count);
    double best = weigh(weighted, side);
    if (plane->leaf_count < 2)
        return best;

    /* People and generators list neighbours together, so the first half is worth a try. */
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        side[sw] = plane->switches[sw].host_count &&
                   2 * plane->switches[sw].first_host < plane->host_count - 1;
    best = fmin(best, polish_and_weigh(weighted, side));

    static const idx_t imbalances[] = {1, 30, 100}; /* in thousandths */
    g_auto(Adjacency) adjacency = adjacency_of(weighted);
    const uint32_t tries = CLAMP(TRIED_LINKS / plane->link_count, FEWEST_TRIES, MOST_TRIES);
    for (uint32_t i = 0; i < tries; i++)
        if (ask_metis(&adjacency, seed + i + 1, imbalances[i % G_N_ELEMENTS(imbalances)], side))
            best = fmin(best, polish_and_weigh(weighted, side));
    return best;
}
