/* The part of a stored sweep's key that its description does not hold. */
#include "analysis/fail/sweep.h"
#include "routing/options.h"

static void hash(GChecksum *sum, const void *bytes, size_t size)
{
    if (bytes)
        g_checksum_update(sum, bytes, (gssize)size);
}

static void hash_fabric(GChecksum *sum, const IbfFabric *fabric)
{
    for (IbfPortId id = 0; fabric && id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        const uint64_t facts[] = {port->peer,
                                  port->guid,
                                  port->lid,
                                  port->lmc,
                                  port->rate.width,
                                  port->rate.speed,
                                  fabric->nodes[port->node].kind,
                                  fabric->nodes[port->node].system};
        g_autofree char *name = ibf_fabric_port_name(fabric, id);
        hash(sum, facts, sizeof facts);
        hash(sum, name, strlen(name) + 1);
    }
}

static void hash_tables(GChecksum *sum, const IbfPlane *plane, const IbfTables *tables)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const size_t side = plane->switches[sw].port_count + 1U;
        hash(sum, ibf_tables_row(tables, sw), plane->column_count);
        hash(sum, tables->lane_maps ? tables->lane_maps[sw] : NULL, side * side * sizeof(uint64_t));
    }
    for (uint32_t row = 0; tables->paths.sls && row < tables->paths.row_count; row++)
        hash(sum, tables->paths.sls + row * tables->stride, plane->column_count);
    hash(sum, tables->paths.row_of, plane->destination_count * sizeof(uint32_t));
    hash(sum, tables->groups.bits, tables->groups.size);
}

void ibf_sweep_hash(const IbfFailSweep *sweep, GChecksum *sum)
{
    const IbfFailStudy *study = sweep->study;
    const IbfFailOptions *options = &study->options;
    const uint32_t settings[] = {options->traffic.model, options->traffic.samples};
    ibf_route_options_hash(&options->route, settings, G_N_ELEMENTS(settings), sum);
    if (sweep->sizes)
        hash(sum, sweep->sizes->data, sweep->sizes->len * sizeof(uint32_t));
    hash_fabric(sum, study->fabric);
    hash_fabric(sum, ibf_fabric_undamaged(study->fabric));
    for (uint32_t p = 0; p < study->routing->graph->plane_count; p++)
        hash_tables(sum, &study->routing->graph->planes[p], &study->routing->tables[p]);
}
