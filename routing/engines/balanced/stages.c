#include "routing/engines/balanced/stages.h"

#include "routing/engines/balanced/orders.h"
#include "routing/engines/balanced/pass.h"
#include "routing/engines/balanced/shapes.h"

IbfSizeClass ibf_size_of(const IbfBalanceInput *input)
{
    const uint64_t coarse = ibf_pass_work(input, input->most_lids);
    if (ibf_pass_work(input, UINT32_MAX) <= ibf_tuning.tiny_work)
        return IBF_SIZE_TINY;
    return coarse <= ibf_tuning.small_work    ? IBF_SIZE_SMALL
           : coarse <= ibf_tuning.medium_work ? IBF_SIZE_MEDIUM
                                              : IBF_SIZE_LARGE;
}

/* Ends early when little is gained. */
static void run_passes(IbfForest *forest, IbfPasses passes)
{
    const double little = ibf_tuning.least_pass_gain * (1U << passes.steepness);
    while (passes.most-- && ibf_run_pass(forest, (IbfPassRule){passes.steepness, 0, true}) > little)
        continue;
}

void ibf_lower_peaks(IbfForest *forest, double bound, IbfPeakRule rule)
{
    const bool cheap = rule.reach >= 1 || ibf_size_of(forest->input) == IBF_SIZE_TINY;
    double worst = ibf_forest_worst_load(forest);
    bool stalled = false;
    for (unsigned i = 0;
         i < ibf_tuning.most_peak_passes && worst > bound && rule.steepness <= ibf_tuning.steepest;
         i++) {
        const double hot = MAX(bound, worst * (1 - rule.reach)), before = worst;
        const double gain = ibf_run_pass(forest, (IbfPassRule){rule.steepness, hot, stalled});
        worst = ibf_forest_worst_load(forest);
        const double cheap_gain =
            rule.steepness < ibf_tuning.steepest ? ibf_tuning.least_cheap_gain : 0;
        const double little =
            cheap ? cheap_gain : ibf_tuning.least_peak_gain * (1U << rule.steepness);
        if (worst > before * ibf_tuning.stalled_load && gain <= little) {
            rule.steepness += 2;
            stalled = true;
            rule.reach = MIN(rule.reach, ibf_tuning.reach_by_power / (1U << rule.steepness));
        }
    }
}

static IbfForest *after_trial(IbfForest *start)
{
    for (size_t i = 0; start && i < G_N_ELEMENTS(ibf_tuning.trial); i++)
        run_passes(start, ibf_tuning.trial[i]);
    return start;
}

static IbfForest *after_coarse_passes(IbfForest *forest, const IbfBalanceInput *input)
{
    run_passes(forest, ibf_size_of(input) == IBF_SIZE_LARGE ? ibf_tuning.large_coarse
                                                            : ibf_tuning.coarse[0]);
    run_passes(forest, ibf_tuning.coarse[1]);
    return forest;
}

/* Takes over `other`, which may be NULL, and keeps the one likely to end better. Is that `other`?
 */
static bool keep_better(IbfForest **best, IbfForest *other)
{
    const bool wins =
        other && (!*best || ibf_forest_peak_cost(other) < ibf_forest_peak_cost(*best));
    ibf_forest_free(wins ? *best : other);
    *best = wins ? other : *best;
    return wins;
}

IbfForest *ibf_coarse_forest_new(const IbfBalanceInput *input, const uint16_t *tree_order,
                                 uint16_t **order)
{
    /* With more lanes to come, a large fabric gains little from a choice of starts. */
    const bool hurried = ibf_size_of(input) == IBF_SIZE_LARGE && input->task->options->lanes > 1;
    const uint64_t affordable = ibf_tuning.small_work / ibf_pass_work(input, input->most_lids);
    const uint32_t starts =
        hurried && !tree_order ? 1 : (uint32_t)CLAMP(affordable, 2, ibf_tuning.most_starts);
    IbfForest *best = NULL;
    for (uint32_t i = 0; i < starts; i++) {
        g_autofree uint16_t *tried =
            i == 1 && tree_order
                ? g_memdup2(tree_order, input->plane->switch_count * sizeof *tree_order)
                : ibf_max_adjacency_order_new(input, i + 1);
        if (keep_better(&best, after_trial(ibf_up_down_forest_new(input, tried)))) {
            g_free(*order);
            *order = g_steal_pointer(&tried);
        }
    }
    keep_better(&best, after_trial(ibf_grid_forest_new(input, *order, false)));
    return hurried ? best : after_coarse_passes(best, input);
}

/* A tiny fabric can afford to try nearly each count of lanes. */
static unsigned next_lane_count(const IbfBalanceInput *input, unsigned count)
{
    const unsigned next = ibf_size_of(input) == IBF_SIZE_TINY ? count + (count + 3) / 4 : 2 * count;
    return MIN(next, input->task->options->lanes);
}

/* Lanes come in pairs: an up/down order, and the same reversed, which allows each turn that the
 * first bars. Later attempts take new orders alone. Lanes only add to the paths that are allowed.
 */
static IbfForest *with_lanes(const IbfForest *coarse, unsigned count, unsigned attempt,
                             uint16_t **order)
{
    const IbfBalanceInput *input = coarse->input;
    IbfForest *wider = ibf_forest_split(coarse, input->most_lids);
    for (unsigned lane = coarse->lanes.count; lane < count; lane++) {
        const bool reversed = lane % 2 && attempt == 0;
        if (!reversed) {
            g_free(*order);
            *order =
                ibf_max_adjacency_order_new(input, 2 * (IBF_MAX_LANES * (attempt + 1) + lane) + 1);
        }
        ibf_forest_add_lane(wider, ibf_up_down_ranks_new(input->plane, *order, reversed));
    }
    return wider;
}

IbfForest *ibf_coarse_forest_widen(const IbfForest *coarse, uint16_t **order)
{
    const IbfBalanceInput *input = coarse->input;
    const unsigned count = next_lane_count(input, coarse->lanes.count);
    IbfForest *shaped = NULL;
    if (count == 2 && input->most_lids > 1)
        shaped = after_trial(ibf_grid_forest_new(input, *order, true));
    if (count == 2)
        keep_better(&shaped, after_trial(ibf_dragonfly_forest_new(input)));
    IbfForest *best = after_trial(with_lanes(coarse, count, 0, order));
    for (unsigned attempt = 1;
         attempt < ibf_tuning.tiny_attempts && ibf_size_of(input) == IBF_SIZE_TINY; attempt++) {
        g_autofree uint16_t *tried = NULL;
        if (keep_better(&best, after_trial(with_lanes(coarse, count, attempt, &tried)))) {
            g_free(*order);
            *order = g_steal_pointer(&tried);
        }
    }
    keep_better(&shaped, best);
    return after_coarse_passes(shaped, input);
}

IbfForest *ibf_refined_forest_new(const IbfForest *coarse, double bound)
{
    const IbfBalanceInput *input = coarse->input;
    uint32_t trees = input->most_lids;
    while (trees < input->plane->host_column_count &&
           ibf_pass_work(input, 2 * trees) <= ibf_tuning.most_work)
        trees *= 2;
    IbfForest *forest = ibf_forest_split(coarse, trees);
    if (input->most_lids > 1)
        run_passes(forest, ibf_tuning.siblings);
    run_passes(forest, ibf_tuning.fine);
    if (ibf_forest_worst_load(forest) > ibf_forest_worst_load(coarse)) {
        ibf_forest_free(forest);
        forest = ibf_forest_split(coarse, trees);
    }
    ibf_lower_peaks(forest, bound, ibf_tuning.fine_peaks);
    return forest;
}
