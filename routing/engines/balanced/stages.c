#include "routing/engines/balanced/stages.h"

#include "routing/engines/balanced/ladders.h"
#include "routing/engines/balanced/shapes.h"
#include "routing/engines/balanced/sweep.h"

enum {
    /* In steps of one sweep; see ibf_sweep_work(). */
    TINY_SWEEP = 200000,
    SMALL_SWEEP = 2000000,
    MEDIUM_SWEEP = 10000000,
    LARGEST_SWEEP = 80000000, /* unless the fewest trees take more */

    MOST_STARTS = 8,
    TINY_ATTEMPTS = 5, /* at each further lane */
    STEEPEST = 8,
    MOST_POLISHES = 24,
};

IbfSizeClass ibf_size_of(const IbfSite *site)
{
    const uint64_t rough = ibf_sweep_work(site, site->most_lids);
    if (ibf_sweep_work(site, UINT32_MAX) <= TINY_SWEEP)
        return IBF_SIZE_TINY;
    return rough <= SMALL_SWEEP    ? IBF_SIZE_SMALL
           : rough <= MEDIUM_SWEEP ? IBF_SIZE_MEDIUM
                                   : IBF_SIZE_LARGE;
}

/* Sweeps until little is gained. */
static void spread(IbfForest *forest, unsigned steepness, unsigned most_sweeps)
{
    const double little = 0.002 * (1U << steepness);
    while (most_sweeps-- && ibf_sweep(forest, (IbfSweep){steepness, 0, true}) > little)
        continue;
}

void ibf_polish(IbfForest *forest, double bound, unsigned steepness, double reach)
{
    const bool cheap = reach >= 1 || ibf_size_of(forest->site) == IBF_SIZE_TINY;
    double worst = ibf_forest_worst_strain(forest);
    bool stalled = false;
    for (unsigned i = 0; i < MOST_POLISHES && worst > bound && steepness <= STEEPEST; i++) {
        const double hot = MAX(bound, worst * (1 - reach)), before = worst;
        const double gain = ibf_sweep(forest, (IbfSweep){steepness, hot, stalled});
        worst = ibf_forest_worst_strain(forest);
        const double little = !cheap ? 0.003 * (1U << steepness) : steepness < STEEPEST ? 0.001 : 0;
        if (worst > before * 0.995 && gain <= little) {
            steepness += 2;
            stalled = true;
            reach = MIN(reach, 4.0 / (1U << steepness));
        }
    }
}

static IbfForest *tried_out(IbfForest *start)
{
    if (start) {
        spread(start, 1, 1);
        spread(start, 2, 1);
    }
    return start;
}

static IbfForest *roughed_out(IbfForest *forest, const IbfSite *site)
{
    spread(forest, 2, ibf_size_of(site) == IBF_SIZE_LARGE ? 1 : 2);
    spread(forest, 3, 2);
    return forest;
}

/* Takes over the rival, which may be NULL. Is true if that is likely to end better, and so stays.
 */
static bool displaces(IbfForest **best, IbfForest *rival)
{
    const bool wins =
        rival && (!*best || ibf_forest_peak_cost(rival) < ibf_forest_peak_cost(*best));
    ibf_forest_free(wins ? *best : rival);
    *best = wins ? rival : *best;
    return wins;
}

IbfForest *ibf_rough_forest_new(const IbfSite *site, const uint16_t *tree_ladder, uint16_t **ladder)
{
    /* With more lanes to come, a large fabric gains little from a choice of starts. */
    const bool hurried = ibf_size_of(site) == IBF_SIZE_LARGE && site->task->options->lanes > 1;
    const uint64_t affordable = SMALL_SWEEP / ibf_sweep_work(site, site->most_lids);
    const uint32_t starts =
        hurried && !tree_ladder ? 1 : (uint32_t)CLAMP(affordable, 2, MOST_STARTS);
    IbfForest *best = NULL;
    for (uint32_t i = 0; i < starts; i++) {
        g_autofree uint16_t *tried =
            i == 1 && tree_ladder
                ? g_memdup2(tree_ladder, site->plane->switch_count * sizeof *tree_ladder)
                : ibf_close_ladder_new(site, i + 1);
        if (displaces(&best, tried_out(ibf_ladder_forest_new(site, tried)))) {
            g_free(*ladder);
            *ladder = g_steal_pointer(&tried);
        }
    }
    displaces(&best, tried_out(ibf_grid_forest_new(site, *ladder, false)));
    return hurried ? best : roughed_out(best, site);
}

/* A tiny fabric can afford to try nearly each count of lanes. */
static unsigned next_lane_count(const IbfSite *site, unsigned count)
{
    const unsigned next = ibf_size_of(site) == IBF_SIZE_TINY ? count + (count + 3) / 4 : 2 * count;
    return MIN(next, site->task->options->lanes);
}

/* Lanes come in pairs: a ladder, and the same upside down, which allows each turn that the first
 * bars. Later attempts take new ladders alone. Lanes only add to the paths that are allowed. */
static IbfForest *with_lanes(const IbfForest *rough, unsigned count, unsigned attempt,
                             uint16_t **ladder)
{
    const IbfSite *site = rough->site;
    IbfForest *wider = ibf_forest_split(rough, site->most_lids);
    for (unsigned lane = rough->lanes.count; lane < count; lane++) {
        const bool upside_down = lane % 2 && attempt == 0;
        if (!upside_down) {
            g_free(*ladder);
            *ladder = ibf_close_ladder_new(site, 2 * (IBF_MAX_LANES * (attempt + 1) + lane) + 1);
        }
        ibf_forest_add_lane(wider, ibf_ladder_ranks_new(site->plane, *ladder, upside_down));
    }
    return wider;
}

IbfForest *ibf_rough_forest_widen(const IbfForest *rough, uint16_t **ladder)
{
    const IbfSite *site = rough->site;
    const unsigned count = next_lane_count(site, rough->lanes.count);
    IbfForest *shaped = NULL;
    if (count == 2 && site->most_lids > 1)
        shaped = tried_out(ibf_grid_forest_new(site, *ladder, true));
    if (count == 2)
        displaces(&shaped, tried_out(ibf_dragonfly_forest_new(site)));
    IbfForest *best = tried_out(with_lanes(rough, count, 0, ladder));
    for (unsigned attempt = 1; attempt < TINY_ATTEMPTS && ibf_size_of(site) == IBF_SIZE_TINY;
         attempt++) {
        g_autofree uint16_t *tried = NULL;
        if (displaces(&best, tried_out(with_lanes(rough, count, attempt, &tried)))) {
            g_free(*ladder);
            *ladder = g_steal_pointer(&tried);
        }
    }
    displaces(&shaped, best);
    return roughed_out(shaped, site);
}

IbfForest *ibf_finished_forest_new(const IbfForest *rough, double bound)
{
    const IbfSite *site = rough->site;
    uint32_t trees = site->most_lids;
    while (trees < site->plane->host_column_count &&
           ibf_sweep_work(site, 2 * trees) <= LARGEST_SWEEP)
        trees *= 2;
    IbfForest *forest = ibf_forest_split(rough, trees);
    if (site->most_lids > 1)
        spread(forest, 2, 1);
    spread(forest, 4, 4);
    if (ibf_forest_worst_strain(forest) > ibf_forest_worst_strain(rough)) {
        ibf_forest_free(forest);
        forest = ibf_forest_split(rough, trees);
    }
    ibf_polish(forest, bound, 6, 0.06);
    return forest;
}
