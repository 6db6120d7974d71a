#include "ibsim/ends.h"

static bool is_node(const IbfFabric *fabric, IbfEnd end)
{
    const IbfPort *port = &fabric->ports[end.port];
    uint64_t guid;
    return end.text && (ibf_fabric_find_node(fabric, end.text) == port->node ||
                        (ibf_guid_parse(end.text, &guid) &&
                         guid == fabric->nodes[port->node].guid && guid != port->guid));
}

static bool is_system(const IbfFabric *fabric, IbfEnd end)
{
    return end.text &&
           ibf_fabric_find_system(fabric, end.text) == ibf_port_node(fabric, end.port)->system;
}

bool ibf_end_is_whole_node(const IbfFabric *fabric, IbfEnd end)
{
    return is_node(fabric, end) || is_system(fabric, end);
}

static GArray *ports_meant(const IbfFabric *fabric, IbfEnd end)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    g_array_append_val(ports, end.port);
    const bool whole_node = is_node(fabric, end), whole_system = is_system(fabric, end);
    for (IbfNodeId id = fabric->systems[ibf_port_node(fabric, end.port)->system].first_node;
         id != IBF_NONE; id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        if (whole_node ? id != fabric->ports[end.port].node : !whole_system)
            continue;
        for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
            if (ibf_port_needs_lid(fabric, port))
                g_array_append_val(ports, port);
    }
    return ports;
}

static bool share_plane(const IbfGraph *graph, IbfPortId a, IbfPortId b)
{
    return graph->places[a].plane == graph->places[b].plane && graph->places[a].plane != IBF_NONE;
}

void ibf_path_choose_ends(const IbfFabric *fabric, const char *from_name, IbfPortId *from,
                          const char *to_name, IbfPortId *to)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, NULL);
    if (!graph || share_plane(graph, *from, *to))
        return;
    g_autoptr(GArray) sources = ports_meant(fabric, (IbfEnd){from_name, *from});
    g_autoptr(GArray) targets = ports_meant(fabric, (IbfEnd){to_name, *to});
    for (guint s = 0; s < sources->len; s++) {
        for (guint t = 0; t < targets->len; t++) {
            const IbfPortId a = g_array_index(sources, IbfPortId, s),
                            b = g_array_index(targets, IbfPortId, t);
            if (share_plane(graph, a, b)) {
                *from = a;
                *to = b;
                return;
            }
        }
    }
}
