/* Link load: how many paths cross each directed link between switches. */
#pragma once

#include "routing/paths/distances.h"
#include "routing/paths/tree.h"

/* Adds a path for each host that arrives by the tree. load is by link; flow is scratch, by switch.
 * Afterwards flow holds, for each switch of the tree, the hosts whose paths cross it. */
void ibf_tree_add_load(const IbfTree *tree, uint32_t *flow, uint64_t *load);

/* The load of all-to-all traffic, by link: a path for each pair of hosts and each LID of the
 * destination. distances may be NULL, but save time. O(switches x LIDs). The caller frees it. */
uint64_t *ibf_link_load_new(const IbfPlane *plane, const IbfTables *tables,
                            const IbfDistances *distances, unsigned threads);
