#include "analysis/compare/design.h"

#include <string.h>

#include "commands/call/defaults.h"
#include "commands/compare.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "report/compare.h"

enum {
    SAMPLED_FLOWS = 100000
};

/* An entry of a comparison, cut down to one pattern. Without prices, switches are the cost. */
static json_t *design_of(const json_t *entry, const char *pattern)
{
    static const char *const kept[] = {"cost",  "watts",    "switches",  "cables",       "hosts",
                                       "lanes", "diameter", "mean_hops", "max_link_load"};
    static const char *const by_pattern[] = {"throughput", "min_throughput", "confidence"};
    json_t *design = json_pack("{s:O, s:O}", "generator", json_object_get(entry, "fabric"), "cost",
                               json_object_get(entry, "switches"));
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (json_object_get(entry, kept[i]))
            json_object_set(design, kept[i], json_object_get(entry, kept[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(by_pattern); i++)
        json_object_set(design, by_pattern[i],
                        json_object_get(json_object_get(entry, by_pattern[i]), pattern));
    return design;
}

/* Why a design cannot be offered, or NULL. */
static const char *flaw_of(const json_t *entry)
{
    if (json_object_get(entry, "declined"))
        return ibf_get_text(entry, "declined");
    if (!ibf_get_flag(entry, "loop_free"))
        return "its tables have a credit loop";
    return ibf_get_integer(entry, "unreachable") ? "its tables leave pairs unreachable" : NULL;
}

/* What one thread finds out about one design. */
typedef struct {
    json_t *entries;
    IbfFindings *findings; /* of its fabric */
    GError *error;
} Trial;

static bool try_design(Trial *trial, const IbfCall *call, char *generator, char **engines,
                       const IbfCriteria *criteria)
{
    trial->entries = json_array();
    trial->findings = ibf_findings_new();
    g_autoptr(IbfFindings) of_entry = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    bool built;
    /* The context's catalogue serves one thread at a time. */
#pragma omp critical(catalogue)
    built = ibf_loaded_read(&loaded, call, &(IbfArgument){.text = generator}, trial->findings,
                            &trial->error);
    if (!built || !ibf_loaded_assign_lids(&loaded, &trial->error) ||
        !ibf_loaded_compare(&loaded, engines, criteria, trial->entries, of_entry, &trial->error))
        return false;
    const IbfFinding *unpriced = ibf_findings_find(trial->findings, "unpriced");
    return !unpriced || ibf_set_error(&trial->error, IBF_ERROR_INPUT, "%s: %s",
                                      ibf_call_text(call, "prices", ""), unpriced->message);
}

static void add_trial(IbfResult *result, const Trial *trial, const char *generator)
{
    ibf_findings_extend(result->findings, trial->findings);
    const json_t *entry = json_array_get(trial->entries, 0);
    if (flaw_of(entry))
        json_array_append_new(
            json_object_get(result->data, "rejected"),
            json_pack("{s:s, s:s}", "generator", generator, "reason", flaw_of(entry)));
    else
        json_array_append_new(json_object_get(result->data, "designs"),
                              design_of(entry, ibf_get_text(result->data, "pattern")));
}

/* Threads gain more from a design each than from sharing one. A user's engine may not expect that.
 * The first error in the order of the designs is the one that counts. */
static bool try_designs(const IbfCall *call, const GPtrArray *candidates, char **engines,
                        const IbfCriteria *criteria, IbfResult *result, GError **error)
{
    IbfMonitor *monitor = criteria->options.monitor;
    const int count = (int)candidates->len;
    const int threads = ibf_engine_find(engines[0], NULL)
                            ? ibf_thread_count(criteria->options.threads, UINT64_MAX)
                            : 1;
    g_autofree Trial *trials = g_new0(Trial, candidates->len);
    int failed = count;
    IBF_PARALLEL (MIN(threads, count)) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++)
            if (i < g_atomic_int_get(&failed) &&
                ibf_monitor_step(monitor, "designs", (uint64_t)i, candidates->len) &&
                !try_design(&trials[i], call, candidates->pdata[i], engines, criteria))
                g_atomic_int_set(&failed, i);
    }
    bool fine = ibf_monitor_check(monitor, error);
    for (int i = 0; i < count; i++) {
        if (fine && trials[i].error) {
            g_propagate_error(error, g_steal_pointer(&trials[i].error));
            fine = false;
        }
        if (fine)
            add_trial(result, &trials[i], candidates->pdata[i]);
        json_decref(trials[i].entries);
        ibf_findings_free(trials[i].findings);
        g_clear_error(&trials[i].error);
    }
    return fine;
}

