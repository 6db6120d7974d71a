#include "commands/check.h"

#include "analysis/info/rates.h"
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "report/check.h"
#include "report/page/charts.h"

IbfCheck *ibf_loaded_full_check(IbfLoaded *loaded, const IbfRouting *routing, IbfCures *cures,
                                GError **error)
{
    IbfRouteOptions route_options;
    IbfCheckOptions options;
    if (!ibf_loaded_route_options(loaded, &route_options, error) ||
        !ibf_loaded_check_options(loaded, &options, error))
        return NULL;
    options.count_up_down = options.bound = true;
    g_autoptr(IbfCheck) check = ibf_loaded_verdict(loaded, routing, &options, false, error);
    if (!check)
        return NULL;
    *cures = ibf_find_cures(check, loaded->fabric, route_options, options, loaded->findings);
    return ibf_monitor_check(options.monitor, error) ? g_steal_pointer(&check) : NULL;
}

bool ibf_loaded_check(IbfLoaded *loaded, const IbfRouting *routing, IbfResult *result,
                      GError **error)
{
    static const IbfColumn link_columns[] = {
        {.key = "from", .title = "From"},
        {.key = "to", .title = "To"},
        {.key = "load", .title = "Paths"},
        {0},
    };
    IbfCures cures;
    g_autoptr(IbfCheck) check = ibf_loaded_full_check(loaded, routing, &cures, error);
    if (!check)
        return false;
    ibf_loaded_offer_verdict(loaded, routing, IBF_VERDICT_SOUND);
    g_autoptr(GArray) links = ibf_call_flag(loaded->call, "links")
                                  ? ibf_check_link_loads(check, loaded->fabric, NULL)
                                  : NULL;
    ibf_check_to_json(result->data, check, loaded->fabric, routing, links, &cures);
    ibf_write_check(result->text, check, loaded->fabric, routing,
                    ibf_findings_verdict(result->findings), &result->ar_updn);
    if (result->command == &ibf_command_check)
        ibf_chart_hops(result->charts, check);
    if (links) {
        g_string_append_c(result->text, '\n');
        result->columns = link_columns;
    }
    return true;
}

static bool run_check(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_loaded_load(&loaded, call, result, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_running_tables(&loaded, error);
    if (!routing)
        return false;
    ibf_find_slow_links(loaded.fabric, routing->graph, result->findings);
    return ibf_loaded_check(&loaded, routing, result, error);
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_ONE_FABRIC_OPTIONS,
    &ibf_option_partial_planes,
    IBF_FLAG("switch-paths",
             .help = "also check paths from switches, and to anything that has a LID"),
    IBF_FLAG("multicast-loops", .help = "let recorded multicast trees close credit loops too"),
    IBF_FLAG("up-down", .help = "make a path that goes down and then up a fault"),
    IBF_FLAG("links", .help = "list the load of every link between switches"),
    NULL,
};

const IbfCommand ibf_command_check = {
    .name = "check",
    .summary = "is every pair reachable, and the routing free of credit loops?",
    .description = "Follows the tables from every host to each LID of every other, and names the\n"
                   "cause of all that is lost. The exit status is 1 unless the verdict is sound.",
    .example = "clusters/Ring.cables",
    .options = options,
    .run = run_check,
    .table = "links",
    .gives_verdict = true,
};
