#include "report/route.h"

#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"

/* Sets *engine, unless the tables are given. */
static IbfRouting *obtain_routing(IbfLoaded *loaded, IbfRouteOptions options,
                                  const IbfEngine **engine, GError **error)
{
    const IbfCall *call = loaded->call;
    if (ibf_call_has(call, "tables"))
        return ibf_loaded_routing(loaded, NULL, error);
    *engine = ibf_context_find_engine(
        call->context, ibf_call_text(call, "engine", IBF_ENGINE_FOR_NEW_TABLES), error);
    options.lanes = (unsigned)ibf_call_integer(call, "lanes", 1);
    IbfRouting *routing = *engine ? ibf_route(loaded->fabric, *engine, &options, error) : NULL;
    if (routing)
        ibf_findings_extend(loaded->findings, routing->findings);
    return routing;
}

static bool run_route(const IbfCall *call, IbfResult *result, GError **error)
{
    g_autofree char *path = ibf_call_path(call, "output");
    IbfWriteOptions options = {.name = ibf_call_text(call, "output", ""),
                               .path = path,
                               .inputs = call->inputs,
                               .checked = true,
                               .lanes_allowed = ibf_call_has(call, "lanes"),
                               .force = ibf_call_flag(call, "force")};
    g_auto(IbfLoaded) loaded = {0};
    IbfRouteOptions route_options;
    if (!ibf_can_hold_tables(options.name, path, error) ||
        !ibf_loaded_load(&loaded, call, result, error) ||
        !ibf_loaded_route_options(&loaded, &route_options, error) ||
        !ibf_loaded_check_options(&loaded, &options.check, error))
        return false;
    options.check.bound = true;
    const IbfEngine *engine = NULL;
    g_autoptr(IbfRouting) routing = obtain_routing(&loaded, route_options, &engine, error);
    g_autoptr(IbfCheck) check =
        routing ? ibf_loaded_verdict(&loaded, routing, &options.check, false, error) : NULL;
    if (!check)
        return false;
    const IbfCure more_lanes =
        engine && !options.lanes_allowed
            ? ibf_try_more_lanes(check, loaded.fabric, engine, route_options, options.check)
            : (IbfCure){0};
    options.from_files = loaded.record != NULL;
    options.order_hosts = engine && engine->orders_hosts;
    g_autoptr(IbfWrittenTables) written =
        ibf_monitor_check(route_options.monitor, error)
            ? ibf_write_if_safe(loaded.fabric, routing, &options, result->findings, error)
            : NULL;
    if (!written)
        return false;
    ibf_routing_summary_to_json(result->data, ibf_routing_summary(routing));
    ibf_check_figures_to_json(result->data, check, loaded.fabric);
    ibf_route_to_json(result->data, &more_lanes, written);
    ibf_write_check(result->text, check, loaded.fabric, routing,
                    ibf_findings_verdict(result->findings), NULL);
    ibf_write_route(result->text, &more_lanes, written);
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_PATH("output", "DIR", .letter = 'o', .help = "the folder to write to", .required = true,
             .written = true),
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_NEW_TABLES),
    &ibf_option_tables,
    &ibf_option_roots,
    IBF_OPTION(.name = "lanes", .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "use at most N virtual lanes (default: 1, which stock OpenSM can load)",
               .min = 1, .max = IBF_MAX_LANES),
    &ibf_option_seed,
    &ibf_option_partial_planes,
    IBF_FLAG("force", .help = "write tables for study even if the verdict is not sound"),
    NULL,
};

const IbfCommand ibf_command_route = {
    .name = "route",
    .summary = "write verified tables to load into OpenSM",
    .description = "Routes the fabric, checks the tables, and prints how to load them. Unless the\n"
                   "verdict is sound, nothing is written and the exit status is 1.",
    .example = "clusters/FullCbbTwoSpines.cables -o tables",
    .options = options,
    .run = run_route,
    .table = "files",
    .gives_verdict = true,
};
