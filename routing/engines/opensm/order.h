/* The orders in which OpenSM, on a little-endian host, goes through a subnet. */
#pragma once

#include "ibsim/base/arena.h"
#include "ibsim/graph.h"

typedef struct {
    uint16_t *switches;     /* in table order: by node GUID, with its bytes reversed */
    uint32_t *destinations; /* the end ports, switch by switch, fullest first; then the switches */
} IbfOpensmOrder;

IbfOpensmOrder ibf_opensm_order(const IbfFabric *fabric, const IbfPlane *plane, IbfArena *arena);

/* By switch, the end ports that hang on it. The caller frees it. */
uint8_t *ibf_count_end_ports(const IbfPlane *plane);

/* OpenSM treats the ports of hosts, aggregation nodes and routers alike. */
static inline bool ibf_is_end_port(const IbfDestination *destination)
{
    return destination->sw_port != 0;
}
