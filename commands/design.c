#include "analysis/compare/design.h"

#include "commands/call/defaults.h"
#include "commands/compare.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/list.h"
#include "report/compare.h"

enum {
    SAMPLED_FLOWS = 100000
};

typedef struct {
    const IbfCall *call;
    char **engines;
    const IbfCriteria *criteria;
} Task;

/* findings gets those of the fabric alone. */
static IbfEntry *evaluate(void *data, char *generator, IbfFindings *findings, GError **error)
{
    const Task *task = data;
    g_autoptr(GPtrArray) entries = ibf_entries_new();
    g_autoptr(IbfFindings) of_entry = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    bool built;
    /* The context's catalogue serves one thread at a time. */
#pragma omp critical(catalogue)
    built =
        ibf_loaded_read(&loaded, task->call, &(IbfArgument){.text = generator}, findings, error);
    if (!built || !ibf_loaded_assign_lids(&loaded, error) ||
        !ibf_loaded_compare(&loaded, task->engines, task->criteria, entries, of_entry, error))
        return NULL;
    const IbfFinding *unpriced = ibf_findings_find(findings, "unpriced");
    if (!unpriced)
        return g_ptr_array_steal_index(entries, 0);
    return ibf_null_error(error, IBF_ERROR_INPUT, "%s: %s", ibf_call_text(task->call, "prices", ""),
                          unpriced->message);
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
    const char *rate = ibf_call_text(call, "rate", NULL);
    if (rate && !ibf_rate_parse_link(rate, IBF_SPEED_UNKNOWN, &(IbfRate){0}))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "--rate is a speed from SDR to XDR, as in HDR, 2xNDR or 400G, not '%s'", rate);
    g_auto(GStrv) families = ibf_split_list(ibf_call_text(call, "family", ""));
    const IbfRequirements wanted = {
        .hosts = (uint32_t)ibf_call_integer(call, "hosts", 0),
        .radix = (uint32_t)ibf_call_integer(call, "radix", 0),
        .rate = rate,
        .families = *families ? (const char *const *)families : NULL,
    };
    const bool external = ibf_context_find_engine(call->context, engines[0], NULL)->external;
    const IbfDesignOptions search = {
        .evaluate = evaluate,
        .data = &(Task){call, engines, &criteria},
        .engine = engines[0],
        .keep_beaten = ibf_call_flag(call, "all"),
        .threads = external ? 1 : criteria.options.threads,
        .monitor = criteria.options.monitor,
    };
    g_auto(IbfDesigns) designs = {0};
    if (!ibf_designs_search(&designs, &wanted, &search, result->findings, error))
        return false;
    ibf_designs_to_json(result->data, &designs, &criteria.options);
    ibf_write_designs(result->text, &designs, &criteria.options);
    return true;
}

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "hosts", .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "the hosts to connect", .min = 2, .max = IBF_MAX_LID - 1, .required = true),
    IBF_OPTION(.name = "radix", .type = IBF_OPTION_INTEGER, .value_name = "R",
               .help = "the ports of each switch", .min = 4, .max = IBF_MAX_NODE_PORTS,
               .required = true),
    IBF_TEXT("family", "NAME,...", .help = "try only these families (default: all)"),
    IBF_TEXT("rate", "RATE",
             .help = "the rate of all links, which picks the cables' prices (default: NDR)"),
    IBF_TEXT("pattern", "NAME", .help = "the traffic to rank by (default: bisection)"),
    IBF_FLAG("all", .help = "list the beaten designs too"),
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
    .table = "designs",
};
