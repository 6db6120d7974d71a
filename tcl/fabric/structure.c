/* Questions about a fabric's distances and shape. */
#include "tcl/fabric/parts.h"
#include "tcl/handles.h"

static bool run_hops(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree char *from = ibf_tcl_utf8(request->words[0]), *to = ibf_tcl_utf8(request->words[1]);
    IbfPortId source = ibf_fabric_resolve(fabric, from, error);
    IbfPortId target = source == IBF_NONE ? IBF_NONE : ibf_fabric_resolve(fabric, to, error);
    if (target == IBF_NONE)
        return false;
    ibf_path_choose_ends(fabric, from, &source, to, &target);
    const IbfMinHops *hops = ibf_version_min_hops(request->fabric->version, error);
    uint32_t crossed;
    return hops && ibf_min_hops_between(hops, fabric, source, target, &crossed, error) &&
           (crossed == IBF_NONE || ibf_reply(request, ibf_tcl_count(crossed)));
}

static Tcl_Obj *shortest_ports(const IbfMinHops *hops, const IbfFabric *fabric, IbfNodeId node,
                               IbfPortId to)
{
    uint8_t ports[IBF_MAX_NODE_PORTS];
    unsigned count = 0;
    ibf_min_hops_ports(hops, fabric, node, to, ports, &count, NULL);
    Tcl_Obj *list = ibf_tcl_list();
    for (unsigned i = 0; i < count; i++)
        ibf_tcl_append(list, ibf_tcl_count(ports[i]));
    return list;
}

/* The hosts of one switch share a list. */
static Tcl_Obj *all_shortest_ports(const IbfMinHops *hops, const IbfFabric *fabric, IbfNodeId node,
                                   const GArray *targets)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    g_autofree Tcl_Obj **towards = g_new0(Tcl_Obj *, ibf_fabric_node_count(fabric));
    for (guint i = 0; i < targets->len; i++) {
        const IbfPortId id = g_array_index(targets, IbfPortId, i);
        const IbfPort *to = ibf_fabric_port(fabric, id);
        const IbfNodeId last = to->number ? ibf_fabric_port(fabric, to->peer)->node : to->node;
        if (!towards[last] || last == node)
            towards[last] = shortest_ports(hops, fabric, node, id);
        for (unsigned offset = 0; offset < 1U << to->lmc; offset++)
            Tcl_DictObjPut(NULL, dict, ibf_tcl_count(to->lid + offset), towards[last]);
    }
    return dict;
}

static bool run_shortest(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfNodeId node = ibf_tcl_find_switch(fabric, request->words[0], error);
    const IbfMinHops *hops =
        node == IBF_NONE ? NULL : ibf_version_min_hops(request->fabric->version, error);
    if (!hops)
        return false;
    const IbfPortId from = ibf_fabric_node(fabric, node)->port0;
    if (request->count == 1) {
        g_autoptr(GArray) targets = ibf_fabric_lid_ports(fabric, from, error);
        return targets && ibf_reply(request, all_shortest_ports(hops, fabric, node, targets));
    }
    const IbfPortId to = ibf_tcl_find_target(fabric, from, request->words[1], error);
    return to != IBF_NONE && ibf_reply(request, shortest_ports(hops, fabric, node, to));
}

static bool run_tiers(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autoptr(GArray) tiers = ibf_fabric_tiers(fabric, error);
    if (!tiers)
        return false;
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (guint i = 0; i < tiers->len; i++) {
        const IbfSwitchTier *each = &g_array_index(tiers, IbfSwitchTier, i);
        Tcl_DictObjPut(NULL, dict, ibf_tcl_node_name(fabric, each->node),
                       ibf_tcl_count(each->tier + 1));
    }
    return ibf_reply(request, dict);
}

static bool run_roots(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    GArray *roots = ibf_fabric_roots(fabric, NULL, 0, error);
    return roots && ibf_reply(request, ibf_tcl_take_names(fabric, roots, ibf_tcl_node_name));
}

static bool run_tree_order(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree IbfNodeId *roots = g_new(IbfNodeId, (size_t)request->count);
    for (Tcl_Size i = 0; i < request->count; i++)
        if ((roots[i] = ibf_tcl_find_switch(fabric, request->words[i], error)) == IBF_NONE)
            return false;
    GArray *hosts = ibf_fabric_host_order(fabric, roots, (uint32_t)request->count, error);
    return hosts && ibf_reply(request, ibf_tcl_take_names(fabric, hosts, ibf_tcl_port_name));
}

static bool run_match(IbfRequest *request, GError **error)
{
    if (request->count % 2 == 0)
        return ibf_request_misused(request, error);
    const IbfFabricHandle *other =
        ibf_read_fabric_handle(request->session, request->words[0], error);
    if (!other)
        return false;
    const IbfFabric *planned = ibf_request_fabric(request), *found = other->version->fabric;
    const uint32_t count = (uint32_t)request->count / 2;
    g_autofree IbfAnchor *anchors = g_new(IbfAnchor, count);
    for (uint32_t i = 0; i < count; i++)
        if ((anchors[i].planned = ibf_tcl_find_node(planned, request->words[2 * i + 1], error)) ==
                IBF_NONE ||
            (anchors[i].found = ibf_tcl_find_node(found, request->words[2 * i + 2], error)) ==
                IBF_NONE)
            return false;
    const IbfDiffOptions options = {.anchors = anchors, .anchor_count = count};
    g_autoptr(IbfDiff) diff = ibf_diff_new(planned, found, &options, error);
    if (!diff)
        return false;
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (IbfNodeId node = 0; node < ibf_fabric_node_count(planned); node++)
        if (ibf_diff_found_node(diff, node) != IBF_NONE)
            ibf_tcl_put(dict, ibf_fabric_node(planned, node)->name,
                        ibf_tcl_node_name(found, ibf_diff_found_node(diff, node)));
    return ibf_reply(request, dict);
}

const IbfMethod ibf_structure_methods[] = {
    {"levels", "", 0, 0, run_tiers, .help = "a dict of each switch's level, from 1 for a leaf"},
    {"roots", "", 0, 0, run_roots, .help = "the top switches, if it is a fat tree"},
    {"tree-order", "?ROOT ...?", 0, IBF_ANY_COUNT, run_tree_order,
     .help = "the hosts, in the order in which ftree routes them"},
    {"hops", "FROM TO", 2, 2, run_hops, .help = "the switches on a shortest path; empty if none"},
    {"shortest", "SWITCH ?TO?", 1, 2, run_shortest,
     .help = "its ports on shortest paths; without TO, a dict of them by LID"},
    {"match", "FABRIC ?NODE OTHER ...?", 1, IBF_ANY_COUNT, run_match,
     .help = "by node: the one of another fabric that `diff` takes for it"},
    {0},
};
