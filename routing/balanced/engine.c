/* The balanced engine: which starts it tries, on how many lanes, and for how long. Effort is
 * counted in sweeps and in the size of the fabric, never in time. */
#include <math.h>

#include "ibsim/base/monitor.h"
#include "routing/balanced/ladders.h"
#include "routing/balanced/rivals.h"
#include "routing/balanced/shapes.h"
#include "routing/balanced/sweep.h"
#include "routing/ftree/ftree.h"
#include "routing/layers.h"

/* Steps of one sweep; see ibf_sweep_work(). */
enum {
    TINY_SWEEP = 200000,
    SMALL_SWEEP = 10000000,
    LARGEST_SWEEP = 40000000, /* unless the fewest trees take more */
    MOST_STARTS = 8,
    STEEPEST = 8,
    MOST_POLISHES = 24,
};

/* A routing must lower the worst strain by so much to be worth more lanes. D-mod-K gives other
 * traffic more bandwidth than searched routes do, so it takes more to give that up. */
static const double LANE_WORTH = 1.01, TREE_WORTH = 1.03;
/* A rough forest that is so much worse than the next is not worth finishing. */
static const double OUTCLASSED = 1.08;

typedef struct {
    IbfForest *forest; /* NULL until there is one */
    double strain;     /* its worst */
    bool hosts_only;   /* paths to and from switches may loop */
} Entry;

typedef struct {
    IbfSite site;
    double bound;  /* on the worst strain */
    uint32_t fine; /* the most trees that a switch gets in a search */
    Entry best;
    double worth; /* by which another must beat it */

    /* Rivals that are loop-free only between hosts. They win only where the best stays worse than
     * the engine's own tables. */
    Entry one_lane;
    double promise; /* the strain of those tables, before they were polished */
    Entry layered;  /* sssp's, if it loops on one lane */
} Contest;

