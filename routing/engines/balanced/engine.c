/* The balanced engine looks for the lowest worst link load that it can get without a credit loop.
 *
 * Loops are ruled out by construction: each lane ranks the links, and carries only paths whose
 * links rise in rank (lanes.h). Within that rule, a local search changes one table entry at a
 * time to even out the load (pass.h). It works on a forest, with a tree for each destination or set
 * of them (forest.h), first coarse and then fine (stages.h).
 *
 * Where a local search ends depends on where it starts, so this file tries several routings, in
 * rising order of lanes, and keeps the best: D-mod-K on a fat tree, up/down routing in several
 * orders (orders.h), starts for known shapes (shapes.h), and the tables of OpenSM's engines
 * (baselines.h). It stops once one comes near the proven lower bound (routing/bound/bound.h), or
 * more lanes stop paying. */
#include <math.h>

#include "routing/deadlock/layers.h"
#include "routing/engines/balanced/baselines.h"
#include "routing/engines/balanced/orders.h"
#include "routing/engines/balanced/stages.h"
#include "routing/engines/dmodk/ftree.h"

typedef struct {
    IbfForest *forest; /* NULL until there is one */
    double worst;
    bool hosts_only; /* paths to and from switches may loop */
} Solution;

typedef struct {
    IbfBalanceInput input;
    double bound; /* on the worst load */
    Solution best;
    double margin; /* the factor by which another must beat it */

    /* Baselines that are loop-free only between hosts. They win only where the best stays worse
     * than the engine's own tables. */
    Solution one_lane;
    double to_match;  /* the worst load of those tables, before their peaks were lowered */
    Solution layered; /* sssp's, if it loops on one lane */
} Selection;

