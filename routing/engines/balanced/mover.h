/* The moves of the local search (see sweep.h), on one thread and its own copy of the loads. */
#pragma once

#include "routing/engines/balanced/sweep.h"

typedef struct IbfMover IbfMover;

typedef struct {
    uint32_t link;
    int64_t paths; /* more than before */
} IbfLoadChange;

IbfMover *ibf_mover_new(const IbfForest *forest, IbfSweep rule);
void ibf_mover_free(IbfMover *mover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfMover, ibf_mover_free)

/* By link, with the moves so far. */
const uint32_t *ibf_mover_loads(const IbfMover *mover);

/* The sum of the links' costs. O(links). */
double ibf_mover_cost(const IbfMover *mover);

/* Visits each switch of a tree, and changes the forest's slots and its own loads. Of the other
 * trees it reads only the siblings. */
void ibf_mover_improve(IbfMover *mover, uint32_t tree);

/* Takes back all that ibf_mover_improve() has done to the loads, and lists it in an array of
 * IbfLoadChange. Returns what that had added to the cost. */
double ibf_mover_take_back(IbfMover *mover, GArray *changes);

/* Makes the changes, unless they add more than `most` to the cost or put a link past the limit. */
bool ibf_mover_apply(IbfMover *mover, const GArray *changes, double most);