static void contest_clear(Contest *contest)
{
    ibf_forest_free(contest->best.forest);
    ibf_forest_free(contest->one_lane.forest);
    ibf_forest_free(contest->layered.forest);
    ibf_site_clear(&contest->site);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

static bool is_settled(const Contest *contest)
{
    return ibf_site_is_stopped(&contest->site) ||
           contest->best.strain <= contest->bound * contest->worth;
}

/* Takes over the forest, and keeps it if its strain is less than `limit`. */
static bool keep_below(Entry *entry, IbfForest *forest, double limit)
{
    const double strain = ibf_forest_worst_strain(forest);
    const bool wins = strain < limit;
    ibf_forest_free(wins ? entry->forest : forest);
    if (wins)
        *entry = (Entry){forest, strain, false};
    return wins;
}

/* Any gain counts if it takes the place of a rival that is loop-free only between hosts. */
static bool enter(Contest *contest, IbfForest *forest)
{
    const double rival = MIN(contest->promise, contest->layered.strain);
    const bool rescues = contest->best.strain > rival && ibf_forest_worst_strain(forest) <= rival;
    if (!keep_below(&contest->best, forest, contest->best.strain / (rescues ? 1 : contest->worth)))
        return false;
    contest->worth = LANE_WORTH;
    return true;
}

/* Sweeps until little is gained. */
static void spread(IbfForest *forest, unsigned steepness, unsigned most_sweeps)
{
    const double little = 0.002 * (1U << steepness);
    while (most_sweeps-- && ibf_sweep(forest, (IbfSweep){steepness, 0}) > little)
        continue;
}

/* Lowers the peaks and leaves all else alone: first those within `reach` of the worst, then ever
 * more narrowly. */
static void polish(const Contest *contest, IbfForest *forest, unsigned steepness, double reach)
{
    const bool cheap = ibf_sweep_work(&contest->site, UINT32_MAX) <= TINY_SWEEP;
    double worst = ibf_forest_worst_strain(forest);
    for (unsigned i = 0; i < MOST_POLISHES && worst > contest->bound && steepness <= STEEPEST;
         i++) {
        const double hot = MAX(contest->bound, worst * (1 - reach)), before = worst;
        const double gain = ibf_sweep(forest, (IbfSweep){steepness, hot});
        worst = ibf_forest_worst_strain(forest);
        if (cheap ? gain <= 0 : worst > before * 0.995 && gain < 0.003 * (1U << steepness)) {
            steepness += 2;
            reach = MIN(reach, 4.0 / (1U << steepness));
        }
    }
}

/* A rough forest has a tree for all the hosts of a switch, which settles the broad flow quickly. */
static void rough_out(IbfForest *rough)
{
    spread(rough, 2, 2);
    spread(rough, 3, 2);
}

static bool enter_finished(Contest *contest, const IbfForest *rough)
{
    IbfForest *forest = ibf_forest_split(rough, contest->fine);
    if (contest->site.most_lids > 1)
        spread(forest, 2, 1);
    spread(forest, 4, 4);
    if (ibf_forest_worst_strain(forest) > ibf_forest_worst_strain(rough)) {
        ibf_forest_free(forest);
        forest = ibf_forest_split(rough, contest->fine);
    }
    polish(contest, forest, 6, 0.06);
    return enter(contest, forest);
}

/* Takes over both, either of which may be NULL, and returns the one that is likely to end better.
 */
static IbfForest *more_promising(IbfForest *first, IbfForest *second)
{
    const bool swap =
        !first || (second && ibf_forest_peak_cost(second) < ibf_forest_peak_cost(first));
    ibf_forest_free(swap ? first : second);
    return swap ? second : first;
}

static IbfForest *tried_out(IbfForest *start)
{
    if (start) {
        spread(start, 1, 1);
        spread(start, 2, 1);
    }
    return start;
}

/* The best of a few starts on one lane, roughed out. Sets `chosen` to the best ladder. */
static IbfForest *best_start(const IbfSite *site, const uint16_t *tree_ladder, uint16_t **chosen)
{
    const uint64_t work = ibf_sweep_work(site, site->most_lids);
    const uint32_t starts = (uint32_t)CLAMP(SMALL_SWEEP / 5 / work, 2, MOST_STARTS);
    IbfForest *best = NULL;
    for (uint32_t variant = 0; variant < starts; variant++) {
        g_autofree uint16_t *ladder =
            variant == 0 && tree_ladder
                ? g_memdup2(tree_ladder, site->plane->switch_count * sizeof *tree_ladder)
                : ibf_close_ladder_new(site, variant);
        IbfForest *start = tried_out(ibf_ladder_forest_new(site, ladder, site->most_lids));
        best = more_promising(best, start);
        if (best == start) {
            g_free(*chosen);
            *chosen = g_steal_pointer(&ladder);
        }
    }
    best = more_promising(best, tried_out(ibf_grid_forest_new(site, *chosen, site->most_lids)));
    rough_out(best);
    return best;
}

/* A small fabric can afford to try each count of lanes. */
static unsigned next_lane_count(const IbfSite *site, unsigned count)
{
    const uint64_t work = ibf_sweep_work(site, site->most_lids);
    const unsigned next = work <= TINY_SWEEP                  ? count + (count + 3) / 4
                          : work <= SMALL_SWEEP || count == 1 ? 2 * count
                                                              : 4 * count;
    return MIN(next, site->task->options->lanes);
}

/* Lanes come in pairs: a ladder, and the same upside down, which allows each turn that the first
 * bars. They only add to the paths that are allowed. ladder is the last lane's. */
static IbfForest *with_more_lanes(const IbfForest *rough, uint16_t **ladder)
{
    const IbfSite *site = rough->site;
    IbfForest *forest = ibf_forest_split(rough, site->most_lids);
    for (unsigned lane = rough->lanes.count; lane < next_lane_count(site, rough->lanes.count);
         lane++) {
        if (lane % 2 == 0) {
            g_free(*ladder);
            *ladder = ibf_close_ladder_new(site, MOST_STARTS + lane + 1);
        }
        ibf_forest_add_lane(forest, ibf_ladder_ranks_new(site->plane, *ladder, lane % 2));
    }
    if (forest->lanes.count == 2)
        forest = more_promising(tried_out(forest),
                                tried_out(ibf_dragonfly_forest_new(site, site->most_lids)));
    else
        spread(forest, 1, 2);
    rough_out(forest);
    return forest;
}

static void meet_rival(Contest *contest, const IbfEngine *engine, double limit)
{
    IbfRivalKind kind;
    IbfForest *forest = ibf_rival_new(&contest->site, engine, limit, &kind);
    if (!forest)
        return;
    if (kind == IBF_RIVAL_LOOPING) {
        /* dfsssp is sssp with lanes. */
        const bool may_layer = engine == &ibf_engine_sssp && contest->site.task->options->lanes > 1;
        keep_below(&contest->layered, forest, may_layer ? INFINITY : 0);
        return;
    }
    if (kind == IBF_RIVAL_HOSTS)
        contest->promise = ibf_forest_worst_strain(forest);
    polish(contest, forest, 4, 0.2);
    Entry *entry = kind == IBF_RIVAL_SOUND ? &contest->best : &contest->one_lane;
    keep_below(entry, forest, entry->strain);
}

/* `reached` is a strain that the search will not end above. */
static void meet_rivals(Contest *contest, double reached)
{
    static const IbfEngine *const rivals[] = {&ibf_engine_dor, &ibf_engine_minhop, &ibf_engine_updn,
                                              &ibf_engine_dnup, &ibf_engine_sssp};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
        const double limit = MIN(MIN(reached, contest->best.strain), contest->promise);
        if (limit > contest->bound)
            meet_rival(contest, rivals[i], limit);
    }
}

