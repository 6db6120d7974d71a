/* The orders in which OpenSM, on a little-endian host, goes through a subnet. */
#pragma once

#include "ibsim/graph.h"

typedef struct {
    uint16_t *switches;     /* in table order: by node GUID, with its bytes reversed */
    uint32_t *destinations; /* the end ports, switch by switch, fullest first; then the switches */
    /* By switch, its end ports: those of hosts, aggregation nodes and routers alike. */
    uint8_t *end_ports;
} IbfOpensmOrder;

void ibf_opensm_order_init(IbfOpensmOrder *order, const IbfFabric *fabric, const IbfPlane *plane);
void ibf_opensm_order_clear(IbfOpensmOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfOpensmOrder, ibf_opensm_order_clear)

static inline bool ibf_is_end_port(const IbfDestination *destination)
{
    return destination->sw_port != 0;
}
