#include <ibfab/lids.h>
#include <stdlib.h>

#include "analysis/route/loadable.h"
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"
#include "report/check.h"
#include "report/loading.h"
#include "report/tables.h"
#include "report/text/text.h"
#include "routing/engines/dmodk/ftree.h"

enum {
    USUAL_LANES = 8
};

typedef struct {
    IbfLoaded *loaded;
    const IbfEngine *engine; /* NULL for recorded tables */
    IbfRouteOptions route_options;
    IbfCheckOptions check_options;
} Task;

/* Routes again with the lanes that hardware usually has, unless that cannot be better. */
static json_t *try_more_lanes(Task task, const IbfCheck *check)
{
    const bool passes = ibf_check_passes(check);
    if (!task.engine || ibf_call_has(task.loaded->call, "lanes") ||
        (passes && check->max_link_load <= check->link_load_bound.load))
        return json_null();
    task.route_options.lanes = USUAL_LANES;
    task.check_options.bound = false;
    const IbfFabric *fabric = task.loaded->fabric;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, task.engine, &task.route_options, NULL);
    g_autoptr(IbfCheck) other = routing && routing->lanes > 1
                                    ? ibf_check_new(fabric, routing, &task.check_options, NULL)
                                    : NULL;
    if (!other || !ibf_check_passes(other) ||
        (passes && other->max_link_load >= check->max_link_load))
        return json_null();
    return json_pack("{s:i, s:o}", "lanes", (int)routing->lanes, "max_link_load",
                     ibf_json_count(other->max_link_load));
}

static bool is_made_up(const IbfFabric *fabric)
{
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++)
        if (node->guid_made_up || (node->ports_made_up && node->kind == IBF_NODE_SWITCH))
            return true;
    return false;
}

/* What the files would lose of the routing is a fault, unless it was asked for by name. */
static void judge_for_loading(const IbfLoaded *loaded, const IbfRouting *routing)
{
    bool adaptive = false;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        adaptive |= routing->tables[p].groups.bits != NULL;
    if (adaptive)
        ibf_findings_add(loaded->findings,
                         loaded->record ? IBF_SEVERITY_FAULT : IBF_SEVERITY_WARNING,
                         "static-entries-only",
                         "the files hold one port for each LID, not the adaptive port groups");
    const bool asked = ibf_call_has(loaded->call, "lanes");
    if (routing->lanes > 1)
        ibf_findings_add(loaded->findings, asked ? IBF_SEVERITY_WARNING : IBF_SEVERITY_FAULT,
                         "lanes-not-loadable",
                         "stock OpenSM cannot load path SLs from a file, and on one lane these "
                         "tables may deadlock%s",
                         asked ? "" : "; --lanes allows them for study");
    ibf_find_unrouted_switches(loaded->fabric, routing, loaded->sm, loaded->findings);
    if (is_made_up(loaded->fabric))
        ibf_findings_add(
            loaded->findings, IBF_SEVERITY_WARNING, "made-up-guids",
            "GUIDs or port numbers are made up, so the tables fit a simulation of this "
            "design; for real switches, route a dump of them");
}

static IbfRouting *obtain_routing(Task *task, GError **error)
{
    const IbfCall *call = task->loaded->call;
    if (ibf_call_has(call, "tables"))
        return ibf_loaded_routing(task->loaded, NULL, error);
    task->engine = ibf_context_find_engine(
        call->context, ibf_call_text(call, "engine", IBF_ENGINE_FOR_NEW_TABLES), error);
    task->route_options.lanes = (unsigned)ibf_call_integer(call, "lanes", 1);
    IbfRouting *routing =
        task->engine ? ibf_route(task->loaded->fabric, task->engine, &task->route_options, error)
                     : NULL;
    if (routing)
        ibf_findings_extend(task->loaded->findings, routing->findings);
    return routing;
}

/* The hosts of the planes that are fat trees, if the engine routes those as ftree does. */
static GArray *order_hosts(const Task *task, const IbfGraph *graph)
{
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    if (task->engine != &ibf_engine_ftree && task->engine != &ibf_engine_balanced)
        return hosts;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint32_t *order =
            plane->link_count ? ibf_ftree_host_order_new(plane, task->route_options.roots,
                                                         task->route_options.root_count)
                              : NULL;
        for (uint32_t i = 0; order && i < plane->host_count; i++)
            g_array_append_val(hosts, plane->destinations[order[i]].port);
    }
    return hosts;
}

