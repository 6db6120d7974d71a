#include "analysis/check/check.h"
#include "commands/call/defaults.h"
#include "commands/table.h"
#include "report/stat.h"
#include "report/verdict.h"

/* The result, with the two arrays of its data, which grow by each engine. */
typedef struct {
    IbfResult *result;
    json_t *reports, *bins;
} Output;

/* routing may be NULL. */
static void add_report(Output output, const IbfStat *stat, const IbfFabric *fabric,
                       const IbfRouting *routing)
{
    json_t *report = ibf_stat_to_json(stat, fabric);
    if (routing)
        ibf_routing_summary_to_json(report, ibf_routing_summary(routing));
    json_array_append_new(output.reports, report);
    ibf_stat_bins_to_json(output.bins, stat);
    g_autofree char *text = ibf_stat_to_text(stat, fabric);
    g_string_append(output.result->text, text);
    ibf_findings_extend(output.result->findings, stat->findings);
}

/* The histograms say nothing of deadlock. */
static bool warn_of_loops(const IbfLoaded *loaded, const IbfRouting *routing, GError **error)
{
    const IbfCheckOptions options = {.threads = ibf_call_threads(loaded->call),
                                     .min_hops = loaded->min_hops,
                                     .monitor = ibf_context_monitor(loaded->call->context)};
    g_autoptr(IbfCheck) check = ibf_check_new(loaded->fabric, routing, &options, error);
    if (check && check->loop_count)
        ibf_findings_add(loaded->findings, IBF_SEVERITY_WARNING, "may-deadlock",
                         "the %s tables have a credit loop, which the figures ignore; "
                         "`ibfab check` shows it",
                         ibf_routing_engine(routing));
    return check != NULL;
}

/* Takes the routing, which is NULL after a failure. */
static bool report_routing(IbfLoaded *loaded, IbfRouting *taken, Output output, GError **error)
{
    g_autoptr(IbfRouting) routing = taken;
    const IbfStatOptions options = {
        .sm = loaded->sm,
        .threads = ibf_call_threads(loaded->call),
        .min_hops = loaded->min_hops,
        .partial_planes = ibf_call_flag(loaded->call, "partial-planes"),
        .monitor = ibf_context_monitor(loaded->call->context),
    };
    g_autoptr(IbfStat) stat =
        routing ? ibf_stat_new(loaded->fabric, routing, &options, error) : NULL;
    if (!stat)
        return false;
    add_report(output, stat, loaded->fabric, routing);
    const IbfEngine *engine = ibf_engine_find(stat->engine, NULL);
    return (engine && engine->from_ibdm) || warn_of_loops(loaded, routing, error);
}

static bool report_2004(const IbfCall *call, const char *name, Output output, GError **error)
{
    const char *path = ibf_call_text(call, "fabric", NULL);
    if (!path)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--ibdm-2004 needs the path of a .cables file");
    g_autoptr(IbfCatalogue) own = NULL;
    const IbfReadOptions options = {.catalogue = ibf_call_catalogue(call, &own, error),
                                    .directory = call->directory};
    if (!options.catalogue || !ibf_call_exclude(call, "ibdm-2004", "tables", error))
        return false;
    g_autoptr(IbfFabric) fabric = NULL;
    g_autoptr(IbfStat) stat = ibf_stat_new_2004(
        path, &options, ibf_call_text(call, "sm", NULL), (unsigned)ibf_call_integer(call, "lmc", 0),
        ibf_context_find_engine(call->context, name, NULL), &fabric, error);
    if (stat)
        add_report(output, stat, fabric, NULL);
    return stat != NULL;
}

static bool run_sim(const IbfCall *call, IbfResult *result, GError **error)
{
    const Output output = {result, json_array(), json_array()};
    ibf_result_set(result, "reports", output.reports);
    ibf_result_set(result, "bins", output.bins);
    g_auto(GStrv) engines = ibf_call_engines(call, IBF_ENGINE_FOR_STAT, error);
    if (!engines)
        return false;
    const bool as_in_2004 = ibf_call_flag(call, "ibdm-2004");
    g_auto(IbfLoaded) loaded = {0};
    if (!as_in_2004 && !ibf_loaded_load(&loaded, call, result, error))
        return false;
    if (!as_in_2004 && ibf_call_has(call, "tables"))
        return report_routing(&loaded, ibf_loaded_routing(&loaded, NULL, error), output, error);
    for (char **engine = engines; *engine; engine++)
        if (as_in_2004 ? !report_2004(call, *engine, output, error)
                       : !report_routing(&loaded, ibf_loaded_route(&loaded, *engine, error), output,
                                         error))
            return false;
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_TEXT("engine", "NAME,...",
             .help =
                 "the routing engines, a whole report for each (default: " IBF_ENGINE_FOR_STAT ")"),
    IBF_ROUTING_OPTIONS,
    &ibf_option_partial_planes,
    IBF_FLAG("ibdm-2004", .help = "compute as ibdm's ancestor of 2004 did, with its faults"),
    NULL,
};

const IbfCommand ibf_command_sim = {
    .name = "sim",
    .summary = "print the .stat file: hop, subscription and common-node histograms",
    .description = "Assigns LIDs, routes the fabric and follows the path of every pair of hosts.\n"
                   "The exit status is 1 if a path is missing.",
    .example = "clusters/FullCbbTwoSpines.cables --lmc 1 --engine enhanced,standard",
    .options = options,
    .run = run_sim,
    .table = "bins",
    .findings_apart = true,
};
