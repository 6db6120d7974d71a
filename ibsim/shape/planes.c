/* Finding ports by plane, LID and GUID. */
#include <ibfab/lids.h>
#include <ibfab/shape.h>

#include "ibsim/graph.h"

uint32_t ibf_fabric_plane(const IbfFabric *fabric, IbfPortId port)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, NULL);
    return graph ? graph->places[port].plane : IBF_NONE;
}

static const IbfPlane *plane_of(const IbfFabric *fabric, IbfPortId port)
{
    const uint32_t plane = ibf_fabric_plane(fabric, port);
    return plane == IBF_NONE ? NULL : &ibf_fabric_graph(fabric, NULL)->planes[plane];
}

IbfPortId ibf_fabric_find_lid(const IbfFabric *fabric, IbfPortId near, unsigned lid)
{
    const IbfPlane *plane = plane_of(fabric, near);
    const IbfDestination *found = plane && lid ? ibf_plane_find_lid(plane, lid) : NULL;
    return found ? found->port : IBF_NONE;
}

bool ibf_fabric_is_routable(const IbfFabric *fabric)
{
    return ibf_fabric_routable_graph(fabric, NULL) != NULL;
}

GArray *ibf_fabric_lid_ports(const IbfFabric *fabric, IbfPortId near, GError **error)
{
    if (!ibf_fabric_routable_graph(fabric, error))
        return NULL;
    const IbfPlane *plane = plane_of(fabric, near);
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    g_array_set_size(ports, plane ? plane->destination_count : 0);
    for (uint32_t i = 0; plane && i < ports->len; i++)
        g_array_index(ports, IbfPortId, i) = plane->destinations[plane->by_lid[i]].port;
    return ports;
}

IbfNodeId ibf_fabric_find_node_guid(const IbfFabric *fabric, uint64_t guid)
{
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        if (fabric->nodes[node].guid == guid)
            return node;
    return IBF_NONE;
}
