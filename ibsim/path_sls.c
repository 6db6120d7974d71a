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
