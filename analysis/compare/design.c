/* Evaluates each candidate, and keeps the Pareto front of cost and throughput. */
#include "analysis/compare/design.h"

#include <math.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"

/* What one thread has to say about one design. */
typedef struct {
    IbfFindings *findings;
    GError *error;
} Trial;

/* Threads gain more from a design each than from sharing one. The first error in the order of the
 * designs is the one that counts. */
static bool evaluate_all(const GPtrArray *designs, const IbfDesignOptions *options,
                         IbfFindings *findings, GError **error)
{
    const int count = (int)designs->len, threads = ibf_thread_count(options->threads, UINT64_MAX);
    g_autofree Trial *trials = g_new0(Trial, designs->len);
    int failed = count;
    IBF_PARALLEL (MIN(threads, count)) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++) {
            if (i >= g_atomic_int_get(&failed) ||
                !ibf_monitor_step(options->monitor, "designs", (uint64_t)i, designs->len))
                continue;
            IbfDesign *design = designs->pdata[i];
            trials[i].findings = ibf_findings_new();
            design->entry = options->evaluate(options->data, design->generator, trials[i].findings,
                                              &trials[i].error);
            if (!design->entry)
                g_atomic_int_set(&failed, i);
        }
    }
    bool fine = ibf_monitor_check(options->monitor, error);
    for (int i = 0; i < count; i++) {
        if (fine && trials[i].error) {
            g_propagate_error(error, g_steal_pointer(&trials[i].error));
            fine = false;
        }
        if (fine)
            ibf_findings_extend(findings, trials[i].findings);
        ibf_findings_free(trials[i].findings);
        g_clear_error(&trials[i].error);
    }
    return fine;
}

/* Throughputs that differ by no more than the arithmetic's rounding are equal. */
static double throughput_of(const IbfDesign *design)
{
    return round(fmax(ibf_entry_throughput(design->entry, 0).mean, 0) * 1e6);
}

static int cheapest_first(const void *a, const void *b)
{
    const IbfDesign *one = *(const IbfDesign *const *)a, *other = *(const IbfDesign *const *)b;
    const double differences[] = {
        fmax(one->cost, 0) - fmax(other->cost, 0),
        throughput_of(other) - throughput_of(one),
        one->entry->figures[IBF_FIGURE_CABLES] - other->entry->figures[IBF_FIGURE_CABLES],
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] > 0 ? 1 : -1;
    return 0;
}

static void rank(GPtrArray *ranked, bool keep_beaten)
{
    g_ptr_array_sort(ranked, cheapest_first);
    const IbfDesign *best = NULL;
    guint kept = 0;
    IBF_EACH_POINTER (IbfDesign *, design, ranked) {
        if (best && throughput_of(best) >= throughput_of(design))
            design->beaten_by = best;
        else
            best = design;
        if (keep_beaten || !design->beaten_by)
            ranked->pdata[kept++] = design;
    }
    g_ptr_array_set_size(ranked, (int)kept);
}

bool ibf_designs_search(IbfDesigns *designs, const IbfRequirements *wanted,
                        const IbfDesignOptions *options, IbfFindings *findings, GError **error)
{
    *designs = (IbfDesigns){ibf_design_candidates(wanted, error), g_ptr_array_new(),
                            g_ptr_array_new(), .engine = options->engine};
    if (!designs->tried || !evaluate_all(designs->tried, options, findings, error))
        return false;
    IBF_EACH_POINTER (IbfDesign *, design, designs->tried) {
        const IbfEntry *entry = design->entry;
        design->cost = entry->figures[entry->bill ? IBF_FIGURE_COST : IBF_FIGURE_SWITCHES];
        g_ptr_array_add(ibf_entry_flaw(entry) ? designs->rejected : designs->ranked, design);
        if (design->full_fat_tree && !ibf_entry_flaw(entry))
            designs->baseline = design;
    }
    rank(designs->ranked, options->keep_beaten);
    const IbfDesign *first = designs->rejected->len ? designs->rejected->pdata[0] : NULL;
    if (first)
        ibf_findings_add(findings, designs->ranked->len ? IBF_SEVERITY_NOTE : IBF_SEVERITY_FAULT,
                         "designs-rejected",
                         "%s gives no sound tables for %u of the designs, such as %s: %s",
                         options->engine, designs->rejected->len, first->generator,
                         ibf_entry_flaw(first->entry));
    return true;
}

void ibf_designs_clear(IbfDesigns *designs)
{
    g_clear_pointer(&designs->tried, g_ptr_array_unref);
    g_clear_pointer(&designs->ranked, g_ptr_array_unref);
    g_clear_pointer(&designs->rejected, g_ptr_array_unref);
}
