/* Bisection width: the least total weight of links whose loss parts a plane's hosts into two
 * halves. Switches may fall on either side, and a host's own link may be among those cut. Finding
 * it is NP-hard, so it is bracketed by a cut that exists and by a bound that no cut can beat. */
#pragma once

#include "ibsim/graph.h"

#include <ibfab/monitor.h>

/* A plane with a positive weight on each link. */
typedef struct {
    const IbfPlane *plane;
    const double *link; /* by link; the same in both directions */
    const double *host; /* by destination */
} IbfWeightedPlane;

/* The lightest cut that METIS and a local search find. O(links), for a fixed number of tries. */
double ibf_bisection_cut(const IbfWeightedPlane *weighted, uint32_t seed);

/* A proven lower bound. The search for a better one ends once it has passed `enough`.
 * O(leaves x links), and a fixed budget for that search. */
double ibf_bisection_bound(const IbfWeightedPlane *weighted, double enough, unsigned threads,
                           IbfMonitor *monitor);

typedef struct {
    double cut, bound;
} IbfBracket;

/* Summed over the planes. */
typedef struct {
    IbfBracket links;
    IbfBracket gbps; /* in one direction; 0 if some link's rate is unknown */
} IbfBisection;

/* monitor may be NULL. */
bool ibf_bisection_find(IbfBisection *bisection, const IbfFabric *fabric, uint32_t seed,
                        unsigned threads, IbfMonitor *monitor, GError **error);
