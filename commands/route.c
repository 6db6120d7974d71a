#include <ibfab/lids.h>
#include <string.h>

#include "commands/subject.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"
#include "report/check.h"
#include "report/tables.h"
#include "report/text.h"
#include "routing/ftree/ftree.h"

enum {
    USUAL_LANES = 8
};

typedef struct {
    IbfSubject *subject;
    const IbfEngine *engine; /* NULL for recorded tables */
    IbfRouteOptions route_options;
    IbfCheckOptions check_options;
} Task;

/* Routes again with the lanes that hardware usually has, unless that cannot be better. */
static json_t *try_more_lanes(Task task, const IbfCheck *check)
{
    const bool passes = ibf_check_passes(check);
    if (!task.engine || ibf_call_has(task.subject->call, "lanes") ||
        (passes && check->max_link_load <= check->link_load_bound.load))
        return json_null();
    task.route_options.lanes = USUAL_LANES;
    task.check_options.bound = false;
    const IbfFabric *fabric = task.subject->fabric;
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

/* What stands between these files and a running fabric. */
static void add_caveats(const IbfFabric *fabric, const IbfRouting *routing, IbfFindings *findings)
{
    bool made_up = false, adaptive = false;
    uint64_t unmanaged = 0;
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        made_up |= fabric->nodes[node].guid_made_up;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        adaptive |= routing->tables[p].groups.bits != NULL;
        for (uint32_t i = 0; i < plane->leaf_count; i++)
            for (uint32_t column = plane->host_column_count; column < plane->column_count; column++)
                unmanaged +=
                    ibf_tables_row(&routing->tables[p], plane->leaves[i])[column] == IBF_NO_ROUTE;
    }
    if (made_up)
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "made-up-guids",
            "the GUIDs are made up, so the tables fit a simulation of this design; for "
            "real switches, route a dump of them");
    if (adaptive)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "static-entries-only",
                         "the files hold one port for each LID, not the adaptive port groups");
    if (routing->lanes > 1)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "lanes-not-loadable",
                         "stock OpenSM cannot load path SLs from a file, and on one lane these "
                         "tables may deadlock");
    if (unmanaged)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "switches-unrouted",
                         "the switches that have hosts lack %" G_GUINT64_FORMAT
                         " entries for LIDs of switches and other nodes that are not hosts",
                         unmanaged);
}

static IbfRouting *obtain_routing(Task *task, GError **error)
{
    const IbfCall *call = task->subject->call;
    if (ibf_call_has(call, "tables"))
        return ibf_subject_routing(task->subject, NULL, error);
    task->engine =
        ibf_context_find_engine(call->context, ibf_call_text(call, "engine", "balanced"), error);
    task->route_options.lanes = (unsigned)ibf_call_integer(call, "lanes", 1);
    IbfRouting *routing =
        task->engine ? ibf_route(task->subject->fabric, task->engine, &task->route_options, error)
                     : NULL;
    if (routing)
        ibf_findings_extend(task->subject->findings, routing->findings);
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

static bool run_route(const IbfCall *call, IbfResult *result, GError **error)
{
    g_autofree char *folder = ibf_call_path(call, "output");
    if (g_str_equal(ibf_call_text(call, "output", ""), "-") ||
        (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR)))
        return ibf_fail(error, IBF_ERROR_USAGE,
                        "%s is not a folder, and route writes several files", folder);
    g_auto(IbfSubject) subject = {0};
    Task task = {.subject = &subject};
    if (!ibf_subject_load(&subject, call, result, error) ||
        !ibf_subject_route_options(&subject, &task.route_options, error))
        return false;
    task.check_options = (IbfCheckOptions){.threads = task.route_options.threads,
                                           .min_hops = subject.min_hops,
                                           .partial_planes = ibf_call_flag(call, "partial-planes"),
                                           .bound = true,
                                           .monitor = task.route_options.monitor};
    g_autoptr(IbfRouting) routing = obtain_routing(&task, error);
    g_autoptr(IbfCheck) check =
        routing ? ibf_check_new(subject.fabric, routing, &task.check_options, error) : NULL;
    if (!check)
        return false;
    ibf_describe_routing(result->data, routing);
    ibf_check_describe(result->data, check, subject.fabric);
    ibf_findings_extend(result->findings, check->findings);
    ibf_result_set(result, "lmc", json_integer(ibf_fabric_lmc(subject.fabric)));
    ibf_result_set(result, "folder", ibf_json_text(ibf_call_text(call, "output", NULL)));
    ibf_result_set(result, "with_more_lanes", try_more_lanes(task, check));
    if (!ibf_monitor_check(task.route_options.monitor, error))
        return false;

    const bool writes = ibf_check_passes(check) || ibf_call_flag(call, "force");
    g_autoptr(GArray) host_order = order_hosts(&task, routing->graph);
    json_t *files = writes ? ibf_write_tables(folder, subject.fabric, routing, subject.min_hops,
                                              host_order, result->findings, error)
                           : json_array();
    if (!files)
        return false;
    ibf_result_set(result, "files", files);
    if (writes)
        add_caveats(subject.fabric, routing, result->findings);
    else
        ibf_findings_add(
            result->findings, IBF_SEVERITY_FAULT, "tables-refused",
            "nothing is written, because the tables %s; --force writes them as they are",
            check->loop_count ? "have a credit loop" : "strand pairs");
    return true;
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
    const json_t *files = json_object_get(data, "files");
    if (!json_array_size(files))
        return;
    g_string_append_printf(out, "\nWritten to %s:\n", ibf_get_text(data, "folder"));
    ibf_write_table(
        out, files,
        (const IbfColumn[]){{"file", "File", 0, false}, {"content", "Holds", 0, false}, {0}}, 0);
    const char *folder = ibf_get_text(data, "folder");
    const bool plain = !folder[strspn(folder, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./")];
    g_autofree char *word = plain ? g_strdup(folder) : g_shell_quote(folder);
    if (ibf_get_integer(data, "lanes") == 1)
        g_string_append_printf(
            out,
            "\nTo load them, copy guid2lid to the cache folder of OpenSM, and run:\n"
            "opensm -R file -U %s/opensm-lfts.dump -l %lld\n",
            word, ibf_get_integer(data, "lmc"));
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_OPTION(.name = "output", .letter = 'o', .type = IBF_OPTION_PATH, .value_name = "DIR",
               .help = "the folder to write to", .required = true),
    IBF_ENGINE_OPTION("balanced"),
    &ibf_option_tables,
    &ibf_option_roots,
    IBF_OPTION(.name = "lanes", .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "use at most N virtual lanes (default: 1, which stock OpenSM can load)",
               .min = 1, .max = IBF_MAX_LANES),
    &ibf_option_seed,
    &ibf_option_partial_planes,
    IBF_OPTION(.name = "force", .type = IBF_OPTION_FLAG,
               .help = "write tables even if they loop or strand pairs"),
    NULL,
};

const IbfCommand ibf_command_route = {
    .name = "route",
    .summary = "write verified tables to load into OpenSM",
    .description =
        "Routes the fabric and checks the tables. If they have a credit loop or strand a\n"
        "pair, nothing is written and the exit status is 1.",
    .example = "clusters/FullCbbTwoSpines.cables -o tables",
    .options = options,
    .run = run_route,
    .write_text = write_route,
    .table = "files",
    .gives_verdict = true,
};
