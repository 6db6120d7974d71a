/* Switches and links that adaptive routing cannot tell apart: every flow between hosts loads all
 * links of a class the same. Following one link of each class makes a flow across a whole fat tree
 * four steps long in place of thousands. Damage splits only the classes that it touches. */
#pragma once

#include "ibsim/base/arena.h"
#include "ibsim/routing.h"

typedef struct {
    uint16_t *sw;      /* by switch: the first of its class; a switch with hosts is alone in its */
    uint32_t *link;    /* by link: the first of its class, which leaves the first of a class */
    uint64_t *outlets; /* at [switch * the groups' words]: its slots that are such first links */
} IbfClasses;

/* The arena gets the arrays. gbps is by link; with NULL, no two are equivalent. O(leaves x switches
 * + links x rounds of splitting).
 */
void ibf_classes_init(IbfClasses *classes, IbfArena *arena, const IbfPlane *plane,
                      const IbfTables *tables, const double *gbps);