static void selection_clear(Selection *selection)
{
    ibf_forest_free(selection->best.forest);
    ibf_forest_free(selection->one_lane.forest);
    ibf_forest_free(selection->layered.forest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

static bool is_settled(const Selection *selection)
{
    return ibf_input_is_stopped(&selection->input) ||
           selection->best.worst <= selection->bound * selection->margin;
}

/* Takes over the forest, and keeps it if its worst load is less than `limit`. */
static bool keep_below(Solution *solution, IbfForest *forest, double limit)
{
    const double worst = ibf_forest_worst_load(forest);
    const bool wins = worst < limit;
    ibf_forest_free(wins ? solution->forest : forest);
    if (wins)
        *solution = (Solution){forest, worst, false};
    return wins;
}

/* Any gain counts if it takes the place of a baseline that is loop-free only between hosts. None is
 * needed if it keeps the LIDs of a host well further apart. */
static bool offer(Selection *selection, IbfForest *forest)
{
    const Solution best = selection->best;
    const double worst = ibf_forest_worst_load(forest);
    const double baseline = MIN(selection->to_match, selection->layered.worst);
    const bool wins =
        worst * selection->margin < best.worst || (worst <= baseline && best.worst > baseline) ||
        (worst <= best.worst && ibf_forest_sharing(forest) + ibf_tuning.least_sharing_gain <
                                    ibf_forest_sharing(best.forest));
    selection->margin = wins ? ibf_tuning.lane_margin : selection->margin;
    return keep_below(&selection->best, forest, wins ? INFINITY : 0);
}

static bool offer_refined(Selection *selection, const IbfForest *coarse)
{
    return offer(selection, ibf_refined_forest_new(coarse, selection->bound));
}

/* Is it cheap to refine, or likely to end the search? */
static bool is_worth_refining(const Selection *selection, const IbfForest *coarse)
{
    return ibf_size_of(&selection->input) == IBF_SIZE_TINY ||
           ibf_forest_worst_load(coarse) <= selection->bound * ibf_tuning.clear_lead;
}

static void try_baseline(Selection *selection, const IbfEngine *engine, double limit)
{
    IbfBaselineKind kind;
    IbfForest *forest = ibf_baseline_new(&selection->input, engine, limit, &kind);
    if (!forest)
        return;
    if (kind == IBF_BASELINE_LOOPING) {
        /* dfsssp is sssp with lanes. */
        const bool may_layer =
            engine == &ibf_engine_sssp && selection->input.task->options->lanes > 1;
        keep_below(&selection->layered, forest, may_layer ? INFINITY : 0);
        return;
    }
    if (kind == IBF_BASELINE_HOSTS_ONLY)
        selection->to_match = ibf_forest_worst_load(forest);
    ibf_lower_peaks(forest, selection->bound, ibf_tuning.baseline_peaks);
    Solution *solution = kind == IBF_BASELINE_LOOP_FREE ? &selection->best : &selection->one_lane;
    keep_below(solution, forest, solution->worst);
}

/* `reached` is a worst load that the search will not end above. */
static void try_baselines(Selection *selection, double reached)
{
    static const IbfEngine *const baselines[] = {
        &ibf_engine_dor, &ibf_engine_minhop, &ibf_engine_updn, &ibf_engine_dnup, &ibf_engine_sssp};
    for (size_t i = 0; i < G_N_ELEMENTS(baselines); i++) {
        const double limit = MIN(MIN(reached, selection->best.worst), selection->to_match);
        if (limit > selection->bound)
            try_baseline(selection, baselines[i], limit);
    }
}

/* The result must be no worse than a baseline, even one that is loop-free only between hosts. */
static void match_one_lane(Selection *selection)
{
    if (selection->best.worst > selection->to_match) {
        keep_below(&selection->best, g_steal_pointer(&selection->one_lane.forest), INFINITY);
        selection->best.hosts_only = true;
    }
    selection->to_match = INFINITY;
}

/* Baselines that get near the bound at once can save a long search. */
static bool baselines_suffice(Selection *selection)
{
    try_baseline(selection, &ibf_engine_dor, selection->bound * ibf_tuning.near_bound);
    if (!is_settled(selection))
        try_baseline(selection, &ibf_engine_minhop,
                     MIN(selection->bound * ibf_tuning.near_bound, selection->to_match));
    return is_settled(selection) ||
           selection->one_lane.worst <= selection->bound * ibf_tuning.lane_margin;
}

/* Even at the bound, a second lane may let a host's LIDs take different ways. */
static bool may_separate_lids(const IbfBalanceInput *input)
{
    return input->most_lids > 1 && input->task->options->lanes > 1;
}

/* Coarse forests tell little by their worst link alone. */
static bool leads_clearly(const IbfForest *better, const IbfForest *coarse)
{
    return ibf_forest_worst_load(better) * ibf_tuning.clear_lead < ibf_forest_worst_load(coarse) &&
           ibf_forest_peak_cost(better) * ibf_tuning.clear_lead < ibf_forest_peak_cost(coarse);
}

/* Goes from one coarse forest to the next, with more lanes, and refines those that might win. It
 * takes over the first. A tiny fabric gets a second chance after a step that gains nothing. */
static void add_lanes(Selection *selection, IbfForest *first, bool refined, uint16_t **order)
{
    const bool tiny = ibf_size_of(&selection->input) == IBF_SIZE_TINY;
    g_autoptr(IbfForest) coarse = first;
    for (unsigned failures = 0; failures <= tiny;) {
        const bool may_separate =
            may_separate_lids(&selection->input) && coarse->lanes.count + refined <= 2;
        if (is_settled(selection) && !may_separate)
            return;
        const bool last = coarse->lanes.count == selection->input.task->options->lanes;
        if (!refined && (last || is_worth_refining(selection, coarse))) {
            failures = offer_refined(selection, coarse) ? 0 : failures + 1;
            refined = true;
            continue;
        }
        if (last)
            return;
        IbfForest *wider = ibf_coarse_forest_widen(coarse, order);
        if (!refined && !leads_clearly(wider, coarse))
            offer_refined(selection, coarse);
        const bool alike =
            ibf_forest_peak_cost(wider) * ibf_tuning.least_lane_gain >
                ibf_forest_peak_cost(coarse) &&
            ibf_forest_worst_load(wider) * ibf_tuning.clear_lead > ibf_forest_worst_load(coarse);
        failures += alike && !tiny && !may_separate;
        ibf_forest_free(coarse);
        coarse = wider;
        refined = false;
    }
}

static void search(Selection *selection, const uint16_t *tree_order)
{
    const IbfBalanceInput *input = &selection->input;
    g_autofree uint16_t *order = NULL;
    IbfForest *coarse = ibf_coarse_forest_new(input, tree_order, &order);
    const double reached = ibf_forest_worst_load(coarse);
    if (!selection->bound)
        selection->bound = ibf_input_load_bound(input, reached);
    const bool refine_first = is_worth_refining(selection, coarse);
    if (refine_first)
        offer_refined(selection, coarse);
    try_baselines(selection, selection->best.forest ? INFINITY : reached);
    if (!refine_first && selection->one_lane.forest)
        offer_refined(selection, coarse);
    const bool refined = refine_first || selection->one_lane.forest;
    match_one_lane(selection);
    add_lanes(selection, coarse, refined, &order);
}

/* Is true if the tables of D-mod-K need no more work. */
static bool start_from_tree(Selection *selection, const IbfTiers *tiers, const uint16_t *order)
{
    const IbfBalanceInput *input = &selection->input;
    ibf_ftree_fill(input->task, tiers, order);
    if (input->plane->leaf_count < 2 || ibf_input_is_stopped(input))
        return true;
    double worst;
    g_autofree uint64_t *load = ibf_input_load_new(input, &worst);
    selection->bound = ibf_input_load_bound(input, worst);
    if (worst <= selection->bound)
        return true;
    IbfForest *forest = ibf_forest_from_tables(input, input->task->tables, load);
    ibf_forest_add_lane(forest, ibf_up_down_ranks_new(input->plane, order, false));
    ibf_lower_peaks(forest, selection->bound, ibf_tuning.tree_peaks);
    keep_below(&selection->best, forest, INFINITY);
    selection->margin = ibf_tuning.tree_margin;
    return false;
}

/* If sssp's tables are still ahead, it is best to find lanes for all of their paths. */
static void settle_layered(Selection *selection)
{
    Solution *layered = &selection->layered;
    if (layered->worst >= selection->best.worst || !ibf_baseline_find_lanes(layered->forest))
        return;
    ibf_lower_peaks(layered->forest, selection->bound, ibf_tuning.baseline_peaks);
    keep_below(&selection->best, layered->forest, INFINITY);
    *layered = (Solution){NULL, INFINITY, false};
}

static bool write_best(const Selection *selection, GError **error)
{
    const IbfRouteTask *task = selection->input.task;
    if (!ibf_monitor_check(task->options->monitor, error))
        return false;
    const bool layered = selection->layered.worst < selection->best.worst &&
                         ibf_forest_write(selection->layered.forest, NULL) &&
                         ibf_assign_layers(task, NULL);
    if (!layered) {
        ibf_tables_drop_sls(task->tables);
        if (!ibf_forest_write(selection->best.forest, error))
            return false;
    }
    if ((layered || selection->best.hosts_only) &&
        !ibf_findings_find(task->routing->findings, "host-paths-only"))
        ibf_findings_add(task->routing->findings, IBF_SEVERITY_NOTE, "host-paths-only",
                         "the paths between hosts are free of credit loops, but those to and from "
                         "switches may not be");
    return true;
}

static bool route_balanced(const IbfRouteTask *task, GError **error)
{
    const IbfPlane *plane = task->plane;
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, task->options->roots, task->options->root_count);
    g_autoptr(IbfArena) arena = ibf_arena_new();
    const Solution none = {NULL, INFINITY, false};
    g_auto(Selection) selection = {.best = none,
                                   .margin = ibf_tuning.lane_margin,
                                   .one_lane = none,
                                   .to_match = INFINITY,
                                   .layered = none};
    ibf_input_init(&selection.input, task, arena);
    g_autofree uint16_t *order = NULL;
    bool settled = false;
    if (tiers.is_tree || plane->leaf_count < 2) {
        order = ibf_ftree_switch_order_new(plane, &tiers);
        if (start_from_tree(&selection, &tiers, order))
            return true;
        settled = selection.best.worst <= selection.bound * selection.margin;
    } else if (ibf_size_of(&selection.input) >= IBF_SIZE_MEDIUM) {
        selection.bound = ibf_input_load_bound(&selection.input, 0);
        settled = !may_separate_lids(&selection.input) && baselines_suffice(&selection);
    }
    if (settled) {
        try_baselines(&selection, INFINITY);
        match_one_lane(&selection);
    } else {
        search(&selection, order);
    }
    settle_layered(&selection);
    return write_best(&selection, error);
}

const IbfEngine ibf_engine_balanced = {
    .name = "balanced",
    .summary = "the lowest link load that it finds without a credit loop, on any fabric",
    .route = route_balanced,
    .heeds = IBF_HEEDS(roots) | IBF_HEEDS(lanes) | IBF_HEEDS(seed),
    /* Most applications use one fixed SL, so tables that need several lanes can deadlock. */
    .usual_lanes = 1,
    .repairs = true,
    .orders_hosts = true,
};
