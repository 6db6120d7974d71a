#include "routing/engines/balanced/sweep.h"

#include <string.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "routing/engines/balanced/mover.h"

enum {
    LEAST_SHARED_WORK = 8000000, /* of a sweep that repays threads */
    MOST_JOBS = 128,
    LEAST_BATCHES = 48, /* so that each batch has a small part of any link's load */
    STRIDE = 1000003,   /* a prime above any count of trees; its steps spread the visits */
};

/* The work on one host's trees. */
typedef struct {
    uint8_t *before; /* their slots */
    GArray *changes; /* of IbfLoadChange */
    double cost;     /* that these added, when they were made */
} Job;

typedef struct {
    IbfForest *forest;
    IbfSweep rule;
    uint32_t *eldest; /* the first tree of each set of siblings, in the order of the visits */
    uint32_t count;
    Job *jobs; /* of two batches, so that a thread may go on while others finish the last */
    uint32_t batch;
} Sweep;

static uint64_t work_of(const IbfPlane *plane, uint64_t trees)
{
    return trees * (plane->link_count + 8 * plane->switch_count);
}

uint64_t ibf_sweep_work(const IbfSite *site, uint32_t trees_per_switch)
{
    uint64_t trees = 0;
    for (uint32_t s = 0; s < site->plane->switch_count; s++)
        trees += CLAMP(site->plane->switches[s].column_count, 1, trees_per_switch);
    return work_of(site->plane, trees);
}

static void sweep_init(Sweep *sweep, IbfForest *forest, IbfSweep rule)
{
    *sweep = (Sweep){forest, rule, .eldest = g_new0(uint32_t, forest->tree_count)};
    for (uint64_t i = 0; i < forest->tree_count; i++) {
        const uint32_t tree = (uint32_t)(i * STRIDE % forest->tree_count);
        if (forest->trees[tree].first_sibling == tree &&
            (forest->trees[tree].weight || rule.hot <= 0))
            sweep->eldest[sweep->count++] = tree;
    }
    if (work_of(forest->site->plane, forest->tree_count) >= LEAST_SHARED_WORK)
        sweep->batch = MIN(sweep->count / LEAST_BATCHES, MOST_JOBS);
    sweep->jobs = g_new(Job, 2 * sweep->batch + 1);
    for (Job *job = sweep->jobs; job < sweep->jobs + 2 * sweep->batch; job++)
        *job = (Job){g_malloc_n(IBF_MOST_SIBLINGS, forest->site->plane->switch_count),
                     g_array_new(FALSE, FALSE, sizeof(IbfLoadChange)), 0};
}

static void sweep_clear(Sweep *sweep)
{
    g_free(sweep->eldest);
    for (Job *job = sweep->jobs; job < sweep->jobs + 2 * sweep->batch; job++) {
        g_free(job->before);
        g_array_unref(job->changes);
    }
    g_free(sweep->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static void visit(const Sweep *sweep, IbfMover *mover, uint32_t index)
{
    const IbfForest *forest = sweep->forest;
    if (ibf_monitor_step(forest->site->task->options->monitor, "balancing", index, sweep->count))
        for (uint32_t i = 0; i < forest->trees[sweep->eldest[index]].sibling_count; i++)
            ibf_mover_improve(mover, sweep->eldest[index] + i);
}

static size_t slots_size(const IbfForest *forest, uint32_t eldest)
{
    return (size_t)forest->trees[eldest].sibling_count * forest->site->plane->switch_count;
}

/* The jobs of a batch all start from the same loads, so it does not matter which thread has which.
 * Then each thread takes them in order, but for those that the ones before have made a loss. */
static void visit_batch(const Sweep *sweep, IbfMover *mover, uint32_t first, bool leads)
{
    const IbfForest *forest = sweep->forest;
    const uint32_t count = MIN(sweep->batch, sweep->count - first), *eldest = sweep->eldest + first;
    Job *jobs = sweep->jobs + first % (2 * sweep->batch);
#pragma omp for schedule(dynamic)
    for (uint32_t i = 0; i < count; i++) {
        Job *job = &jobs[i];
        memcpy(job->before, ibf_forest_slots(forest, eldest[i]), slots_size(forest, eldest[i]));
        visit(sweep, mover, first + i);
        job->cost = ibf_mover_take_back(mover, job->changes);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Job *job = &jobs[i];
        if (ibf_mover_apply(mover, job->changes, 2 * MAX(job->cost, 0)) || !leads)
            continue;
        memcpy(ibf_forest_slots(forest, eldest[i]), job->before, slots_size(forest, eldest[i]));
    }
}

double ibf_sweep(IbfForest *forest, IbfSweep rule)
{
    g_auto(Sweep) sweep;
    sweep_init(&sweep, forest, rule);
    double gain = 0;
    int started = 0;
    IBF_PARALLEL (sweep.batch > 1 ? MIN(ibf_forest_threads(forest), (int)sweep.batch) : 1) {
        g_autoptr(IbfMover) mover = ibf_mover_new(forest, rule);
        const bool leads = g_atomic_int_add(&started, 1) == 0;
        const double before = ibf_mover_cost(mover);
        for (uint32_t i = 0; i < sweep.count; i += MAX(sweep.batch, 1)) {
            if (sweep.batch > 1)
                visit_batch(&sweep, mover, i, leads);
            else
                visit(&sweep, mover, i);
        }
        if (leads) {
            gain = 1 - ibf_mover_cost(mover) / before;
            memcpy(forest->load, ibf_mover_loads(mover),
                   forest->site->plane->link_count * sizeof *forest->load);
        }
    }
    return gain;
}
