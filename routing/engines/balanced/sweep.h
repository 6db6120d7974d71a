/* The local search. Each link has a cost that rises steeply with its strain. A sweep visits every
 * switch of every tree, and gives it another link if that lowers the sum of the costs and leaves a
 * lane for every path. So the forest is a sound routing at all times. */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef struct {
    unsigned steepness; /* the cost is the strain, squared so many times */
    /* If above 0, only paths over a link with more strain than this move, and no link gets more
     * than the worst has. */
    double hot;
    bool idle_too; /* switches that no path crosses move as well, to offer better ways */
} IbfSweep;

/* About the steps of one sweep over a forest with so many trees a switch. */
uint64_t ibf_sweep_work(const IbfSite *site, uint32_t trees_per_switch);

/* Returns the share by which the sum of the costs fell. O(trees x links). */
double ibf_sweep(IbfForest *forest, IbfSweep rule);
