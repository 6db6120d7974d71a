/* What a fabric is made of. */
#pragma once

#include "analysis/info/counts.h"
#include "routing/paths/distances.h"

typedef struct {
    uint32_t switches, adapters, aggregation_nodes, routers;
    uint32_t hosts, servers, rails;
    uint32_t leaves;             /* switches with hosts */
    uint32_t single_rail_leaves; /* those whose hosts are all on one rail */
    uint32_t planes, diameter;
    uint32_t links, internal_links, switch_links;
    IbfCounts types, rates; /* of systems, and of links */
} IbfInventory;

/* O(ports). */
void ibf_inventory_init(IbfInventory *inventory, const IbfFabric *fabric, const IbfMinHops *hops);
void ibf_inventory_clear(IbfInventory *inventory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfInventory, ibf_inventory_clear)

/* True at one end of each link, so that it is met once. */
static inline bool ibf_starts_link(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE && fabric->ports[port].peer > port;
}

/* The same for each link that does not lie inside a system. */
bool ibf_starts_cable(const IbfFabric *fabric, IbfPortId port);
