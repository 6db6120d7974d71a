/* A proven lower bound on the worst link load (see routing/paths/load.h) of any routing that
 * connects all hosts of a plane, on any paths and any number of lanes.
 *
 * It rests on the duality of multicommodity flow. Give each link any length. A path is at least as
 * long as the shortest between its ends, so the sum of length x load is at least the length of all
 * shortest paths; and it is at most the worst load times the sum of the links' lengths. Equal
 * lengths give the mean load, and a length on the links of a cut alone gives the cut's. A search
 * only proposes lengths: the bound is always computed from them exactly. Users know the lengths as
 * "link prices". */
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
