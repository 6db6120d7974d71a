#include "ibsim/path_sls.h"

#include <string.h>

#include "ibsim/base/machine.h"

static bool part_rows(IbfTables *tables, const IbfPlane *plane, GError **error)
{
    const IbfPathLevels shared = tables->paths;
    if (!ibf_tables_add_levels(tables, plane, plane->destination_count, error))
        return false;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        tables->paths.row_of[d] = d;
        if (shared.levels)
            memcpy(tables->paths.levels + d * tables->stride,
                   shared.levels + shared.row_of[d] * tables->stride, tables->stride);
    }
    ibf_block_free(shared.levels, shared.row_count * tables->stride);
    g_free(shared.row_of);
    tables->paths.one_each = true;
    return true;
}

bool ibf_routing_set_level(IbfRouting *routing, const IbfFabric *fabric, uint32_t plane,
                           uint32_t source, uint32_t column, unsigned level, GError **error)
{
    IbfTables *tables = &routing->tables[plane];
    const IbfPlane *own = &routing->graph->planes[plane];
    if (ibf_path_level(tables, source, column) == level)
        return true;
    if (!tables->paths.one_each && !part_rows(tables, own, error))
        return false;
    const IbfNode *node = ibf_port_node(fabric, own->destinations[source].port);
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++) {
        const IbfPlace place = routing->graph->places[port];
        if (place.plane == plane)
            tables->paths.levels[place.destination * tables->stride + column] = (uint8_t)level;
    }
    routing->lanes = MAX(routing->lanes, level + 1);
    return true;
}
