#include "analysis/path/trace.h"

json_t *ibf_shared_link_json(const IbfSharedLink *link, const IbfFabric *fabric)
{
    json_t *paths = json_array();
    for (guint i = 0; i < link->paths->len; i++)
        json_array_append_new(paths, json_integer(g_array_index(link->paths, guint, i)));
    return json_pack("{s:o, s:o, s:o}", "from", ibf_port_json(fabric, link->port), "to",
                     ibf_port_json(fabric, fabric->ports[link->port].peer), "paths", paths);
}

static void report_shared(const IbfSharedLink *link, const IbfFabric *fabric, IbfFindings *findings)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < link->paths->len; i++) {
        const char *joint = i + 1 < link->paths->len ? ", " : " and ";
        g_string_append_printf(numbers, "%s%u", i ? joint : "",
                               g_array_index(link->paths, guint, i));
    }
    g_autofree char *from = ibf_fabric_port_name(fabric, link->port);
    g_autofree char *to = ibf_fabric_port_name(fabric, fabric->ports[link->port].peer);
    json_object_update_new(ibf_findings_add(findings, IBF_SEVERITY_NOTE, "shared-link",
                                            "paths %s share the link from %s to %s", numbers->str,
                                            from, to),
                           ibf_shared_link_json(link, fabric));
}

static void report_lost(const IbfPathInfo *path, guint number, IbfFindings *findings)
{
    json_t *evidence = ibf_findings_add(
        findings, path->in_doubt ? IBF_SEVERITY_UNDETERMINED : IBF_SEVERITY_FAULT, "unreachable",
        "path %u does not arrive: %s%s%s", number, path->in_doubt ? "as far as was recorded, " : "",
        path->lost_at == IBF_NONE ? "" : "switch ", path->fault);
    json_object_set_new(evidence, "path", json_integer(number));
}

IbfTrace *ibf_trace_new(const IbfFabric *fabric, GPtrArray *paths)
{
    IbfTrace *trace = g_new(IbfTrace, 1);
    *trace = (IbfTrace){g_ptr_array_ref(paths), g_array_new(FALSE, FALSE, sizeof(IbfSharedLink)),
                        ibf_findings_new()};
    g_autofree GArray **by_port = g_new0(GArray *, fabric->port_count);
    g_autoptr(GArray) crossed = g_array_new(FALSE, FALSE, sizeof(IbfSharedLink));
    for (guint number = 1; number <= paths->len; number++) {
        const IbfPathInfo *path = ibf_path_info(paths->pdata[number - 1]);
        if (path->fault)
            report_lost(path, number, trace->findings);
        for (const IbfPathStep *step = path->steps; step < path->steps + path->step_count; step++) {
            GArray *users = by_port[step->port];
            if (!users) {
                users = by_port[step->port] = g_array_new(FALSE, FALSE, sizeof number);
                g_array_append_vals(crossed, &(IbfSharedLink){step->port, users}, 1);
            }
            if (!users->len || g_array_index(users, guint, users->len - 1) != number)
                g_array_append_val(users, number);
        }
    }
    IBF_EACH (const IbfSharedLink *, link, crossed) {
        if (link->paths->len > 1) {
            g_array_append_vals(trace->shared_links, link, 1);
            report_shared(link, fabric, trace->findings);
        } else {
            g_array_unref(link->paths);
        }
    }
    return trace;
}

void ibf_trace_free(IbfTrace *trace)
{
    for (guint i = 0; i < trace->shared_links->len; i++)
        g_array_unref(g_array_index(trace->shared_links, IbfSharedLink, i).paths);
    g_array_unref(trace->shared_links);
    g_ptr_array_unref(trace->paths);
    ibf_findings_free(trace->findings);
    g_free(trace);
}