static GPtrArray *find_candidates(const IbfCall *call, GError **error)
{
    const char *rate = ibf_call_text(call, "rate", NULL);
    IbfRate parsed;
    if (rate && !ibf_rate_parse_link(rate, IBF_SPEED_UNKNOWN, &parsed)) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE,
                    "--rate is a speed from SDR to XDR, as in HDR, 2xNDR or 400G, not '%s'", rate);
        return NULL;
    }
    g_auto(GStrv) families = g_strsplit(ibf_call_text(call, "family", ""), ",", -1);
    for (char **name = families; *name; name++)
        g_strstrip(*name);
    const IbfBrief brief = {
        .hosts = (uint32_t)ibf_call_integer(call, "hosts", 0),
        .radix = (uint32_t)ibf_call_integer(call, "radix", 0),
        .rate = rate,
        .families = *families ? (const char *const *)families : NULL,
    };
    return ibf_design_candidates(&brief, error);
}

static void conclude(const IbfCall *call, IbfResult *result)
{
    json_t *designs = json_object_get(result->data, "designs");
    /* What people know best is the yardstick, whether or not it is beaten. */
    json_t *reference = json_null();
    for (size_t i = 0; i < json_array_size(designs); i++) {
        const char *generator = ibf_get_text(json_array_get(designs, i), "generator");
        if (g_str_has_prefix(generator, "fattree:") && !strstr(generator, "blocking"))
            reference = json_array_get(designs, i);
    }
    json_object_set(result->data, "reference", reference);
    ibf_design_rank(designs);
    for (size_t i = json_array_size(designs); i-- > 0 && !ibf_call_flag(call, "all");)
        if (json_is_string(json_object_get(json_array_get(designs, i), "beaten_by")))
            json_array_remove(designs, i);
    const json_t *rejected = json_object_get(result->data, "rejected");
    const json_t *first = json_array_get(rejected, 0);
    if (first)
        ibf_findings_add(
            result->findings, json_array_size(designs) ? IBF_SEVERITY_NOTE : IBF_SEVERITY_FAULT,
            "designs-rejected", "%s gives no sound tables for %zu of the designs, such as %s: %s",
            ibf_get_text(result->data, "engine"), json_array_size(rejected),
            ibf_get_text(first, "generator"), ibf_get_text(first, "reason"));
}

static bool run_design(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(GStrv) engines = ibf_call_engines(call, IBF_ENGINE_FOR_TOPOLOGIES, error);
    g_auto(IbfCriteria) criteria = {0};
    if (!engines || !ibf_criteria_read(&criteria, call, "bisection", error))
        return false;
    if (engines[1] || criteria.options.patterns[1])
        return ibf_set_error(error, IBF_ERROR_USAGE, "design ranks by one engine and one pattern");
    criteria.options.skip_bounds = true;
    /* One random matching of many hosts is already a mean over many flows. */
    if (!criteria.options.samples && criteria.options.patterns[0] == &ibf_pattern_bisection)
        criteria.options.samples =
            (uint32_t)CLAMP(SAMPLED_FLOWS / ibf_call_integer(call, "hosts", 1), 10, 100);
    g_autoptr(GPtrArray) candidates = find_candidates(call, error);
    if (!candidates)
        return false;
    json_object_update_new(result->data,
                           json_pack("{s:s, s:s, s:b, s:i, s:[], s:[]}", "engine", engines[0],
                                     "pattern", ibf_pattern_name(criteria.options.patterns[0]),
                                     "priced", criteria.prices != NULL, "tried",
                                     (int)candidates->len, "designs", "rejected"));
    if (!try_designs(call, candidates, engines, &criteria, result, error))
        return false;
    conclude(call, result);
    return true;
}

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "hosts", .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "the hosts to connect", .min = 2, .max = IBF_MAX_LID - 1, .required = true),
    IBF_OPTION(.name = "radix", .type = IBF_OPTION_INTEGER, .value_name = "R",
               .help = "the ports of each switch", .min = 4, .max = IBF_MAX_NODE_PORTS,
               .required = true),
    IBF_OPTION(.name = "family", .type = IBF_OPTION_TEXT, .value_name = "NAME,...",
               .help = "try only these families (default: all)"),
    IBF_OPTION(.name = "rate", .type = IBF_OPTION_TEXT, .value_name = "RATE",
               .help = "the rate of all links, which picks the cables' prices (default: NDR)"),
    IBF_OPTION(.name = "pattern", .type = IBF_OPTION_TEXT, .value_name = "NAME",
               .help = "the traffic to rank by (default: bisection)"),
    IBF_OPTION(.name = "all", .type = IBF_OPTION_FLAG, .help = "list the beaten designs too"),
    IBF_CRITERIA_OPTIONS,
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_TOPOLOGIES),
    &ibf_option_lanes,
    &ibf_option_seed,
    &ibf_option_systems,
    NULL,
};

const IbfCommand ibf_command_design = {
    .name = "design",
    .summary = "find the topologies that give the most throughput for their cost",
    .description =
        "Builds and routes fat trees at several blocking ratios, and the other families that fit.\n"
        "Lists those that no other beats on both cost and throughput, as generators.\n"
        "Without --prices, the cost is the number of switches.",
    .example = "--hosts 200 --radix 24",
    .options = options,
    .run = run_design,
    .write_text = ibf_write_design,
    .table = "designs",
};
