#include "commands/check.h"

#include "analysis/info/rates.h"
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/text/json.h"
#include "report/check.h"

enum {
    MOST_FOR_SEARCH = 1000 /* switches of a plane; past that, balanced would hold up the verdict */
};

/* On one lane, which is all that a stock OpenSM can be given. An engine that declines the fabric is
 * no cure, and no error. Returns the evidence of its finding, or NULL. */
static json_t *try_cure(const IbfLoaded *loaded, const char *name, const char *how,
                        IbfRouteOptions route_options, IbfCheckOptions options, json_t *list)
{
    route_options.lanes = 1;
    options.bound = options.count_up_down = options.multicast_loops = false;
    const IbfEngine *engine = ibf_engine_find(name, NULL);
    g_autoptr(IbfRouting) routing = ibf_route(loaded->fabric, engine, &route_options, NULL);
    g_autoptr(IbfCheck) check =
        routing ? ibf_check_new(loaded->fabric, routing, &options, NULL) : NULL;
    if (!check || !ibf_check_passes(check))
        return NULL;
    json_t *evidence = ibf_findings_add(
        loaded->findings, IBF_SEVERITY_NOTE, "cure",
        "verified: %s on 1 lane has no loop, and a worst link load of %" G_GUINT64_FORMAT "; %s",
        name, check->max_link_load, how);
    ibf_describe_routing(evidence, routing);
    json_object_set_new(evidence, "max_link_load", ibf_json_count(check->max_link_load));
    json_array_append(list, evidence);
    return evidence;
}

static void find_cures(const IbfLoaded *loaded, IbfRouteOptions route_options,
                       IbfCheckOptions options, json_t *list)
{
    try_cure(loaded, "updn", "`opensm -R updn`, with the same roots, makes these tables",
             route_options, options, list);
    const IbfGraph *graph = options.min_hops->graph;
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    bool large = false;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        large |= graph->planes[p].switch_count > MOST_FOR_SEARCH;
        if (graph->planes[p].switch_count)
            g_array_append_val(roots, graph->planes[p].switches[0].node);
    }
    if (try_cure(loaded, large ? "ftree" : "balanced",
                 "`ibfab route` writes these tables for OpenSM", route_options, options, list) ||
        !large)
        return;
    /* From any one root, ftree routes a plane that is no tree. */
    route_options.roots = (const IbfNodeId *)roots->data;
    route_options.root_count = roots->len;
    json_t *names = json_array();
    for (guint i = 0; i < roots->len; i++)
        json_array_append_new(names,
                              json_string(loaded->fabric->nodes[route_options.roots[i]].name));
    g_autofree char *how = g_strdup_printf(
        "that is with --roots naming %s%s; balanced takes longer, and spreads the load better",
        json_string_value(json_array_get(names, 0)),
        roots->len > 1 ? " and a switch of each other plane" : "");
    json_object_set_new(try_cure(loaded, "ftree", how, route_options, options, list), "roots",
                        names);
}

IbfCheck *ibf_loaded_check_new(IbfLoaded *loaded, const IbfRouting *routing, json_t *data,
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
    ibf_describe_routing(data, routing);
    ibf_check_describe(data, check, loaded->fabric);
    if (ibf_call_takes(loaded->call, "links") && ibf_call_flag(loaded->call, "links"))
        json_object_set_new(data, "links",
                            ibf_check_links_json(check, loaded->fabric, routing->graph));
    json_t *list = json_array();
    json_object_set_new(data, "cures", list);
    if (check->loop_count)
        find_cures(loaded, route_options, options, list);
    return ibf_monitor_check(options.monitor, error) ? g_steal_pointer(&check) : NULL;
}

bool ibf_loaded_check(IbfLoaded *loaded, const IbfRouting *routing, IbfResult *result,
                      GError **error)
{
    g_autoptr(IbfCheck) check = ibf_loaded_check_new(loaded, routing, result->data, error);
    if (check)
        ibf_loaded_offer_verdict(loaded, routing, IBF_VERDICT_SOUND);
    return check != NULL;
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
    IBF_OPTION(.name = "switch-paths", .type = IBF_OPTION_FLAG,
               .help = "also check paths from switches, and to anything that has a LID"),
    IBF_OPTION(.name = "multicast-loops", .type = IBF_OPTION_FLAG,
               .help = "let recorded multicast trees close credit loops too"),
    IBF_OPTION(.name = "up-down", .type = IBF_OPTION_FLAG,
               .help = "make a path that goes down and then up a fault"),
    IBF_OPTION(.name = "links", .type = IBF_OPTION_FLAG,
               .help = "list the load of every link between switches"),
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
    .write_text = ibf_write_check,
    .table = "links",
    .gives_verdict = true,
};
