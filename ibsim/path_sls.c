#include "ibsim/path_sls.h"

#include <string.h>

#include "ibsim/base/machine.h"

static bool part_rows(IbfTables *tables, const IbfPlane *plane, GError **error)
{
    const IbfPathSls shared = tables->paths;
    if (!ibf_tables_add_sls(tables, plane, plane->destination_count, error))
        return false;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        tables->paths.row_of[d] = d;
        if (shared.sls)
            memcpy(tables->paths.sls + d * tables->stride,
                   shared.sls + shared.row_of[d] * tables->stride, tables->stride);
    }
    ibf_block_free(shared.sls, shared.row_count * tables->stride);
    g_free(shared.row_of);
    tables->paths.one_each = true;
    return true;
}

bool ibf_routing_set_sl(IbfRouting *routing, const IbfFabric *fabric, uint32_t plane,
                        uint32_t source, uint32_t column, unsigned sl, GError **error)
{
    IbfTables *tables = &routing->tables[plane];
    const IbfPlane *own = &routing->graph->planes[plane];
    if (ibf_path_sl(tables, source, column) == sl)
        return true;
    if (!tables->paths.one_each && !part_rows(tables, own, error))
        return false;
    const IbfNode *node = ibf_port_node(fabric, own->destinations[source].port);
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++) {
        const IbfPlace place = routing->graph->places[port];
        if (place.plane == plane)
            tables->paths.sls[place.destination * tables->stride + column] = (uint8_t)sl;
    }
    routing->lanes = MAX(routing->lanes, sl + 1);
    return true;
}

static bool find_column(const IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                        unsigned lid, uint32_t *column, GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error))
        return false;
    const IbfGraph *graph = routing->graph;
    const uint32_t plane = graph->places[from].plane;
    *column = plane == IBF_NONE ? IBF_NONE : ibf_plane_find_column(&graph->planes[plane], lid);
    return *column != IBF_NONE ||
           ibf_set_error(error, IBF_ERROR_USAGE, "nothing that %s can reach has LID %u",
                         ibf_port_node(fabric, from)->name, lid);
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
