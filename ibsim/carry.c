#include "ibsim/carry.h"

#include <string.h>

static IbfNodeId carry_node(IbfFabric *to, IbfSystemId system, const IbfFabric *from,
                            const IbfNode *node, GError **error)
{
    const IbfNodeId id = ibf_fabric_add_node(to, system, ibf_chip_name(from, node), node->kind,
                                             node->port_count, error);
    if (id == IBF_NONE)
        return id;
    IbfNode *copy = &to->nodes[id];
    const IbfNode place = *copy;
    *copy = *node;
    copy->system = system;
    copy->next_in_system = IBF_NONE;
    copy->port0 = place.port0;
    for (unsigned number = 0; number <= node->port_count; number++) {
        IbfPort *port = &to->ports[copy->port0 + number];
        *port = from->ports[node->port0 + number];
        port->node = id;
    }
    return id;
}

static bool keeps_system(const IbfFabric *fabric, IbfSystemId system, const bool *keep)
{
    for (IbfNodeId node = fabric->systems[system].first_node; keep && node != IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        if (keep[node])
            return true;
    return !keep || !fabric->systems[system].node_count;
}

bool ibf_fabric_carry(IbfFabric *to, const IbfFabric *from, const bool *keep, GError **error)
{
    for (guint i = 0; i < from->string_pools->len; i++)
        if (!ibf_pool_is_empty(from->string_pools->pdata[i]))
            ibf_fabric_share_pool(to, from->string_pools->pdata[i]);
    g_autofree IbfSystemId *systems = g_new0(IbfSystemId, from->system_count);
    for (IbfSystemId id = 0; id < from->system_count; id++) {
        if (!keeps_system(from, id, keep))
            continue;
        const IbfSystem *system = &from->systems[id];
        if ((systems[id] = ibf_fabric_add_system(to, system->name, system->type, error)) ==
            IBF_NONE)
            return false;
        to->systems[systems[id]].config = system->config;
    }
    const IbfPortId first = to->port_count;
    g_autofree IbfNodeId *nodes = g_new0(IbfNodeId, from->node_count);
    for (IbfNodeId id = 0; id < from->node_count; id++) {
        const IbfNode *node = &from->nodes[id];
        nodes[id] = IBF_NONE;
        if ((!keep || keep[id]) &&
            (nodes[id] = carry_node(to, systems[node->system], from, node, error)) == IBF_NONE)
            return false;
    }
    for (IbfPort *port = to->ports + first; port < to->ports + to->port_count; port++) {
        if (port->peer == IBF_NONE)
            continue;
        const IbfPort *peer = &from->ports[port->peer];
        if (nodes[peer->node] != IBF_NONE) {
            port->peer = to->nodes[nodes[peer->node]].port0 + peer->number;
        } else {
            port->peer = IBF_NONE;
            port->lid = port->lmc = 0;
        }
    }
    return true;
}

typedef struct {
    const IbfFabric *from, *to;
    const IbfPlane *old_plane, *plane;
    const IbfTables *old_tables;
    IbfTables *tables;
    uint32_t *columns;  /* by column: the old one, or IBF_NONE */
    uint32_t *switches; /* by switch: likewise */
} Carry;

/* The port of another fabric that has the same node name and number, or IBF_NONE. */
static IbfPortId same_port_in(const IbfFabric *fabric, IbfPortId port, const IbfFabric *other)
{
    const IbfNode *node = ibf_port_node(fabric, port);
    const IbfNodeId id = ibf_fabric_find_node(other, node->name);
    return id == IBF_NONE || other->nodes[id].port_count != node->port_count ||
                   other->nodes[id].kind != node->kind
               ? IBF_NONE
               : other->nodes[id].port0 + fabric->ports[port].number;
}

static void copy_row(const Carry *carry, uint8_t *row, const uint8_t *old_row)
{
    for (uint32_t column = 0; column < carry->plane->column_count; column++)
        if (carry->columns[column] != IBF_NONE)
            row[column] = old_row[carry->columns[column]];
}

static void copy_groups(const Carry *carry, uint32_t sw)
{
    const IbfSwitch *self = &carry->plane->switches[sw];
    const uint32_t old = carry->switches[sw];
    for (uint32_t target = 0; target < carry->plane->switch_count; target++) {
        if (carry->switches[target] == IBF_NONE)
            continue;
        const uint64_t *before =
            ibf_port_group(carry->old_tables, carry->old_plane, old, carry->switches[target]);
        uint64_t *group = ibf_port_group(carry->tables, carry->plane, sw, target);
        for (unsigned slot = 0; slot < self->link_count; slot++) {
            const unsigned port = carry->plane->links[self->first_link + slot].port;
            const unsigned was = carry->old_plane->slot[old][port];
            if (carry->old_plane->neighbour[old][port] != IBF_NO_SWITCH)
                group[slot / 64] |= (before[was / 64] >> was % 64 & 1) << slot % 64;
        }
    }
}

static void copy_lane_map(const Carry *carry, uint32_t sw)
{
    const uint64_t *map = carry->old_tables->lane_maps[carry->switches[sw]];
    const size_t side = carry->plane->switches[sw].port_count + 1U;
    if (!carry->tables->lane_maps)
        carry->tables->lane_maps = g_new0(uint64_t *, carry->plane->switch_count);
    carry->tables->lane_maps[sw] = map ? g_memdup2(map, side * side * sizeof *map) : NULL;
}

/* Sources that shared a row still do. Row 0 is for sources that are new. */
static void copy_sls(const Carry *carry, const IbfPlace *places, uint32_t old_plane,
                     uint32_t first_row)
{
    const IbfPathSls *before = &carry->old_tables->paths;
    IbfPathSls *paths = &carry->tables->paths;
    for (uint32_t row = 0; row < before->row_count; row++)
        copy_row(carry, paths->sls + (first_row + row) * carry->tables->stride,
                 before->sls + row * carry->old_tables->stride);
    for (uint32_t d = 0; d < carry->plane->destination_count; d++)
        if (places[d].plane == old_plane)
            paths->row_of[d] = first_row + before->row_of[places[d].destination];
}

static void copy_ends(const Carry *carry, const IbfPlace *places, uint32_t old_plane)
{
    const IbfTables *old = carry->old_tables;
    IbfTables *tables = carry->tables;
    const uint32_t count = carry->plane->destination_count;
    if (old->unsent_sls && !tables->unsent_sls)
        tables->unsent_sls = g_new0(uint16_t, count);
    if (old->gaps.guessed_lids && !tables->gaps.guessed_lids)
        tables->gaps.guessed_lids = g_new0(bool, count);
    for (uint32_t d = 0; d < count; d++) {
        if (places[d].plane == old_plane && old->unsent_sls)
            tables->unsent_sls[d] = old->unsent_sls[places[d].destination];
        if (places[d].plane == old_plane && old->gaps.guessed_lids)
            tables->gaps.guessed_lids[d] = old->gaps.guessed_lids[places[d].destination];
    }
}

static bool carry_switches(Carry *carry, const IbfPlace *places, uint32_t old_plane, GError **error)
{
    const IbfPlane *plane = carry->plane;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *destination = &plane->destinations[d];
        for (unsigned i = 0; i < ibf_lid_count(destination); i++)
            carry->columns[destination->column + i] =
                ibf_plane_find_column(carry->old_plane, destination->lid + i);
    }
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfPlace place = places[plane->switches[sw].self];
        carry->switches[sw] = place.plane == old_plane
                                  ? carry->old_plane->destinations[place.destination].sw
                                  : IBF_NONE;
    }
    if (carry->old_tables->groups.bits && !carry->tables->groups.bits &&
        !ibf_tables_add_groups(carry->tables, plane, error))
        return false;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        if (carry->switches[sw] == IBF_NONE)
            continue;
        copy_row(carry, ibf_tables_row(carry->tables, sw),
                 ibf_tables_row(carry->old_tables, carry->switches[sw]));
        if (carry->old_tables->groups.bits)
            copy_groups(carry, sw);
        if (carry->old_tables->lane_maps)
            copy_lane_map(carry, sw);
        if (carry->old_tables->gaps.tables)
            *ibf_tables_gap(carry->tables, plane, sw) =
                carry->old_tables->gaps.tables[carry->switches[sw]];
    }
    carry->tables->groups.merged |= carry->old_tables->groups.merged;
    copy_ends(carry, places, old_plane);
    return true;
}

