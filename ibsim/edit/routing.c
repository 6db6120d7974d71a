/* Writing tables by switch, port and LID. */
#include <ibfab/shape.h>

#include "ibsim/base/error.h"
#include "ibsim/path_sls.h"

IbfRouting *ibf_routing_new_empty(const IbfFabric *fabric, const char *engine, GError **error)
{
    IbfRouting *routing = ibf_routing_new(fabric, engine, error);
    if (routing)
        ibf_routing_clear_entries(routing);
    return routing;
}

void ibf_routing_swap(IbfRouting *routing, IbfRouting *other)
{
    const IbfRouting first = *routing, second = *other;
    *routing = second;
    *other = first;
    routing->engine = first.engine;
    other->engine = second.engine;
}

bool ibf_routing_set_entries(IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                             const IbfLftEntry *entries, size_t count, GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error))
        return false;
    if (node >= fabric->node_count || fabric->nodes[node].kind != IBF_NODE_SWITCH)
        return ibf_set_error(error, IBF_ERROR_USAGE, "only a switch has entries");
    const uint32_t plane = routing->graph->places[fabric->nodes[node].port0].plane;
    if (routing->tables[plane].groups.bits)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "the entries of adaptive tables cannot be set");
    /* The first entry is checked as it is written, before any other. */
    for (size_t i = 1; i < count; i++)
        if (!ibf_plane_find_lid(&routing->graph->planes[plane], entries[i].lid))
            return ibf_routing_set(routing, fabric, node, entries[i].lid, IBF_NO_ROUTE, error);
    for (size_t i = 0; i < count; i++)
        if (!ibf_routing_set(routing, fabric, node, entries[i].lid, entries[i].port, error))
            return false;
    return true;
}

static bool find_column(const IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                        unsigned lid, uint32_t *column, GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error))
        return false;
    const IbfPortId port = ibf_fabric_find_lid(fabric, from, lid);
    if (port == IBF_NONE)
        return ibf_set_error(error, IBF_ERROR_USAGE, "nothing that %s can reach has LID %u",
                             ibf_port_node(fabric, from)->name, lid);
    const IbfDestination *to = ibf_graph_destination(routing->graph, port);
    *column = to->column + lid - to->lid;
    return true;
}

bool ibf_routing_get_path_sl(const IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                             unsigned lid, unsigned *sl, GError **error)
{
    uint32_t column;
    if (!find_column(routing, fabric, from, lid, &column, error))
        return false;
    const IbfPlace place = routing->graph->places[from];
    *sl = ibf_path_sl(&routing->tables[place.plane], place.destination, column);
    return true;
}

bool ibf_routing_set_path_sl(IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                             unsigned lid, unsigned sl, GError **error)
{
    uint32_t column;
    if (sl >= IBF_MAX_LANES)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "an SL is below %d, not %u", IBF_MAX_LANES,
                             sl);
    if (!find_column(routing, fabric, from, lid, &column, error))
        return false;
    const IbfPlace place = routing->graph->places[from];
    return ibf_routing_set_sl(routing, fabric, place.plane, place.destination, column, sl, error);
}
