#include "ibsim/routing.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/machine.h"

enum {
    CACHE_LINE = 64
};

/* An odd number of cache lines, so that a walk down a column spreads over all cache sets. */
static size_t row_stride(const IbfPlane *plane)
{
    return (size_t)((plane->column_count + CACHE_LINE - 1) / CACHE_LINE | 1) * CACHE_LINE;
}

IbfRouting *ibf_routing_new(const IbfFabric *fabric, const char *engine, GError **error)
{
    const IbfGraph *graph = ibf_fabric_routable_graph(fabric, error);
    if (!graph)
        return NULL;
    size_t size = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++)
        size += graph->planes[p].switch_count * row_stride(&graph->planes[p]);
    uint8_t *storage = ibf_block_new(size, "forwarding tables", error);
    if (!storage)
        return NULL;

    IbfRouting *routing = g_atomic_rc_box_new(IbfRouting);
    *routing = (IbfRouting){
        .graph = ibf_graph_ref(graph),
        .engine = g_strdup(engine),
        .tables = g_new(IbfTables, graph->plane_count),
        .findings = ibf_findings_new(),
        .lanes = 1,
        .manager = IBF_NONE,
        .storage = storage,
        .storage_size = size,
    };
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        routing->tables[p] =
            (IbfTables){.entries = storage, .stride = row_stride(&graph->planes[p])};
        storage += graph->planes[p].switch_count * routing->tables[p].stride;
    }
    return routing;
}

IbfRouting *ibf_routing_new_empty(const IbfFabric *fabric, const char *engine, GError **error)
{
    IbfRouting *routing = ibf_routing_new(fabric, engine, error);
    if (routing)
        memset(routing->storage, IBF_NO_ROUTE, routing->storage_size);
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

bool ibf_routing_is_adaptive(const IbfRouting *routing)
{
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        if (routing->tables[p].groups.bits)
            return true;
    return false;
}

bool ibf_tables_add_sls(IbfTables *tables, const IbfPlane *plane, uint32_t row_count,
                        GError **error)
{
    uint8_t *sls = ibf_block_new(row_count * tables->stride, "path service levels", error);
    if (sls)
        tables->paths =
            (IbfPathSls){sls, g_new0(uint32_t, plane->destination_count), row_count, false};
    return sls != NULL;
}

bool ibf_tables_add_groups(IbfTables *tables, const IbfPlane *plane, GError **error)
{
    const unsigned words = ibf_plane_slot_words(plane);
    const size_t size = sizeof(uint64_t) * words * plane->switch_count * plane->switch_count;
    tables->groups = (IbfPortGroups){ibf_block_new(size, "port groups", error), size, words, false};
    return tables->groups.bits != NULL;
}

void ibf_tables_drop_groups(IbfTables *tables)
{
    ibf_block_free(tables->groups.bits, tables->groups.size);
    tables->groups = (IbfPortGroups){0};
}

void ibf_tables_drop_sls(IbfTables *tables)
{
    ibf_block_free(tables->paths.sls, tables->paths.row_count * tables->stride);
    g_free(tables->paths.row_of);
    tables->paths = (IbfPathSls){0};
}

void ibf_tables_drop_lane_maps(IbfTables *tables, const IbfPlane *plane)
{
    for (uint32_t s = 0; tables->lane_maps && s < plane->switch_count; s++)
        g_free(tables->lane_maps[s]);
    g_clear_pointer(&tables->lane_maps, g_free);
}

IbfTableGap *ibf_tables_gap(IbfTables *tables, const IbfPlane *plane, uint32_t sw)
{
    if (!tables->gaps.tables)
        tables->gaps.tables = g_new0(IbfTableGap, plane->switch_count);
    return &tables->gaps.tables[sw];
}

uint16_t *ibf_plane_column_lids(const IbfPlane *plane)
{
    uint16_t *lids = g_new0(uint16_t, plane->column_count + 1);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *destination = &plane->destinations[d];
        for (uint32_t offset = 0; offset < ibf_lid_count(destination); offset++)
            lids[destination->column + offset] = (uint16_t)(destination->lid + offset);
    }
    return lids;
}

static void clear_tables(IbfTables *tables, const IbfPlane *plane)
{
    ibf_tables_drop_groups(tables);
    ibf_tables_drop_sls(tables);
    ibf_tables_drop_lane_maps(tables, plane);
    g_free(tables->unsent_sls);
    g_free(tables->gaps.tables);
    g_free(tables->gaps.guessed_lids);
    g_free(tables->gaps.unlisted);
}

