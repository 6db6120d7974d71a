/* Min-hop tables, for code inside the library. */
#pragma once

#include "ibsim/routing.h"

/* The links on a shortest path between each two switches of a plane. */
typedef struct {
    uint16_t *cells;
    size_t stride; /* rows are padded with zeros to whole vectors */
    uint32_t diameter;
} IbfDistances;

struct IbfMinHops {
    IbfGraph *graph;
    IbfDistances *planes;
    uint16_t *storage;
    size_t storage_size;
};

/* A reference to `given` if that is not NULL and fits the fabric, else new tables. */
IbfMinHops *ibf_min_hops_obtain(IbfMinHops *given, const IbfFabric *fabric, unsigned threads,
                                GError **error);

static inline const uint16_t *ibf_distances_from(const IbfDistances *distances, uint32_t sw)
{
    return distances->cells + sw * distances->stride;
}
