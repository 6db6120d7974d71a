/* Where to start when no node of a part of the fabric is known: switches that look alike. */
#pragma once

#include "analysis/diff/match.h"

typedef struct IbfSeeds IbfSeeds;

/* O(ports). It borrows the match. */
IbfSeeds *ibf_seeds_new(const IbfMatch *match);
void ibf_seeds_free(IbfSeeds *seeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfSeeds, ibf_seeds_free)

/* The next unmatched planned switch, the easiest to recognise first; then IBF_NONE. */
IbfNodeId ibf_seeds_next(IbfSeeds *seeds);

/* Stores up to `room` unmatched found switches, the most alike first. Returns how many. */
uint32_t ibf_seeds_candidates(const IbfSeeds *seeds, IbfNodeId planned, IbfNodeId *found,
                              uint32_t room);
