/* A proven lower bound on the worst link load (see load.h) of any routing that connects all hosts
 * of a plane, on any paths and any number of lanes. */
#pragma once

#include "routing/distances.h"

typedef struct {
    uint64_t load;
    const char *proof; /* what forces it: "mean load", "leaf links", "cut" or "link prices" */
} IbfLoadBound;

/* `achieved` is the worst load of a routing that connects all hosts, or 0. It only saves time: the
 * search ends when the bound meets it. O(switches^2), and a fixed budget for the search. */
IbfLoadBound ibf_link_load_bound(const IbfPlane *plane, const IbfDistances *distances,
                                 uint64_t achieved);
