/* How many switches and systems each further path of a pair shares with its first. */
#pragma once

#include "analysis/path/histogram.h"
#include "ibsim/base/arena.h"
#include "routing/paths/tree.h"

/* Paths by the first path's hops, and then by how many fewer than those are shared. */
typedef struct {
    IbfHistogram *by_hops;
    uint32_t size;
} IbfCommonTally;

/* Both of these empty the tally that they read. */
void ibf_common_tally_merge(IbfCommonTally *tally, IbfCommonTally *other);
IbfCommonTable ibf_common_tally_finish(IbfCommonTally *tally);

/* One thread's work on one plane. */
typedef struct IbfCommonCounter IbfCommonCounter;

IbfCommonCounter *ibf_common_counter_new(IbfArena *arena, const IbfPlane *plane);

/* Tallies the hosts that reach a destination by both of these trees. */
void ibf_common_count(IbfCommonCounter *counter, const IbfTree *first, const IbfTree *further,
                      uint32_t destination, IbfCommonTally *nodes, IbfCommonTally *systems);
