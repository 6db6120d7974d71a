/* Property-based testing: the engine routes fabrics drawn at random, and `check` judges its tables.
 * Of the fabrics that show a fault, the one with the fewest cables is then shrunk greedily, for as
 * long as it still shows that fault. */
#include "analysis/regress/fuzz.h"

#include <errno.h>
#include <string.h>

#include "analysis/check/check.h"
#include "analysis/regress/sketch.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/monitor.h"

typedef enum {
    UNREACHABLE,
    CREDIT_LOOP,
    TOO_MANY_LANES,
    ENGINE_ERROR,
    FAULTS,
} Fault;

static const char *const fault_names[FAULTS] = {"unreachable", "credit-loop", "too-many-lanes",
                                                "engine-error"};

typedef struct {
    char *faults[FAULTS]; /* what shows each, or NULL */
    bool declined;
    uint32_t switches, hosts, links;
} Outcome;

static void clear_outcome(Outcome *outcome)
{
    for (Fault fault = 0; fault < FAULTS; fault++)
        g_free(outcome->faults[fault]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, clear_outcome)

static Outcome try_sketch(const IbfFuzzOptions *fuzz, const IbfSketch *sketch)
{
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    g_autoptr(IbfFabric) fabric = ibf_sketch_build(sketch, fuzz->lmc, roots);
    if (!fabric)
        return (Outcome){0};
    const IbfPlane *plane = ibf_fabric_graph(fabric, NULL)->planes;
    Outcome outcome = {.switches = plane->switch_count,
                       .hosts = plane->host_count,
                       .links = plane->link_count / 2};
    const IbfRouteOptions options = {.threads = 1,
                                     .lanes = fuzz->lanes,
                                     .roots = (const IbfNodeId *)roots->data,
                                     .root_count = roots->len};
    g_autoptr(GError) error = NULL;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, fuzz->engine, &options, &error);
    g_autoptr(IbfCheck) check = routing ? ibf_check_new(fabric, routing, NULL, &error) : NULL;
    outcome.declined = !check && error->code == IBF_ERROR_ROUTING;
    if (!check && !outcome.declined)
        outcome.faults[ENGINE_ERROR] = g_utf8_make_valid(error->message, -1);
    for (Fault fault = UNREACHABLE; check && fault <= CREDIT_LOOP; fault++) {
        const IbfFinding *finding = ibf_findings_find(check->findings, fault_names[fault]);
        outcome.faults[fault] = finding ? g_strdup(finding->message) : NULL;
    }
    if (check && routing->lanes > options.lanes)
        outcome.faults[TOO_MANY_LANES] = g_strdup_printf("it uses %u lanes, where %u are allowed",
                                                         routing->lanes, options.lanes);
    return outcome;
}

typedef struct {
    const IbfFuzzOptions *fuzz;
    Fault fault;
} Wanted;

static bool still_fails(const IbfSketch *sketch, void *data)
{
    const Wanted *wanted = data;
    if (!ibf_monitor_check(wanted->fuzz->monitor, NULL))
        return false;
    g_auto(Outcome) outcome = try_sketch(wanted->fuzz, sketch);
    return outcome.faults[wanted->fault] != NULL;
}

