/* How many switches and systems each further path of a pair shares with its first. */
#pragma once

#include "analysis/path/histogram.h"
#include "routing/paths/tree.h"

/* Paths by the first path's hops, and then by how many fewer than those are shared. */
typedef struct {
    IbfHistogram *by_hops;
    uint32_t size;
} IbfCommonTally;

void ibf_common_tally_add(IbfCommonTally *tally, uint32_t common, uint32_t hops, uint64_t paths);

/* Both of these empty the tally that they read. */
void ibf_common_tally_merge(IbfCommonTally *tally, IbfCommonTally *other);
IbfCommonTable ibf_common_tally_finish(IbfCommonTally *tally);

/* One thread's work on one plane. */
typedef struct IbfCommonCounter IbfCommonCounter;

IbfCommonCounter *ibf_common_counter_new(const IbfPlane *plane);
void ibf_common_counter_free(IbfCommonCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCommonCounter, ibf_common_counter_free)

/* Tallies the hosts that reach a destination by both of these trees. */
void ibf_common_count(IbfCommonCounter *counter, const IbfTree *first, const IbfTree *further,
                      uint32_t destination, IbfCommonTally *nodes, IbfCommonTally *systems);
