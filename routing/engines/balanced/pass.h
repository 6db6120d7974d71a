/* The local search. Each link has a cost that is a high power of its scaled load, so the sum of the
 * costs stands in for the worst load, but also rewards a move that relieves only one of many busy
 * links. A pass visits every switch of every tree, and gives it another link if that lowers the sum
 * and leaves a lane for every path. So the forest is a complete and loop-free routing at all times.
 */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef struct {
    unsigned steepness; /* the cost is the scaled load, squared so many times */
    /* If above 0, only paths over a link with more scaled load than this move, and no link gets
     * more than the worst has. */
    double hot;
    bool idle_too; /* switches that no path crosses move as well, to offer better ways */
} IbfPassRule;

/* About the steps of one pass over a forest with so many trees a switch. */
uint64_t ibf_pass_work(const IbfBalanceInput *input, uint32_t trees_per_switch);

/* Returns the share by which the sum of the costs fell. O(trees x links). */
double ibf_run_pass(IbfForest *forest, IbfPassRule rule);
