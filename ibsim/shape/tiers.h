/* The tiers and roots of a plane. */
#pragma once

#include "ibsim/graph.h"

typedef struct {
    uint16_t *tier;  /* by switch: 0 for a leaf, rising towards the roots */
    uint32_t height; /* the number of tiers */
    uint16_t *roots; /* the top switches, in rising order; none unless is_tree */
    uint32_t root_count;
    bool is_tree; /* it is a fat tree, if perhaps a damaged or uneven one; else tier is the
                     distance to the nearest switch with hosts */
} IbfTiers;

/* Finds them, also with hosts on spines, leaves without hosts and missing cables. If any of the
 * given roots, which may be NULL, lies in this plane, those are the roots. */
void ibf_tiers_init(IbfTiers *tiers, const IbfPlane *plane, const IbfNodeId *roots,
                    uint32_t root_count);
void ibf_tiers_clear(IbfTiers *tiers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTiers, ibf_tiers_clear)

/* Fails unless each is a switch of the fabric. */
bool ibf_roots_verify(const IbfFabric *fabric, const IbfNodeId *roots, uint32_t count,
                      GError **error);
