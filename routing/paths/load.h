/* Link load: how many paths cross each directed link between switches. */
#pragma once

#include "routing/paths/distances.h"
#include "routing/paths/tree.h"

/* Takes the paths that start at each switch of the tree, in `flow`, to the root, and adds them to
 * the load, by link. Afterwards flow holds the paths that cross each switch. */
static inline void ibf_tree_add_flow(const IbfTree *tree, uint32_t *flow, uint64_t *load)
{
    for (uint32_t i = tree->count; i > 1; i--) {
        const IbfTreeStep step = tree->steps[i - 1];
        load[ibf_plane_link(tree->plane, step.sw, step.port)] += flow[step.sw];
        flow[step.next] += flow[step.sw];
    }
}

/* The same, with a path from each host that arrives by the tree. */
void ibf_tree_add_load(const IbfTree *tree, uint32_t *flow, uint64_t *load);

/* The load of all-to-all traffic, by link: a path for each pair of hosts and each LID of the
 * destination. distances may be NULL, but save time. O(switches x LIDs). The caller frees it. */
uint64_t *ibf_link_load_new(const IbfPlane *plane, const IbfTables *tables,
                            const IbfDistances *distances, unsigned threads);
