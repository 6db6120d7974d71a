#include "analysis/info/inventory.h"

#include "ibsim/shape/rails.h"

/* An adapter's or a router's port is always on a panel. */
static bool is_internal(const IbfFabric *fabric, IbfPortId port)
{
    const IbfPort *a = &fabric->ports[port], *b = &fabric->ports[a->peer];
    const IbfNode *x = &fabric->nodes[a->node], *y = &fabric->nodes[b->node];
    if (x->kind == IBF_NODE_AGGREGATION || y->kind == IBF_NODE_AGGREGATION)
        return true;
    return x != y && x->system == y->system && !a->plug && !b->plug && x->kind == IBF_NODE_SWITCH &&
           y->kind == IBF_NODE_SWITCH;
}

bool ibf_starts_cable(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_starts_link(fabric, port) && !is_internal(fabric, port);
}

static void count_links(IbfInventory *inventory, const IbfFabric *fabric)
{
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!ibf_starts_link(fabric, port))
            continue;
        inventory->links++;
        inventory->internal_links += is_internal(fabric, port);
        inventory->switch_links +=
            ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH &&
            ibf_port_node(fabric, fabric->ports[port].peer)->kind == IBF_NODE_SWITCH;
        ibf_counts_add(&inventory->rates, ibf_rate_name(fabric->ports[port].rate).text);
    }
}

static void count_rails(IbfInventory *inventory, const IbfFabric *fabric, const IbfGraph *graph)
{
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    inventory->servers = rails.servers;
    inventory->rails = rails.count;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        for (uint32_t i = 0; i < plane->leaf_count; i++, inventory->leaves++) {
            const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
            const IbfDestination *hosts = &plane->destinations[leaf->first_host];
            bool same = true;
            for (uint32_t h = 1; h < leaf->host_count; h++)
                same &= rails.rail[hosts[h].port] == rails.rail[hosts[0].port];
            inventory->single_rail_leaves += same;
        }
    }
}

void ibf_inventory_init(IbfInventory *inventory, const IbfFabric *fabric, const IbfMinHops *hops)
{
    uint32_t kinds[IBF_NODE_ROUTER + 1] = {0};
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        kinds[fabric->nodes[id].kind]++;
    *inventory = (IbfInventory){.switches = kinds[IBF_NODE_SWITCH],
                                .adapters = kinds[IBF_NODE_ADAPTER],
                                .aggregation_nodes = kinds[IBF_NODE_AGGREGATION],
                                .routers = kinds[IBF_NODE_ROUTER],
                                .planes = hops->graph->plane_count};
    for (uint32_t p = 0; p < inventory->planes; p++) {
        inventory->hosts += hops->graph->planes[p].host_count;
        inventory->diameter = MAX(inventory->diameter, hops->planes[p].diameter);
    }
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        ibf_counts_add(&inventory->types, fabric->systems[id].type);
    count_rails(inventory, fabric, hops->graph);
    count_links(inventory, fabric);
}

void ibf_inventory_clear(IbfInventory *inventory)
{
    ibf_counts_clear(&inventory->types);
    ibf_counts_clear(&inventory->rates);
}
