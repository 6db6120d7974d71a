#include "analysis/route/write.h"

#include <ibfab/lids.h>
#include <stdlib.h>

#include "analysis/route/loadable.h"
#include "routing/engines/dmodk/ftree.h"

static bool is_made_up(const IbfFabric *fabric)
{
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++)
        if (node->guid_made_up || (node->ports_made_up && node->kind == IBF_NODE_SWITCH))
            return true;
    return false;
}

/* What the files would lose of the routing is a fault, unless it was asked for by name. */
static void judge_for_loading(const IbfFabric *fabric, const IbfRouting *routing,
                              const IbfWriteOptions *options, IbfFindings *findings)
{
    if (ibf_routing_is_adaptive(routing))
        ibf_findings_add(findings, options->from_files ? IBF_SEVERITY_FAULT : IBF_SEVERITY_WARNING,
                         "static-entries-only",
                         "the files hold one port for each LID, not the adaptive port groups");
    const bool asked = options->lanes_allowed;
    if (routing->lanes > 1)
        ibf_findings_add(findings, asked ? IBF_SEVERITY_WARNING : IBF_SEVERITY_FAULT,
                         "lanes-not-loadable",
                         "stock OpenSM cannot load path SLs from a file, and on one lane these "
                         "tables may deadlock%s",
                         asked ? "" : "; --lanes allows them for study");
    ibf_find_unrouted_switches(fabric, routing, options->check.sm ? *options->check.sm : IBF_NONE,
                               findings);
    if (is_made_up(fabric))
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "made-up-guids",
            "GUIDs or port numbers are made up, so the tables fit a simulation of this "
            "design; for real switches, route a dump of them");
}

/* The hosts of the planes that are fat trees. */
static GArray *order_hosts(const IbfGraph *graph, const IbfNodeId *roots, uint32_t root_count)
{
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint32_t *order =
            plane->link_count ? ibf_ftree_host_order_new(plane, roots, root_count) : NULL;
        for (uint32_t i = 0; order && i < plane->host_count; i++)
            g_array_append_val(hosts, plane->destinations[order[i]].port);
    }
    return hosts;
}

static void describe_loading(IbfWrittenTables *written, const char *path, const IbfFabric *fabric,
                             const IbfGraph *graph)
{
    char *absolute = realpath(path, NULL);
    written->absolute_folder = g_utf8_make_valid(absolute ? absolute : path, -1);
    free(absolute);
    for (guint i = 0; !written->lids_file && i < written->files->len; i++) {
        const IbfTableFile *file = written->files->pdata[i];
        if (g_str_has_prefix(file->name, "guid2lid"))
            written->lids_file = file->name;
    }
    for (uint32_t p = 0; p < graph->plane_count; p++)
        written->subnets += graph->planes[p].host_count > 0;
    written->simulation_only = is_made_up(fabric);
}

static GPtrArray *write_files(const IbfFabric *fabric, const IbfRouting *routing,
                              const IbfWriteOptions *options, bool loadable, IbfFindings *findings,
                              GError **error)
{
    const IbfCheckOptions *given = &options->check;
    g_autoptr(IbfMinHops) hops =
        ibf_min_hops_obtain(given->min_hops, fabric, given->threads, error);
    if (!hops)
        return NULL;
    g_autofree IbfHopMatrix *planes = g_new(IbfHopMatrix, routing->graph->plane_count);
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        planes[p] = (IbfHopMatrix){hops->planes[p].cells, hops->planes[p].stride};
    g_autoptr(GArray) order =
        options->order_hosts ? order_hosts(routing->graph, given->roots, given->root_count) : NULL;
    return ibf_write_tables(options->path, fabric, routing,
                            &(IbfTableOptions){planes, loadable, order, options->inputs}, findings,
                            error);
}

bool ibf_can_hold_tables(const char *name, const char *path, GError **error)
{
    if (g_str_equal(name, "-") ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "%s is not a folder, and route writes several files", path);
    return true;
}

IbfWrittenTables *ibf_write_if_safe(const IbfFabric *fabric, const IbfRouting *routing,
                                    const IbfWriteOptions *options, IbfFindings *findings,
                                    GError **error)
{
    if (!ibf_can_hold_tables(options->name, options->path, error))
        return NULL;
    if (!options->checked) {
        g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, &options->check, error);
        if (!check)
            return NULL;
        ibf_findings_extend(findings, routing->findings);
        ibf_findings_extend(findings, ibf_check_findings(check));
    }
    judge_for_loading(fabric, routing, options, findings);
    const bool possible = ibf_fabric_takes_tables(fabric, findings);
    const IbfVerdict verdict = ibf_findings_verdict(findings);
    const bool refused = !possible || (verdict != IBF_VERDICT_SOUND && !options->force);
    const bool loadable = verdict == IBF_VERDICT_SOUND && routing->lanes == 1;
    if (refused)
        ibf_findings_add(findings,
                         verdict == IBF_VERDICT_FAULTY ? IBF_SEVERITY_FAULT
                                                       : IBF_SEVERITY_UNDETERMINED,
                         "tables-refused", "nothing is written, because the verdict is %s%s",
                         ibf_verdict_name(verdict),
                         possible ? "; route --force writes the tables for study" : "");
    GPtrArray *files = refused ? g_ptr_array_new()
                               : write_files(fabric, routing, options, loadable, findings, error);
    if (!files)
        return NULL;
    IbfWrittenTables *written = g_new(IbfWrittenTables, 1);
    *written =
        (IbfWrittenTables){.folder = options->name, .lmc = ibf_fabric_lmc(fabric), .files = files};
    if (loadable)
        describe_loading(written, options->path, fabric, routing->graph);
    return written;
}

void ibf_written_tables_free(IbfWrittenTables *written)
{
    g_ptr_array_unref(written->files);
    g_free(written->absolute_folder);
    g_free(written);
}
