#include "analysis/diff/match.h"

#include <string.h>

static uint32_t *new_ids(IbfArena *arena, uint32_t count)
{
    return memset(IBF_NEW(arena, uint32_t, count + 1), 0xFF, (count + 1) * sizeof(uint32_t));
}

IbfSide ibf_side_new(IbfArena *arena, const IbfFabric *fabric, bool with_aggregation)
{
    const IbfSide side = {
        .fabric = fabric,
        .far = new_ids(arena, fabric->port_count),
        .mate = new_ids(arena, fabric->port_count),
        .twin = new_ids(arena, fabric->node_count),
        .kind = IBF_NEW0(arena, uint8_t, fabric->node_count + 1),
        .degree = IBF_NEW0(arena, uint8_t, fabric->node_count + 1),
        .noted = g_ptr_array_new(),
        .partner = new_ids(arena, fabric->system_count),
        .namesake = IBF_NEW0(arena, bool, fabric->system_count + 1),
    };
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer == IBF_NONE ||
            (!with_aggregation &&
             (ibf_port_node(fabric, id)->kind == IBF_NODE_AGGREGATION ||
              ibf_port_node(fabric, port->peer)->kind == IBF_NODE_AGGREGATION)))
            continue;
        side.far[id] = port->peer;
        side.degree[port->node]++;
    }
    return side;
}

void ibf_match_nodes(IbfMatch *match, IbfNodeId a, IbfNodeId b, IbfMatchedBy kind)
{
    match->planned.twin[a] = b;
    match->found.twin[b] = a;
    match->planned.kind[a] = match->found.kind[b] = (uint8_t)kind;
}

void ibf_match_systems(IbfMatch *match, IbfSystemId a, IbfSystemId b)
{
    match->planned.partner[a] = b;
    match->found.partner[b] = a;
}

void ibf_match_port(IbfMatch *match, IbfPortId a, IbfPortId b)
{
    match->planned.mate[a] = b;
    match->found.mate[b] = a;
}

bool ibf_are_free(const IbfMatch *match, IbfNodeId a, IbfNodeId b)
{
    const IbfFabric *planned = match->planned.fabric, *found = match->found.fabric;
    return a < planned->node_count && b < found->node_count &&
           ibf_is_unmatched(&match->planned, a) && ibf_is_unmatched(&match->found, b) &&
           planned->nodes[a].kind == found->nodes[b].kind;
}

bool ibf_system_is_loose(const IbfSide *side, IbfSystemId system)
{
    IBF_FOR_NODES (id, side, system)
        if (side->fabric->nodes[id].ports_made_up)
            return true;
    return false;
}

uint32_t ibf_system_switches(const IbfSide *side, IbfSystemId system)
{
    uint32_t count = 0;
    IBF_FOR_NODES (id, side, system)
        count += ibf_is_switch(side, id);
    return count;
}

static int compare_ports(gconstpointer first, gconstpointer second, void *fabric)
{
    const IbfPortId a = *(const IbfPortId *)first, b = *(const IbfPortId *)second;
    const int order = strverscmp(ibf_port_node(fabric, a)->name, ibf_port_node(fabric, b)->name);
    return order ? order : (a > b) - (a < b);
}

GArray *ibf_open_plugs(const IbfSide *side, IbfSystemId system)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    IBF_FOR_NODES (id, side, system)
        IBF_FOR_LINKS (port, side, id)
            if (side->mate[port] == IBF_NONE && !ibf_is_inside(side, port))
                g_array_append_val(ports, port);
    g_array_sort_with_data(ports, compare_ports, (void *)side->fabric);
    return ports;
}

void ibf_take_whole(IbfSide *side, IbfSystemId system)
{
    IBF_FOR_NODES (id, side, system) {
        if (!side->kind[id])
            side->kind[id] = side->namesake[system] ? IBF_MATCHED_BY_NAME : IBF_MATCHED_BY_CABLING;
        IBF_FOR_LINKS (port, side, id)
            if (ibf_is_inside(side, port))
                side->far[port] = side->far[side->far[port]] = IBF_NONE;
    }
}