static void keep_promise(Contest *contest)
{
    if (contest->best.strain > contest->promise) {
        keep_below(&contest->best, g_steal_pointer(&contest->one_lane.forest), INFINITY);
        contest->best.hosts_only = true;
    }
    contest->promise = INFINITY;
}

static void search(Contest *contest, const uint16_t *tree_ladder)
{
    const IbfSite *site = &contest->site;
    contest->fine = site->most_lids;
    while (contest->fine < site->plane->host_column_count &&
           ibf_sweep_work(site, 2 * contest->fine) <= LARGEST_SWEEP)
        contest->fine *= 2;
    g_autofree uint16_t *ladder = NULL;
    IbfForest *rough = best_start(site, tree_ladder, &ladder);
    const double reached = ibf_forest_worst_strain(rough);
    if (!contest->bound)
        contest->bound = ibf_site_least_strain(site, reached);
    const bool must_finish =
        ibf_sweep_work(site, contest->fine) <= TINY_SWEEP || reached <= contest->bound * OUTCLASSED;
    if (must_finish)
        enter_finished(contest, rough);
    meet_rivals(contest, contest->best.forest ? INFINITY : reached);
    if (!must_finish && contest->one_lane.forest)
        enter_finished(contest, rough);
    bool finished = must_finish || contest->one_lane.forest;
    keep_promise(contest);

    for (unsigned failures = 0; rough && failures < 2 && !is_settled(contest);) {
        IbfForest *next = rough->lanes.count < site->task->options->lanes
                              ? with_more_lanes(rough, &ladder)
                              : NULL;
        const double strain = ibf_forest_worst_strain(rough);
        if (!finished && (!next || strain <= ibf_forest_worst_strain(next) * OUTCLASSED ||
                          ibf_sweep_work(site, contest->fine) <= TINY_SWEEP))
            failures = enter_finished(contest, rough) ? 0 : failures + 1;
        finished = false;
        ibf_forest_free(rough);
        rough = next;
    }
    ibf_forest_free(rough);
}

static bool write_winner(const Contest *contest, GError **error)
{
    const IbfRouteTask *task = contest->site.task;
    if (!ibf_monitor_check(task->options->monitor, error))
        return false;
    const bool layered = contest->layered.strain < contest->best.strain &&
                         ibf_forest_write(contest->layered.forest, NULL) &&
                         ibf_assign_layers(task, NULL);
    if (!layered) {
        ibf_tables_drop_levels(task->tables);
        if (!ibf_forest_write(contest->best.forest, error))
            return false;
    }
    if ((layered || contest->best.hosts_only) &&
        !ibf_findings_find(task->routing->findings, "host-paths-only"))
        ibf_findings_add(task->routing->findings, IBF_SEVERITY_NOTE, "host-paths-only",
                         "the paths between hosts are free of credit loops, but those to and from "
                         "switches may not be");
    return true;
}

static bool route_balanced(const IbfRouteTask *task, GError **error)
{
    const IbfPlane *plane = task->plane;
    g_auto(IbfLevels) levels;
    ibf_levels_init(&levels, plane, task->options->roots, task->options->root_count);
    const Entry none = {NULL, INFINITY, false};
    g_auto(Contest) contest = {
        .best = none, .worth = TREE_WORTH, .promise = INFINITY, .one_lane = none, .layered = none};
    ibf_site_init(&contest.site, task);
    g_autofree uint16_t *ladder = NULL;
    if (levels.is_tree || plane->leaf_count < 2) {
        ladder = ibf_ftree_ladder_new(plane, &levels);
        ibf_ftree_fill(task, &levels, ladder);
        if (plane->leaf_count < 2 || ibf_site_is_stopped(&contest.site))
            return true;
        const double strain = ibf_site_worst_strain(&contest.site, task->tables);
        contest.bound = ibf_site_least_strain(&contest.site, strain);
        if (strain <= contest.bound)
            return true;
        IbfForest *forest = ibf_forest_from_tables(&contest.site, task->tables);
        ibf_forest_add_lane(forest, ibf_ladder_ranks_new(plane, ladder, false));
        polish(&contest, forest, 4, 1);
        keep_below(&contest.best, forest, INFINITY);
    } else {
        contest.bound = ibf_site_least_strain(&contest.site, 0);
    }
    if (!contest.best.forest || !is_settled(&contest)) {
        search(&contest, ladder);
    } else {
        meet_rivals(&contest, INFINITY);
        keep_promise(&contest);
    }
    return write_winner(&contest, error);
}

const IbfEngine ibf_engine_balanced = {
    .name = "balanced",
    .summary = "the lowest link load that it finds without a credit loop, on any fabric",
    .route = route_balanced,
};
