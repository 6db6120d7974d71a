#include "routing/engines/opensm/order.h"

#include <stdlib.h>

typedef struct {
    uint64_t key;
    uint32_t index;
} Keyed;

static int compare_keyed(const void *left, const void *right)
{
    const Keyed *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

uint8_t *ibf_count_end_ports(const IbfPlane *plane)
{
    uint8_t *counts = g_new0(uint8_t, plane->switch_count);
    for (uint32_t d = 0; d < plane->destination_count; d++)
        if (ibf_is_end_port(&plane->destinations[d]))
            counts[plane->destinations[d].sw]++;
    return counts;
}

IbfOpensmOrder ibf_opensm_order(const IbfFabric *fabric, const IbfPlane *plane, IbfArena *arena)
{
    const IbfOpensmOrder order = {IBF_NEW(arena, uint16_t, plane->switch_count),
                                  IBF_NEW(arena, uint32_t, plane->destination_count)};
    g_autofree Keyed *keyed = g_new(Keyed, plane->destination_count);
    g_autofree uint16_t *place = g_new(uint16_t, plane->switch_count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        keyed[sw] = (Keyed){GUINT64_SWAP_LE_BE(fabric->nodes[plane->switches[sw].node].guid), sw};
    qsort(keyed, plane->switch_count, sizeof *keyed, compare_keyed);
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        order.switches[i] = (uint16_t)keyed[i].index;
        place[keyed[i].index] = (uint16_t)i;
    }

    g_autofree uint8_t *end_ports = ibf_count_end_ports(plane);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *next = &plane->destinations[d];
        const uint64_t late = !ibf_is_end_port(next), empty = 255U - end_ports[next->sw];
        keyed[d] =
            (Keyed){late << 32 | empty << 24 | (uint64_t)place[next->sw] << 8 | next->sw_port, d};
    }
    qsort(keyed, plane->destination_count, sizeof *keyed, compare_keyed);
    for (uint32_t i = 0; i < plane->destination_count; i++)
        order.destinations[i] = keyed[i].index;
    return order;
}
