/* The subnet manager's breadth-first walk, which finds the planes and the order of LIDs. */
#pragma once

#include "ibsim/fabric.h"

typedef struct {
    IbfPortId *ports; /* each port that needs a LID, plane by plane, in the order met */
    uint32_t count;
    uint32_t *plane_start; /* plane p is ports[plane_start[p]] up to ports[plane_start[p + 1]] */
    uint32_t plane_count;
    uint32_t levels; /* of the deepest plane, its first port's among them */
} IbfWalk;

/* Is sm a switch's port, a linked one or IBF_NONE? */
bool ibf_walk_can_start(const IbfFabric *fabric, IbfPortId sm, GError **error);

/* Takes neighbours in port order, and never passes through an adapter. It starts at sm, unless
 * that is IBF_NONE; a further plane starts at its first host, or else at its first switch. */
void ibf_walk_init(IbfWalk *walk, const IbfFabric *fabric, IbfPortId sm);
void ibf_walk_clear(IbfWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfWalk, ibf_walk_clear)