/* An edit can join planes, so a plane may draw on several old ones. */
static bool carry_plane(Carry carry, const IbfRouting *routing, GError **error)
{
    const IbfGraph *graph = routing->graph;
    g_autofree IbfPlace *places = g_new0(IbfPlace, carry.plane->destination_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t rows = 1;
    for (uint32_t d = 0; d < carry.plane->destination_count; d++) {
        const IbfPortId port =
            same_port_in(carry.to, carry.plane->destinations[d].port, carry.from);
        places[d] = port == IBF_NONE ? (IbfPlace){IBF_NONE, IBF_NONE} : graph->places[port];
        if (places[d].plane != IBF_NONE &&
            g_hash_table_add(seen, GUINT_TO_POINTER(places[d].plane))) {
            g_array_append_val(sources, places[d].plane);
            rows += routing->tables[places[d].plane].paths.row_count;
        }
    }
    if (rows > 1 && !ibf_tables_add_sls(carry.tables, carry.plane, rows, error))
        return false;
    g_autofree uint32_t *columns = carry.columns = g_new0(uint32_t, carry.plane->column_count);
    g_autofree uint32_t *switches = carry.switches = g_new0(uint32_t, carry.plane->switch_count);
    rows = 1;
    IBF_EACH_VALUE (uint32_t, old, sources) {
        carry.old_plane = &graph->planes[old];
        carry.old_tables = &routing->tables[old];
        if (!carry_switches(&carry, places, old, error))
            return false;
        if (carry.old_tables->paths.sls)
            copy_sls(&carry, places, old, rows);
        rows += carry.old_tables->paths.row_count;
    }
    return true;
}

static GArray *carry_multicast(const GArray *entries, const IbfFabric *from, const IbfFabric *to)
{
    GArray *copy = g_array_new(FALSE, FALSE, sizeof(IbfMulticastEntry));
    for (guint i = 0; i < entries->len; i++) {
        IbfMulticastEntry entry = g_array_index(entries, IbfMulticastEntry, i);
        if ((entry.port = same_port_in(from, entry.port, to)) != IBF_NONE)
            g_array_append_val(copy, entry);
    }
    return copy;
}

IbfRouting *ibf_routing_carry(const IbfRouting *routing, const IbfFabric *from, const IbfFabric *to,
                              GError **error)
{
    g_autoptr(IbfRouting) copy = ibf_routing_fits(routing, from, error)
                                     ? ibf_routing_new_empty(to, routing->engine, error)
                                     : NULL;
    if (!copy)
        return NULL;
    for (uint32_t p = 0; p < copy->graph->plane_count; p++) {
        const Carry carry = {
            .from = from, .to = to, .plane = &copy->graph->planes[p], .tables = &copy->tables[p]};
        if (carry.plane->switch_count && !carry_plane(carry, routing, error))
            return NULL;
    }
    copy->lanes = routing->lanes;
    copy->recorded = routing->recorded;
    /* Which paths had no SL is not carried, so none counts as having one. */
    copy->lane_knowledge =
        routing->lane_knowledge == IBF_LANES_SOME_SLS ? IBF_LANES_NO_SLS : routing->lane_knowledge;
    if (routing->multicast)
        copy->multicast = carry_multicast(routing->multicast, from, to);
    if (copy->graph == routing->graph) {
        ibf_findings_extend(copy->findings, routing->findings);
        copy->manager = routing->manager;
        copy->has_selections = routing->has_selections;
        memcpy(copy->selections, routing->selections, sizeof copy->selections);
    }
    return g_steal_pointer(&copy);
}