static void clear_routing(void *data)
{
    IbfRouting *routing = data;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        clear_tables(&routing->tables[p], &routing->graph->planes[p]);
    ibf_block_free(routing->storage, routing->storage_size);
    ibf_findings_free(routing->findings);
    g_clear_pointer(&routing->multicast, g_array_unref);
    g_free(routing->tables);
    g_free(routing->engine);
    ibf_graph_unref(routing->graph);
}

IbfRouting *ibf_routing_ref(IbfRouting *routing)
{
    return g_atomic_rc_box_acquire(routing);
}

void ibf_routing_unref(IbfRouting *routing)
{
    if (routing)
        g_atomic_rc_box_release_full(routing, clear_routing);
}

const char *ibf_routing_engine(const IbfRouting *routing)
{
    return routing->engine;
}

unsigned ibf_routing_lanes(const IbfRouting *routing)
{
    return routing->lanes;
}

const IbfFindings *ibf_routing_findings(const IbfRouting *routing)
{
    return routing->findings;
}

bool ibf_routing_fits(const IbfRouting *routing, const IbfFabric *fabric, GError **error)
{
    return ibf_graph_is_current(routing->graph, fabric, "the routing", error);
}

static uint8_t *find_row(const IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                         const IbfPlane **plane, GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error))
        return NULL;
    if (node >= fabric->node_count || fabric->nodes[node].kind != IBF_NODE_SWITCH)
        return ibf_null_error(error, IBF_ERROR_USAGE, "%s is not a switch",
                              node < fabric->node_count ? fabric->nodes[node].name : "the node");
    const IbfPortId port = fabric->nodes[node].port0;
    const uint32_t index = routing->graph->places[port].plane;
    *plane = &routing->graph->planes[index];
    return ibf_tables_row(&routing->tables[index], ibf_graph_destination(routing->graph, port)->sw);
}

bool ibf_routing_get(const IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                     unsigned lid, uint8_t *port, GError **error)
{
    const IbfPlane *plane;
    const uint8_t *row = find_row(routing, fabric, node, &plane, error);
    if (!row)
        return false;
    const uint32_t column = ibf_plane_find_column(plane, lid);
    *port = column == IBF_NONE ? IBF_NO_ROUTE : row[column];
    return true;
}

static bool find_column(const IbfPlane *plane, const IbfNode *from, unsigned lid, uint32_t *column,
                        GError **error)
{
    *column = ibf_plane_find_column(plane, lid);
    return *column != IBF_NONE ||
           ibf_set_error(error, IBF_ERROR_USAGE, "nothing that %s can reach has LID %u", from->name,
                         lid);
}

bool ibf_routing_set(IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node, unsigned lid,
                     uint8_t port, GError **error)
{
    const IbfPlane *plane;
    uint32_t column;
    uint8_t *row = find_row(routing, fabric, node, &plane, error);
    if (!row || !find_column(plane, &fabric->nodes[node], lid, &column, error))
        return false;
    row[column] = port;
    return true;
}

bool ibf_routing_set_entries(IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                             const IbfLftEntry *entries, size_t count, GError **error)
{
    const IbfPlane *plane;
    uint8_t *row = find_row(routing, fabric, node, &plane, error);
    if (!row)
        return false;
    if (routing->tables[plane - routing->graph->planes].groups.bits)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "the entries of adaptive tables cannot be set");
    g_autofree uint32_t *columns = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        if (!find_column(plane, &fabric->nodes[node], entries[i].lid, &columns[i], error))
            return false;
    for (size_t i = 0; i < count; i++)
        row[columns[i]] = entries[i].port;
    return true;
}

GByteArray *ibf_routing_table(const IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                              GError **error)
{
    const IbfPlane *plane;
    const uint8_t *row = find_row(routing, fabric, node, &plane, error);
    if (!row)
        return NULL;
    GByteArray *table = g_byte_array_set_size(g_byte_array_new(), ibf_plane_lid_end(plane));
    memset(table->data, IBF_NO_ROUTE, table->len);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *destination = &plane->destinations[d];
        memcpy(table->data + destination->lid, row + destination->column,
               ibf_lid_count(destination));
    }
    return table;
}
