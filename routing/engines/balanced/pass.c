#include "routing/engines/balanced/pass.h"

#include <string.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "routing/engines/balanced/moves.h"

enum {
    STRIDE = 1000003 /* a prime above any count of trees; its steps spread the visits */
};

/* The work on one host's trees. */
typedef struct {
    uint8_t *before; /* their slots */
    GArray *changes; /* of IbfLoadChange */
    double cost;     /* that these added, when they were made */
} Job;

typedef struct {
    IbfForest *forest;
    IbfPassRule rule;
    uint32_t *firsts; /* the first tree of each set of siblings, in the order of the visits */
    uint32_t count;
    Job *jobs; /* of two batches, so that a thread may go on while others finish the last */
    uint32_t batch;
} Pass;

static uint64_t work_of(const IbfPlane *plane, uint64_t trees)
{
    return trees * (plane->link_count + ibf_tuning.switch_work * plane->switch_count);
}

uint64_t ibf_pass_work(const IbfBalanceInput *input, uint32_t trees_per_switch)
{
    uint64_t trees = 0;
    for (uint32_t s = 0; s < input->plane->switch_count; s++)
        trees += CLAMP(input->plane->switches[s].column_count, 1, trees_per_switch);
    return work_of(input->plane, trees);
}

static void pass_init(Pass *pass, IbfForest *forest, IbfPassRule rule)
{
    *pass = (Pass){forest, rule, .firsts = g_new0(uint32_t, forest->tree_count)};
    for (uint64_t i = 0; i < forest->tree_count; i++) {
        const uint32_t tree = (uint32_t)(i * STRIDE % forest->tree_count);
        if (forest->trees[tree].first_sibling == tree &&
            (forest->trees[tree].weight || rule.hot <= 0))
            pass->firsts[pass->count++] = tree;
    }
    if (work_of(forest->input->plane, forest->tree_count) >= ibf_tuning.least_parallel_work)
        pass->batch = MIN(pass->count / ibf_tuning.least_batches, ibf_tuning.most_jobs);
    pass->jobs = g_new(Job, 2 * pass->batch + 1);
    for (Job *job = pass->jobs; job < pass->jobs + 2 * pass->batch; job++)
        *job = (Job){g_malloc_n(ibf_tuning.most_siblings, forest->input->plane->switch_count),
                     g_array_new(FALSE, FALSE, sizeof(IbfLoadChange)), 0};
}

static void pass_clear(Pass *pass)
{
    g_free(pass->firsts);
    for (Job *job = pass->jobs; job < pass->jobs + 2 * pass->batch; job++) {
        g_free(job->before);
        g_array_unref(job->changes);
    }
    g_free(pass->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static void visit(const Pass *pass, IbfLocalSearch *search, uint32_t index)
{
    const IbfForest *forest = pass->forest;
    if (ibf_monitor_step(forest->input->task->options->monitor, "balancing", index, pass->count))
        for (uint32_t i = 0; i < forest->trees[pass->firsts[index]].sibling_count; i++)
            ibf_local_search_improve(search, pass->firsts[index] + i);
}

static size_t slots_size(const IbfForest *forest, uint32_t tree)
{
    return (size_t)forest->trees[tree].sibling_count * forest->input->plane->switch_count;
}

/* The jobs of a batch all start from the same loads, so it does not matter which thread has which.
 * Then each thread takes them in order, but for those that the ones before have made a loss. */
static void visit_batch(const Pass *pass, IbfLocalSearch *search, uint32_t first, bool leads)
{
    const IbfForest *forest = pass->forest;
    const uint32_t count = MIN(pass->batch, pass->count - first), *firsts = pass->firsts + first;
    Job *jobs = pass->jobs + first % (2 * pass->batch);
#pragma omp for schedule(dynamic)
    for (uint32_t i = 0; i < count; i++) {
        Job *job = &jobs[i];
        memcpy(job->before, ibf_forest_slots(forest, firsts[i]), slots_size(forest, firsts[i]));
        visit(pass, search, first + i);
        job->cost = ibf_local_search_take_back(search, job->changes);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Job *job = &jobs[i];
        if (ibf_local_search_apply(search, job->changes,
                                   ibf_tuning.job_slack * MAX(job->cost, 0)) ||
            !leads)
            continue;
        memcpy(ibf_forest_slots(forest, firsts[i]), job->before, slots_size(forest, firsts[i]));
    }
}

double ibf_run_pass(IbfForest *forest, IbfPassRule rule)
{
    g_auto(Pass) pass;
    pass_init(&pass, forest, rule);
    double gain = 0;
    int started = 0;
    IBF_PARALLEL (pass.batch > 1 ? MIN(ibf_forest_threads(forest), (int)pass.batch) : 1) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        IbfLocalSearch *search = ibf_local_search_new(forest, rule, arena);
        const bool leads = g_atomic_int_add(&started, 1) == 0;
        const double before = ibf_local_search_cost(search);
        for (uint32_t i = 0; i < pass.count; i += MAX(pass.batch, 1)) {
            if (pass.batch > 1)
                visit_batch(&pass, search, i, leads);
            else
                visit(&pass, search, i);
        }
        if (leads) {
            gain = 1 - ibf_local_search_cost(search) / before;
            memcpy(forest->load, ibf_local_search_loads(search),
                   forest->input->plane->link_count * sizeof *forest->load);
        }
    }
    return gain;
}
