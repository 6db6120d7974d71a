/* Paths between switches, laid end to end: the directed links that each crosses, and under adaptive
 * routing the part of a flow on each. */
#pragma once

#include "analysis/flows/network.h"

typedef struct {
    const IbfNetwork *network;
    uint32_t *egress;
    double *part; /* NULL unless it has parts */
    size_t count, room;

    /* Scratch, for a flow's branches: by switch before and after a step, and those switches. */
    double *arriving[2];
    uint16_t *front[2];
} IbfPaths;

/* Only paths with parts can cross an adaptive plane. */
void ibf_paths_init(IbfPaths *paths, const IbfNetwork *network, bool has_parts);
void ibf_paths_clear(IbfPaths *paths);
void ibf_paths_grow(IbfPaths *paths, size_t more);

static inline void ibf_paths_reserve(IbfPaths *paths, size_t more)
{
    if (G_UNLIKELY(paths->count + more > paths->room))
        ibf_paths_grow(paths, more);
}

static inline void ibf_paths_add(IbfPaths *paths, uint32_t egress, double part)
{
    ibf_paths_reserve(paths, 1);
    if (paths->part)
        paths->part[paths->count] = part;
    paths->egress[paths->count++] = egress;
}

/* Appends the directed links from a switch to that of a host in its plane. Is false, and appends
 * nothing, if they do not arrive. */
bool ibf_paths_add_between(IbfPaths *paths, uint32_t sw, const IbfHostEnd *to);
