/* Which ordered pairs of hosts should connect: those of one plane, and those whose servers share
 * no plane, which therefore cannot. A path is a pair and one LID of its destination. */
#pragma once

#include "ibsim/graph.h"

typedef struct {
    uint32_t hosts;
    uint64_t pairs, paths;
    uint64_t apart_pairs, apart_paths; /* of those, the ones that no cable joins */
} IbfPairs;

/* The pairs of a damaged fabric are those of ibf_fabric_undamaged(); any that it lost are
 * "cut-off". Adds the findings "islands", "partial-plane" (unless those are declared) and
 * "idle-plane". findings may be NULL. O(hosts), unless servers lie on very many different sets of
 * planes. */
IbfPairs ibf_pairs_count(const IbfFabric *fabric, const IbfGraph *graph, bool partial_planes,
                         IbfFindings *findings);
