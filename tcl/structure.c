/* Questions about a fabric's distances and shape. */
#include "analysis/diff/diff.h"
#include "ibsim/ends.h"
#include "routing/engines/dmodk/ftree.h"
#include "tcl/handles.h"
#include "tcl/parts.h"

static bool run_hops(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree char *from = ibf_tcl_utf8(request->words[0]), *to = ibf_tcl_utf8(request->words[1]);
    IbfEnd ends[] = {{.text = from}, {.text = to}};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if ((ends[i].port = ibf_fabric_resolve(fabric, ends[i].text, error)) == IBF_NONE)
            return false;
    ibf_ends_meet(fabric, &ends[0], &ends[1]);
    const IbfMinHops *hops = ibf_version_min_hops(request->fabric->version, error);
    uint32_t crossed;
    return hops &&
           ibf_min_hops_between(hops, fabric, ends[0].port, ends[1].port, &crossed, error) &&
           (crossed == IBF_NONE || ibf_reply(request, ibf_tcl_count(crossed)));
}

static Tcl_Obj *shortest_ports(const IbfPlane *plane, const IbfDistances *distances, uint32_t sw,
                               const IbfDestination *destination)
{
    Tcl_Obj *ports = ibf_tcl_list();
    if (destination->sw == sw)
        ibf_tcl_append(ports, ibf_tcl_count(destination->sw_port));
    const uint16_t *away = ibf_distances_from(distances, destination->sw);
    const IbfLink *first = &plane->links[plane->switches[sw].first_link];
    for (const IbfLink *link = first; link < first + plane->switches[sw].link_count; link++)
        if (away[link->to] < away[sw])
            ibf_tcl_append(ports, ibf_tcl_count(link->port));
    return ports;
}

/* The hosts of one switch share a list. */
static Tcl_Obj *all_shortest_ports(const IbfPlane *plane, const IbfDistances *distances,
                                   uint32_t sw)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    g_autofree Tcl_Obj **towards = g_new0(Tcl_Obj *, plane->switch_count);
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *destination = &plane->destinations[plane->by_lid[i]];
        Tcl_Obj **ports = &towards[destination->sw];
        if (!*ports || destination->sw == sw)
            *ports = shortest_ports(plane, distances, sw, destination);
        for (unsigned offset = 0; offset < ibf_lid_count(destination); offset++)
            Tcl_DictObjPut(NULL, dict, ibf_tcl_count(destination->lid + offset), *ports);
    }
    return dict;
}

static bool run_shortest(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfNodeId node = ibf_tcl_find_switch(fabric, request->words[0], error);
    if (node == IBF_NONE)
        return false;
    const IbfMinHops *hops = ibf_version_min_hops(request->fabric->version, error);
    if (!hops)
        return false;
    const IbfGraph *graph = hops->graph;
    const uint32_t index = graph->places[fabric->nodes[node].port0].plane;
    const IbfPlane *plane = &graph->planes[index];
    const uint32_t sw = ibf_graph_destination(graph, fabric->nodes[node].port0)->sw;
    if (request->count == 1)
        return ibf_fabric_routable_graph(fabric, error) &&
               ibf_reply(request, all_shortest_ports(plane, &hops->planes[index], sw));
    g_autofree char *text = ibf_tcl_utf8(request->words[1]);
    IbfEnd to = {text, ibf_fabric_resolve(fabric, text, error)};
    if (to.port == IBF_NONE)
        return false;
    ibf_ends_meet(fabric, &(IbfEnd){NULL, fabric->nodes[node].port0}, &to);
    return graph->places[to.port].plane != index ||
           ibf_reply(request, shortest_ports(plane, &hops->planes[index], sw,
                                             ibf_graph_destination(graph, to.port)));
}

static bool run_tiers(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        if (!plane->switch_count)
            continue;
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, NULL, 0);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            Tcl_DictObjPut(NULL, dict, ibf_tcl_node_name(fabric, plane->switches[sw].node),
                           ibf_tcl_count(tiers.tier[sw] + 1U));
    }
    return ibf_reply(request, dict);
}

static bool run_roots(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    return ibf_fabric_graph(fabric, error) && ibf_reply(request, ibf_tcl_roots(fabric, NULL, 0));
}

static bool run_tree_order(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree IbfNodeId *roots = g_new(IbfNodeId, (size_t)request->count);
    for (Tcl_Size i = 0; i < request->count; i++)
        if ((roots[i] = ibf_tcl_find_switch(fabric, request->words[i], error)) == IBF_NONE)
            return false;
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    Tcl_Obj *list = ibf_tcl_list();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint32_t *order =
            plane->switch_count ? ibf_ftree_host_order_new(plane, roots, (uint32_t)request->count)
                                : NULL;
        for (uint32_t i = 0; i < plane->host_count; i++)
            ibf_tcl_append(
                list, ibf_tcl_port_name(fabric, plane->destinations[order ? order[i] : i].port));
    }
    return ibf_reply(request, list);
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
    for (IbfNodeId node = 0; node < planned->node_count; node++)
        if (diff->twins[node] != IBF_NONE)
            ibf_tcl_put(dict, planned->nodes[node].name,
                        ibf_tcl_node_name(found, diff->twins[node]));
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