static bool save(const IbfFuzzOptions *fuzz, IbfCaseResult *result, GError **error)
{
    if (g_mkdir_with_parents(fuzz->folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", fuzz->folder, g_strerror(errno));
    g_autofree char *topo = g_strdup_printf("%s/%s.topo", fuzz->folder, result->name);
    g_autofree char *roots = g_strdup_printf("%s/%s.roots", fuzz->folder, result->name);
    g_autofree char *quoted_topo = g_shell_quote(topo), *quoted_roots = g_shell_quote(roots);
    g_autofree char *engine = g_shell_quote(fuzz->engine_argument);
    result->smallest.command =
        g_strdup_printf("ibfab check %s --roots %s --engine %s --lanes %u --lmc %u", quoted_topo,
                        quoted_roots, engine, fuzz->lanes, fuzz->lmc);
    return ibf_write_file(topo, result->smallest.topo, strlen(result->smallest.topo), fuzz->inputs,
                          error) &&
           ibf_write_file(roots, result->smallest.roots, strlen(result->smallest.roots),
                          fuzz->inputs, error);
}

static bool report_fault(const IbfFuzzOptions *fuzz, Fault fault, IbfSketch *sketch,
                         IbfCaseResult *result, GError **error)
{
    ibf_sketch_shrink(sketch, still_fails, &(Wanted){fuzz, fault});
    g_auto(Outcome) outcome = try_sketch(fuzz, sketch);
    ibf_case_fail(result, "with %u switches, %u links between them and %u hosts, %s",
                  outcome.switches, outcome.links, outcome.hosts,
                  outcome.faults[fault] ? outcome.faults[fault] : "it fails only sometimes");
    result->smallest.switches = outcome.switches;
    result->smallest.links = outcome.links;
    result->smallest.hosts = outcome.hosts;
    result->smallest.roots = ibf_sketch_to_roots(sketch);
    g_autofree char *names = g_strdelimit(g_strdup(result->smallest.roots), "\n", ' ');
    g_autofree char *cables = ibf_sketch_to_topo(sketch);
    result->smallest.topo = g_strdup_printf("# Roots: %s\n%s", g_strchomp(names), cables);
    return ibf_monitor_check(fuzz->monitor, error) && (!fuzz->folder || save(fuzz, result, error));
}

/* By fault: how many fabrics show it, and the one of them with the fewest cables. */
typedef struct {
    uint32_t counts[FAULTS];
    IbfSketch smallest[FAULTS];
} Failures;

static void clear_failures(Failures *failures)
{
    for (Fault fault = 0; fault < FAULTS; fault++)
        ibf_sketch_clear(&failures->smallest[fault]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failures, clear_failures)

static void run_trial(const IbfFuzzOptions *fuzz, GRand *random, Failures *failures,
                      IbfRegress *regress)
{
    g_auto(IbfSketch) sketch = ibf_sketch_draw(random);
    g_auto(Outcome) outcome = try_sketch(fuzz, &sketch);
    bool failed = false;
    for (Fault fault = 0; fault < FAULTS; fault++) {
        IbfSketch *smallest = &failures->smallest[fault];
        if (!outcome.faults[fault])
            continue;
        failed = true;
        if (!failures->counts[fault]++ || sketch.cables->len < smallest->cables->len) {
            ibf_sketch_clear(smallest);
            *smallest = (IbfSketch){g_array_ref(sketch.cables), g_array_ref(sketch.roots)};
        }
    }
    regress->failed += failed;
    regress->declined += outcome.declined;
}

bool ibf_fuzz_engine(IbfRegress *regress, const IbfFuzzOptions *options, IbfFindings *findings,
                     GError **error)
{
    const uint32_t trials = regress->trials = options->trials;
    regress->engine = ibf_engine_name(options->engine);
    g_autoptr(GRand) random = g_rand_new_with_seed(options->seed);
    g_auto(Failures) failures = {0};
    for (uint32_t i = 0;
         i < trials && ibf_monitor_step(options->monitor, "trying fabrics", i, trials); i++)
        run_trial(options, random, &failures, regress);
    if (!ibf_monitor_check(options->monitor, error))
        return false;
    if (regress->declined == trials)
        return ibf_set_error(error, IBF_ERROR_ROUTING, "%s declined every fabric",
                             options->engine_argument);
    for (Fault fault = 0; fault < FAULTS; fault++) {
        IbfCaseResult *result = ibf_regress_add_case(regress, fault_names[fault]);
        result->fabrics = failures.counts[fault];
        if (!result->fabrics)
            continue;
        if (!report_fault(options, fault, &failures.smallest[fault], result, error))
            return false;
        ibf_findings_add(findings, IBF_SEVERITY_FAULT, fault_names[fault],
                         "%s: %s on %u of %u fabrics", regress->engine, fault_names[fault],
                         result->fabrics, trials);
    }
    return true;
}
