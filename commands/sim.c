#include <ibfab/stat.h>

#include <string.h>

#include "analysis/check/check.h"
#include "commands/call/defaults.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "report/stat.h"

/* The histograms again, a row a bin, for CSV. */
static void add_bins(json_t *rows, const json_t *report)
{
    static const char *const names[] = {"min_hops", "subscriptions", "route_hops", "common_nodes",
                                        "common_systems"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *bin, *hops;
        json_t *cell, *count;
        json_object_foreach (json_object_get(report, names[i]), bin, cell) {
            g_autoptr(json_t) cells =
                json_is_object(cell) ? json_incref(cell) : json_pack("{s:O}", "", cell);
            json_object_foreach (cells, hops, count)
                json_array_append_new(
                    rows, json_pack("{s:s, s:s, s:o, s:o?, s:O}", "engine",
                                    ibf_get_text(report, "engine"), "histogram", names[i], "bin",
                                    json_loads(bin, JSON_DECODE_ANY, NULL), "path_hops",
                                    json_loads(hops, JSON_DECODE_ANY, NULL), "count", count));
        }
    }
}

static json_t *add_report(IbfResult *result, const IbfStat *stat, const IbfFabric *fabric)
{
    json_t *report = ibf_stat_to_json(stat, fabric);
    json_array_append_new(json_object_get(result->data, "reports"), report);
    add_bins(json_object_get(result->data, "bins"), report);
    ibf_findings_extend(result->findings, stat->findings);
    return report;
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
static bool report_routing(IbfLoaded *loaded, IbfRouting *taken, IbfResult *result, GError **error)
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
    ibf_describe_routing(add_report(result, stat, loaded->fabric), routing);
    /* No subnet manager runs ibdm's two engines; any other tables may reach a real fabric. */
    return !strcmp(stat->engine, "standard") || !strcmp(stat->engine, "enhanced") ||
           warn_of_loops(loaded, routing, error);
}

static bool report_2004(const IbfCall *call, const char *name, IbfResult *result, GError **error)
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
        add_report(result, stat, fabric);
    return stat != NULL;
}

static bool run_sim(const IbfCall *call, IbfResult *result, GError **error)
{
    ibf_result_set(result, "reports", json_array());
    ibf_result_set(result, "bins", json_array());
    g_auto(GStrv) engines = ibf_call_engines(call, IBF_ENGINE_FOR_STAT, error);
    if (!engines)
        return false;
    const bool as_in_2004 = ibf_call_flag(call, "ibdm-2004");
    g_auto(IbfLoaded) loaded = {0};
    if (!as_in_2004 && !ibf_loaded_load(&loaded, call, result, error))
        return false;
    if (!as_in_2004 && ibf_call_has(call, "tables"))
        return report_routing(&loaded, ibf_loaded_routing(&loaded, NULL, error), result, error);
    for (char **engine = engines; *engine; engine++)
        if (as_in_2004 ? !report_2004(call, *engine, result, error)
                       : !report_routing(&loaded, ibf_loaded_route(&loaded, *engine, error), result,
                                         error))
            return false;
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_OPTION(.name = "engine", .type = IBF_OPTION_TEXT, .value_name = "NAME,...",
               .help = "the routing engines, a whole report for each (default: " IBF_ENGINE_FOR_STAT
                       ")"),
    IBF_ROUTING_OPTIONS,
    &ibf_option_partial_planes,
    IBF_OPTION(.name = "ibdm-2004", .type = IBF_OPTION_FLAG,
               .help = "compute as ibdm's ancestor of 2004 did, with its faults"),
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
    .write_text = ibf_write_sim,
    .table = "bins",
    .findings_apart = true,
};
