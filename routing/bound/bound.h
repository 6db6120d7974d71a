/* A proven lower bound on the worst link load (see load.h) of any routing that connects all hosts
 * of a plane, on any paths and any number of lanes.
 *
 * Give each link any price. A path costs at least as much as the cheapest between its ends, so the
 * sum of price x load is at least the cost of all cheapest paths; and it is at most the worst load
 * times the sum of prices. Equal prices give the mean load, and a price on the links of a cut alone
 * gives the cut's. A search only proposes prices: the bound is always computed from them exactly.
 */
#pragma once

#include "routing/paths/distances.h"

typedef struct {
    uint64_t load;
    const char *proof; /* what forces it: "mean load", "leaf links", "cut" or "link prices" */
} IbfLoadBound;

/* `achieved` is the worst load of a routing that connects all hosts, or 0. It only saves time: the
 * search ends when the bound meets it. O(switches^2), and a budget for the search that is a few
 * milliseconds plus a part of what following the tables costs. */
IbfLoadBound ibf_link_load_bound(const IbfPlane *plane, const IbfDistances *distances,
                                 uint64_t achieved);
