/* The planes of a fabric, and the tiers of those that are trees. */
#pragma once

#include "routing/paths/distances.h"

/* Sets "plane_list", "tiers", "roots" (GUIDs) and "root_names" in an object, and adds a finding
 * for each switch with fewer uplinks than most of its tier. roots may be NULL. */
void ibf_structure_describe(json_t *object, const IbfFabric *fabric, const IbfMinHops *hops,
                            const IbfNodeId *roots, uint32_t root_count, IbfFindings *findings);