/* A service starts OpenSM in another folder, so the path is absolute. */
static json_t *describe_loading(const char *folder, const IbfFabric *fabric, const IbfGraph *graph,
                                const json_t *files)
{
    const char *lids = NULL;
    IBF_FOR_EACH (file, files)
        if (!lids && g_str_has_prefix(ibf_get_text(file, "file"), "guid2lid"))
            lids = ibf_get_text(file, "file");
    json_int_t subnets = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++)
        subnets += graph->planes[p].host_count > 0;
    char *absolute = realpath(folder, NULL);
    json_t *loading =
        json_pack("{s:o, s:s, s:I, s:b}", "folder", ibf_json_text(absolute ? absolute : folder),
                  "lids", lids, "subnets", subnets, "simulation_only", is_made_up(fabric));
    free(absolute);
    return loading;
}

static bool write_if_safe(const Task *task, const IbfRouting *routing, const char *folder,
                          IbfResult *result, GError **error)
{
    const IbfLoaded *loaded = task->loaded;
    judge_for_loading(loaded, routing);
    const bool possible = ibf_fabric_takes_tables(loaded->fabric, result->findings);
    const IbfVerdict verdict = ibf_findings_verdict(result->findings);
    ibf_result_set(result, "files", json_array());
    ibf_result_set(result, "loading", json_null());
    if (!possible || (verdict != IBF_VERDICT_SOUND && !ibf_call_flag(loaded->call, "force"))) {
        ibf_findings_add(result->findings,
                         verdict == IBF_VERDICT_FAULTY ? IBF_SEVERITY_FAULT
                                                       : IBF_SEVERITY_UNDETERMINED,
                         "tables-refused", "nothing is written, because the verdict is %s%s",
                         ibf_verdict_name(verdict),
                         possible ? "; route --force writes the tables for study" : "");
        return true;
    }
    g_autoptr(GArray) host_order = order_hosts(task, routing->graph);
    const IbfTableExtras extras = {verdict == IBF_VERDICT_SOUND && routing->lanes == 1, host_order,
                                   loaded->call->inputs};
    json_t *files = ibf_write_tables(folder, loaded->fabric, routing, loaded->min_hops, &extras,
                                     result->findings, error);
    if (!files)
        return false;
    ibf_result_set(result, "files", files);
    if (extras.loadable)
        ibf_result_set(result, "loading",
                       describe_loading(folder, loaded->fabric, routing->graph, files));
    return true;
}

static bool run_route(const IbfCall *call, IbfResult *result, GError **error)
{
    g_autofree char *folder = ibf_call_path(call, "output");
    if (g_str_equal(ibf_call_text(call, "output", ""), "-") ||
        (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR)))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "%s is not a folder, and route writes several files", folder);
    g_auto(IbfLoaded) loaded = {0};
    Task task = {.loaded = &loaded};
    if (!ibf_loaded_load(&loaded, call, result, error) ||
        !ibf_loaded_route_options(&loaded, &task.route_options, error) ||
        !ibf_loaded_check_options(&loaded, &task.check_options, error))
        return false;
    task.check_options.bound = true;
    g_autoptr(IbfRouting) routing = obtain_routing(&task, error);
    g_autoptr(IbfCheck) check =
        routing ? ibf_loaded_verdict(&loaded, routing, &task.check_options, false, error) : NULL;
    if (!check)
        return false;
    ibf_describe_routing(result->data, routing);
    ibf_check_describe(result->data, check, loaded.fabric);
    ibf_result_set(result, "lmc", json_integer(ibf_fabric_lmc(loaded.fabric)));
    ibf_result_set(result, "folder", ibf_json_text(ibf_call_text(call, "output", NULL)));
    ibf_result_set(result, "with_more_lanes", try_more_lanes(task, check));
    return ibf_monitor_check(task.route_options.monitor, error) &&
           write_if_safe(&task, routing, folder, result, error);
}

static void write_route(const json_t *data, GString *out)
{
    ibf_write_check(data, out);
    const json_t *more = json_object_get(data, "with_more_lanes");
    if (json_is_object(more))
        g_string_append_printf(out,
                               "\nWith --lanes %lld: no loop, and a worst link load of %s. Stock "
                               "OpenSM cannot load that.\n",
                               ibf_get_integer(more, "lanes"),
                               ibf_digits(ibf_get_integer(more, "max_link_load")).text);
    ibf_write_loading(data, out);
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_OPTION(.name = "output", .letter = 'o', .type = IBF_OPTION_PATH, .value_name = "DIR",
               .help = "the folder to write to", .required = true, .written = true),
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_NEW_TABLES),
    &ibf_option_tables,
    &ibf_option_roots,
    IBF_OPTION(.name = "lanes", .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "use at most N virtual lanes (default: 1, which stock OpenSM can load)",
               .min = 1, .max = IBF_MAX_LANES),
    &ibf_option_seed,
    &ibf_option_partial_planes,
    IBF_OPTION(.name = "force", .type = IBF_OPTION_FLAG,
               .help = "write tables for study even if the verdict is not sound"),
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
    .write_text = write_route,
    .table = "files",
    .gives_verdict = true,
};
