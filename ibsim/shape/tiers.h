/* The levels and roots of a plane. */
#pragma once

#include "ibsim/graph.h"

typedef struct {
    uint16_t *level; /* by switch: 0 for a leaf, rising towards the roots */
    uint32_t height; /* the number of levels */
    uint16_t *roots; /* the top switches, in rising order; none unless is_tree */
    uint32_t root_count;
    bool is_tree; /* it is a fat tree, if perhaps a damaged or uneven one; else level is the
                     distance to the nearest switch with hosts */
} IbfLevels;

/* Finds them, also with hosts on spines, leaves without hosts and missing cables. If any of the
 * given roots, which may be NULL, lies in this plane, those are the roots. */
void ibf_levels_init(IbfLevels *levels, const IbfPlane *plane, const IbfNodeId *roots,
                     uint32_t root_count);
void ibf_levels_clear(IbfLevels *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfLevels, ibf_levels_clear)
