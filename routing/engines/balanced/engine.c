/* The balanced engine: a contest among routings, in rising order of lanes. */
#include <math.h>

#include "ibsim/base/monitor.h"
#include "routing/deadlock/layers.h"
#include "routing/engines/balanced/ladders.h"
#include "routing/engines/balanced/rivals.h"
#include "routing/engines/balanced/stages.h"
#include "routing/engines/dmodk/ftree.h"

/* A routing must lower the worst strain by so much to be worth more lanes. D-mod-K gives other
 * traffic more bandwidth than searched routes do, so it takes more to give that up. */
static const double LANE_WORTH = 1.01, TREE_WORTH = 1.03;
/* A rough forest that is so much worse than the next is not worth finishing. */
static const double OUTCLASSED = 1.08;
/* Lanes that lower a rough forest's peak cost by less than this will not be worth having. */
static const double ALIKE = 1.02;
/* By so much a routing of equal strain must lower the sharing among a host's LIDs. */
static const double APART = 0.1;
/* A rival within so much of the bound may well reach it when polished. */
static const double NEAR = 1.3;

typedef struct {
    IbfForest *forest; /* NULL until there is one */
    double strain;     /* its worst */
    bool hosts_only;   /* paths to and from switches may loop */
} Entry;

typedef struct {
    IbfSite site;
    double bound; /* on the worst strain */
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

/* Any gain counts if it takes the place of a rival that is loop-free only between hosts. None is
 * needed if it keeps the LIDs of a host well further apart. */
static bool enter(Contest *contest, IbfForest *forest)
{
    const Entry best = contest->best;
    const double strain = ibf_forest_worst_strain(forest);
    const double rival = MIN(contest->promise, contest->layered.strain);
    const bool wins = strain * contest->worth < best.strain ||
                      (strain <= rival && best.strain > rival) ||
                      (strain <= best.strain &&
                       ibf_forest_sharing(forest) + APART < ibf_forest_sharing(best.forest));
    contest->worth = wins ? LANE_WORTH : contest->worth;
    return keep_below(&contest->best, forest, wins ? INFINITY : 0);
}

static bool enter_finished(Contest *contest, const IbfForest *rough)
{
    return enter(contest, ibf_finished_forest_new(rough, contest->bound));
}

/* Is it cheap to finish, or likely to settle the contest? */
static bool is_worth_finishing(const Contest *contest, const IbfForest *rough)
{
    return ibf_size_of(&contest->site) == IBF_SIZE_TINY ||
           ibf_forest_worst_strain(rough) <= contest->bound * OUTCLASSED;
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
    ibf_polish(forest, contest->bound, 4, 0.2);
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

/* Rivals that get near the bound at once can save a long search. */
static bool rivals_settle_it(Contest *contest)
{
    meet_rival(contest, &ibf_engine_dor, contest->bound * NEAR);
    if (!is_settled(contest))
        meet_rival(contest, &ibf_engine_minhop, MIN(contest->bound * NEAR, contest->promise));
    return is_settled(contest) || contest->one_lane.strain <= contest->bound * LANE_WORTH;
}

/* Even at the bound, a second lane may let a host's LIDs take different ways. */
static bool may_part_lids(const IbfSite *site)
{
    return site->most_lids > 1 && site->task->options->lanes > 1;
}

/* Rough forests tell little by their worst link alone. */
static bool outclasses(const IbfForest *better, const IbfForest *rough)
{
    return ibf_forest_worst_strain(better) * OUTCLASSED < ibf_forest_worst_strain(rough) &&
           ibf_forest_peak_cost(better) * OUTCLASSED < ibf_forest_peak_cost(rough);
}

/* Goes from one rough forest to the next, with more lanes, and finishes those that might win. It
 * takes over the first. A tiny fabric gets a second chance after a step that gains nothing. */
static void add_lanes(Contest *contest, IbfForest *first, bool finished, uint16_t **ladder)
{
    const bool tiny = ibf_size_of(&contest->site) == IBF_SIZE_TINY;
    g_autoptr(IbfForest) rough = first;
    for (unsigned failures = 0; failures <= tiny;) {
        const bool may_part = may_part_lids(&contest->site) && rough->lanes.count + finished <= 2;
        if (is_settled(contest) && !may_part)
            return;
        const bool last = rough->lanes.count == contest->site.task->options->lanes;
        if (!finished && (last || is_worth_finishing(contest, rough))) {
            failures = enter_finished(contest, rough) ? 0 : failures + 1;
            finished = true;
            continue;
        }
        if (last)
            return;
        IbfForest *wider = ibf_rough_forest_widen(rough, ladder);
        if (!finished && !outclasses(wider, rough))
            enter_finished(contest, rough);
        const bool alike =
            ibf_forest_peak_cost(wider) * ALIKE > ibf_forest_peak_cost(rough) &&
            ibf_forest_worst_strain(wider) * OUTCLASSED > ibf_forest_worst_strain(rough);
        failures += alike && !tiny && !may_part;
        ibf_forest_free(rough);
        rough = wider;
        finished = false;
    }
}

static void search(Contest *contest, const uint16_t *tree_ladder)
{
    const IbfSite *site = &contest->site;
    g_autofree uint16_t *ladder = NULL;
    IbfForest *rough = ibf_rough_forest_new(site, tree_ladder, &ladder);
    const double reached = ibf_forest_worst_strain(rough);
    if (!contest->bound)
        contest->bound = ibf_site_least_strain(site, reached);
    const bool finish_first = is_worth_finishing(contest, rough);
    if (finish_first)
        enter_finished(contest, rough);
    meet_rivals(contest, contest->best.forest ? INFINITY : reached);
    if (!finish_first && contest->one_lane.forest)
        enter_finished(contest, rough);
    const bool finished = finish_first || contest->one_lane.forest;
    keep_promise(contest);
    add_lanes(contest, rough, finished, &ladder);
}

/* Is true if the tables of D-mod-K need no more work. */
static bool start_from_tree(Contest *contest, const IbfTiers *tiers, const uint16_t *ladder)
{
    const IbfSite *site = &contest->site;
    ibf_ftree_fill(site->task, tiers, ladder);
    if (site->plane->leaf_count < 2 || ibf_site_is_stopped(site))
        return true;
    double strain;
    g_autofree uint64_t *load = ibf_site_load_new(site, &strain);
    contest->bound = ibf_site_least_strain(site, strain);
    if (strain <= contest->bound)
        return true;
    IbfForest *forest = ibf_forest_from_tables(site, site->task->tables, load);
    ibf_forest_add_lane(forest, ibf_ladder_ranks_new(site->plane, ladder, false));
    ibf_polish(forest, contest->bound, 4, 1);
    keep_below(&contest->best, forest, INFINITY);
    contest->worth = TREE_WORTH;
    return false;
}

/* If sssp's tables are still ahead, it is best to find lanes for all of their paths. */
static void settle_layered(Contest *contest)
{
    Entry *layered = &contest->layered;
    if (layered->strain >= contest->best.strain || !ibf_rival_find_lanes(layered->forest))
        return;
    ibf_polish(layered->forest, contest->bound, 4, 0.2);
    keep_below(&contest->best, layered->forest, INFINITY);
    *layered = (Entry){NULL, INFINITY, false};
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
        ibf_tables_drop_sls(task->tables);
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
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, task->options->roots, task->options->root_count);
    const Entry none = {NULL, INFINITY, false};
    g_auto(Contest) contest = {
        .best = none, .worth = LANE_WORTH, .one_lane = none, .promise = INFINITY, .layered = none};
    ibf_site_init(&contest.site, task);
    g_autofree uint16_t *ladder = NULL;
    bool settled = false;
    if (tiers.is_tree || plane->leaf_count < 2) {
        ladder = ibf_ftree_ladder_new(plane, &tiers);
        if (start_from_tree(&contest, &tiers, ladder))
            return true;
        settled = contest.best.strain <= contest.bound * contest.worth;
    } else if (ibf_size_of(&contest.site) >= IBF_SIZE_MEDIUM) {
        contest.bound = ibf_site_least_strain(&contest.site, 0);
        settled = !may_part_lids(&contest.site) && rivals_settle_it(&contest);
    }
    if (settled) {
        meet_rivals(&contest, INFINITY);
        keep_promise(&contest);
    } else {
        search(&contest, ladder);
    }
    settle_layered(&contest);
    return write_winner(&contest, error);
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
