/* Lanes that cannot loop. Each ranks the plane's links, and carries only paths whose links rise in
 * rank. Any loop-free routing fits some such ranking. */
#pragma once

#include "ibsim/routing.h"

typedef uint16_t IbfLaneSet; /* a bit for each lane */

typedef struct {
    unsigned count;                /* with none, every path is allowed */
    uint32_t *rank[IBF_MAX_LANES]; /* by link; each can be freed */
} IbfLanes;

static inline IbfLaneSet ibf_lanes_all(const IbfLanes *lanes)
{
    return (IbfLaneSet)((1U << MAX(lanes->count, 1)) - 1);
}

/* Those of the lanes in `among` on which a packet may go from one link to the next. */
static inline IbfLaneSet ibf_lanes_allowing(const IbfLanes *lanes, IbfLaneSet among, uint32_t from,
                                            uint32_t to)
{
    unsigned barred = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        barred |= (unsigned)(lanes->rank[lane][from] >= lanes->rank[lane][to]) << lane;
    return (IbfLaneSet)(among & ~barred);
}
