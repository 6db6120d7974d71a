#include "analysis/check/manager.h"

#include "analysis/path/path.h"
#include "ibsim/base/text/json.h"

/* The hosts whose way to the manager or back is lost, and the first such way. */
typedef struct {
    uint32_t hosts;
    IbfExample path;
    IbfPathEnd end;
    IbfHop last;
} Cut;

/* cuts is by kind of loss. Is true if the path to the destination's first LID is lost. */
static bool is_cut(const IbfScope *scope, uint32_t source, uint32_t destination, GArray *hops,
                   Cut *cuts)
{
    const IbfPlane *plane = scope->plane;
    const uint32_t column = plane->destinations[destination].column;
    const IbfPathEnd end =
        ibf_path_follow(scope->fabric, plane, scope->tables, source, destination, column, hops);
    if (end == IBF_PATH_ARRIVES)
        return false;
    const IbfHop last = g_array_index(hops, IbfHop, hops->len - 1);
    Cut *cut =
        &cuts[ibf_path_loss_kind(plane, scope->tables, source, destination, column, last.sw, end)];
    if (!cut->hosts++)
        *cut = (Cut){1, {1, source, destination, column}, end, last};
    return true;
}

static void report_cut(const IbfScope *scope, uint32_t manager, const Cut *cut,
                       IbfSeverity severity, IbfFindings *findings)
{
    if (!cut->hosts)
        return;
    g_autofree char *name =
        ibf_fabric_port_name(scope->fabric, scope->plane->destinations[manager].port);
    g_autofree char *ends = ibf_example_text(scope, cut->path);
    g_autofree char *action = ibf_path_end_text(scope->fabric, scope->plane, cut->end, cut->last.sw,
                                                cut->last.out, ibf_example_lid(scope, cut->path));
    json_t *evidence = ibf_findings_add(
        findings, severity, "manager-unreachable",
        "%u host%s no path to the subnet manager on %s, or none back: %s, switch %s %s", cut->hosts,
        cut->hosts == 1 ? " has" : "s have", name, ends, ibf_scope_switch_name(scope, cut->last.sw),
        action);
    json_object_set_new(evidence, "manager", ibf_scope_end_json(scope, manager));
    json_object_set_new(evidence, "hosts", ibf_json_count(cut->hosts));
    json_object_set_new(evidence, "example", ibf_example_json(scope, cut->path));
}

void ibf_check_manager(const IbfScope *scope, uint32_t manager, IbfCheck *check)
{
    if (manager < scope->plane->host_count)
        return;
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    Cut cuts[IBF_LOSS_KINDS] = {0};
    for (uint32_t host = 0; host < scope->plane->host_count; host++)
        check->unmanaged_hosts +=
            is_cut(scope, host, manager, hops, cuts) || is_cut(scope, manager, host, hops, cuts);
    report_cut(scope, manager, &cuts[IBF_LOSS_CERTAIN], IBF_SEVERITY_FAULT, check->findings);
    report_cut(scope, manager, &cuts[IBF_LOSS_IN_DOUBT], IBF_SEVERITY_UNDETERMINED,
               check->findings);
}

/* It is no fault: on a tree that lacks a cable, ftree and updn leave such entries unset. */
void ibf_check_switch_lids(const IbfScope *scope, IbfCheck *check)
{
    const IbfPlane *plane = scope->plane;
    g_autoptr(GArray) lost =
        ibf_unreached_destinations(plane, scope->tables, plane->switches[0].self, true);
    if (!lost->len)
        return;
    const uint32_t *ends = (const uint32_t *)lost->data;
    json_t *names = json_array();
    for (guint i = 0; i < lost->len; i++)
        json_array_append_new(
            names, ibf_json_text(ibf_scope_switch_name(scope, plane->destinations[ends[i]].sw)));
    json_t *evidence =
        ibf_findings_add(check->findings, IBF_SEVERITY_WARNING, "switch-unreachable",
                         "some hosts have no path to %s%s (%u of %u switches). That is a fault "
                         "if the subnet manager runs there; --sm says where it does",
                         ibf_scope_switch_name(scope, plane->destinations[ends[0]].sw),
                         lost->len > 1 ? " and others" : "", lost->len, plane->switch_count);
    json_object_set_new(evidence, "switches", names);
}
