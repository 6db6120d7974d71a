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
    json_t *name = ibf_scope_end_json(scope, manager),
           *example = ibf_example_json(scope, cut->path);
    g_autofree char *deed = ibf_path_end_text(scope->fabric, scope->plane, cut->end, cut->last.sw,
                                              cut->last.out, ibf_example_lid(scope, cut->path));
    json_t *evidence = ibf_findings_add(
        findings, severity, "manager-unreachable",
        "%u host%s no path to the subnet manager on %s, or none back: from %s to %s, switch %s %s",
        cut->hosts, cut->hosts == 1 ? " has" : "s have", json_string_value(name),
        ibf_get_text(example, "from"), ibf_get_text(example, "to"),
        ibf_scope_switch_name(scope, cut->last.sw), deed);
    json_object_set_new(evidence, "manager", name);
    json_object_set_new(evidence, "hosts", ibf_json_count(cut->hosts));
    json_object_set_new(evidence, "example", example);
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

static bool loses_a_host(const IbfScope *scope, const IbfTree *tree, uint32_t destination)
{
    const IbfPlane *plane = scope->plane;
    for (const uint16_t *sw = plane->leaves; tree->broken && sw < plane->leaves + plane->leaf_count;
         sw++)
        if (!ibf_tree_arrives(tree, *sw) &&
            ibf_path_loss_kind(plane, scope->tables, plane->switches[*sw].first_host, destination,
                               plane->destinations[destination].column, tree->culprit[*sw],
                               IBF_PATH_NO_ENTRY) == IBF_LOSS_CERTAIN)
            return true;
    return false;
}

/* It is no fault: on a tree that lacks a cable, ftree and updn leave such entries unset. */
void ibf_check_switch_lids(const IbfScope *scope, IbfCheck *check)
{
    const IbfPlane *plane = scope->plane;
    g_autoptr(json_t) names = json_array();
    g_auto(IbfTree) tree;
    ibf_tree_init(&tree, plane);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfDestination *self = &plane->destinations[plane->switches[sw].self];
        ibf_tree_follow_hosts(&tree, scope->tables, self, self->column);
        if (loses_a_host(scope, &tree, plane->switches[sw].self))
            json_array_append_new(names, ibf_json_text(ibf_scope_switch_name(scope, sw)));
    }
    if (json_array_size(names))
        json_object_set(ibf_findings_add(
                            check->findings, IBF_SEVERITY_WARNING, "switch-unreachable",
                            "some hosts have no path to %s%s (%zu of %u switches). That is a fault "
                            "if the subnet manager runs there; --sm says where it does",
                            json_string_value(json_array_get(names, 0)),
                            json_array_size(names) > 1 ? " and others" : "", json_array_size(names),
                            plane->switch_count),
                        "switches", names);
}
