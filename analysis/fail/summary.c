/* What the scenarios of a sweep show together. */
#include <math.h>

#include "analysis/fail/sweep.h"
#include "ibsim/base/order.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

enum {
    MAX_NAMED = 4 /* in a message */
};

double ibf_percentile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ibf_order_double);
    const size_t place = (size_t)ceil(share * (double)count - 1e-9);
    return values[CLAMP(place, 1, count) - 1];
}

static IbfCurvePoint sum_up_rate(const IbfFailSweep *sweep, uint32_t first)
{
    const uint32_t trials = sweep->trials;
    IbfCurvePoint point = {.failed = ibf_sweep_get(sweep, first)->failed};
    g_autofree double *values = g_new(double, (size_t)trials *IBF_CURVE_FIGURES);
    for (uint32_t i = 0; i < trials; i++) {
        const IbfImpact *impact = &ibf_sweep_get(sweep, first + i)->impact;
        /* The higher the worse, so throughput is negated. */
        const double harm[IBF_CURVE_FIGURES] = {
            impact->rerouted.cut_off.hosts,   (double)impact->rerouted.pairs_lost,
            (double)impact->stale.pairs_lost, (double)impact->rerouted.max_link_load,
            (double)impact->entries_changed,  -impact->rerouted.throughput};
        for (size_t figure = 0; figure < IBF_CURVE_FIGURES; figure++)
            values[figure * trials + i] = harm[figure];
        point.cut_off_chance += ibf_impact_disconnects(impact, &sweep->baseline.before);
    }
    point.cut_off_chance /= trials;
    for (size_t figure = 0; figure < IBF_CURVE_FIGURES; figure++) {
        double *own = values + figure * trials;
        point.figures[figure] = (IbfTail){
            fabs(ibf_percentile(own, trials, 0.5)), fabs(ibf_percentile(own, trials, 0.9)),
            fabs(ibf_percentile(own, trials, 0.99)), fabs(ibf_percentile(own, trials, 1))};
    }
    return point;
}

static void name_single_points(const IbfFailSweep *sweep, IbfFindings *findings)
{
    const uint32_t count = sweep->single_points;
    json_t *names = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = ibf_fail_sweep_at(sweep, i)->name;
        if (i <= MAX_NAMED)
            g_string_append_printf(text, "%s%s", i ? ", " : "", i < MAX_NAMED ? name : "...");
        json_array_append_new(names, json_string(name));
    }
    json_object_set_new(ibf_findings_add(findings, IBF_SEVERITY_WARNING, "single-point",
                                         "hosts are cut off by the loss of %s%s: %s",
                                         count > 1 ? "any one of " : "",
                                         ibf_counted(count, ibf_part_kinds[sweep->kind]).text,
                                         text->str),
                        "parts", names);
}

static void warn(IbfFindings *findings, IbfSeverity severity, const char *code, size_t count,
                 const char *what)
{
    if (count)
        json_object_set_new(ibf_findings_add(findings, severity, code, "in %s %s",
                                             ibf_counted(count, "scenario").text, what),
                            "scenarios", ibf_json_count(count));
}

static void count_risks(const IbfFailSweep *sweep, IbfFindings *findings)
{
    const IbfBaseline *baseline = &sweep->baseline;
    size_t loops = 0, unsafe = 0, others = 0;
    for (uint32_t i = 0; i < sweep->listed->len; i++) {
        const IbfImpact *impact = &ibf_fail_sweep_at(sweep, i)->impact;
        loops += !baseline->before.credit_loop && impact->rerouted.credit_loop;
        unsafe += !baseline->before.credit_loop && impact->changeover == IBF_CHANGEOVER_UNSAFE;
        others += ibf_impact_fell_back(impact, baseline);
    }
    warn(findings, IBF_SEVERITY_WARNING, "loop-after", loops, "the new tables have a credit loop");
    warn(findings, IBF_SEVERITY_WARNING, "changeover", unsafe,
         "old and new tables together can deadlock");
    warn(findings, IBF_SEVERITY_NOTE, "fallback", others,
         baseline->full ? "the engine declines the fabric, and minhop runs, as it would in OpenSM"
                        : "no repair was found, and an engine routes afresh");
}

static int compare_scenarios(const void *a, const void *b)
{
    return ibf_impact_compare(&(*(IbfScenario *const *)a)->impact,
                              &(*(IbfScenario *const *)b)->impact);
}

void ibf_sweep_summarise(IbfFailSweep *sweep, IbfFindings *findings)
{
    sweep->listed->len = sweep->curve->len = sweep->single_points = 0;
    for (uint32_t i = 0; i < sweep->done->len; i++) {
        const IbfScenario *scenario = ibf_sweep_get(sweep, i);
        /* A search also tries smaller sets on its way. */
        if (!scenario || scenario->failed < sweep->worst)
            continue;
        g_ptr_array_add(sweep->listed, (void *)scenario);
        sweep->single_points += sweep->mode == IBF_SWEEP_EACH &&
                                ibf_impact_disconnects(&scenario->impact, &sweep->baseline.before);
        if (sweep->mode == IBF_SWEEP_RANDOM && (i + 1) % sweep->trials == 0) {
            const IbfCurvePoint point = sum_up_rate(sweep, i + 1 - sweep->trials);
            g_array_append_val(sweep->curve, point);
        }
    }
    if (sweep->mode != IBF_SWEEP_RANDOM)
        g_ptr_array_sort(sweep->listed, compare_scenarios);
    if (findings && sweep->single_points)
        name_single_points(sweep, findings);
    if (findings)
        count_risks(sweep, findings);
}
