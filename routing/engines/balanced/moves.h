/* The moves of the local search (see pass.h), on one thread and its own copy of the loads. */
#pragma once

#include "routing/engines/balanced/pass.h"

typedef struct IbfLocalSearch IbfLocalSearch;

typedef struct {
    uint32_t link;
    int64_t paths; /* more than before */
} IbfLoadChange;

/* It lasts as long as the arena. */
IbfLocalSearch *ibf_local_search_new(const IbfForest *forest, IbfPassRule rule, IbfArena *arena);

/* By link, with the moves so far. */
const uint32_t *ibf_local_search_loads(const IbfLocalSearch *search);

/* The sum of the links' costs. O(links). */
double ibf_local_search_cost(const IbfLocalSearch *search);

/* Visits each switch of a tree, and changes the forest's slots and its own loads. Of the other
 * trees it reads only the siblings. */
void ibf_local_search_improve(IbfLocalSearch *search, uint32_t tree);

/* Takes back all that ibf_local_search_improve() has done to the loads, and lists it in an array of
 * IbfLoadChange. Returns what that had added to the cost. */
double ibf_local_search_take_back(IbfLocalSearch *search, GArray *changes);

/* Makes the changes, unless they add more than `most` to the cost or put a link past the limit. */
bool ibf_local_search_apply(IbfLocalSearch *search, const GArray *changes, double most);
