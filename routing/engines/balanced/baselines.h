/* The search may miss what a plain engine finds, such as the paths of a Dragonfly+, which need no
 * second lane. So unless it has reached the bound, OpenSM's engines are run too. Their tables are
 * the baselines, which the result must at least match. */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef enum {
    IBF_BASELINE_LOOP_FREE,  /* the forest has one lane, which all paths fit */
    IBF_BASELINE_HOSTS_ONLY, /* it has one, which only the paths between hosts are sure to fit */
    IBF_BASELINE_LOOPING,    /* it has none, since those paths loop on one lane */
} IbfBaselineKind;

/* Runs an engine, with the task's tables as scratch, and returns a forest with the same paths
 * between hosts. Is NULL unless they all arrive, with a worst load below `limit`. */
IbfForest *ibf_baseline_new(const IbfBalanceInput *input, const IbfEngine *engine, double limit,
                            IbfBaselineKind *kind);

/* Gives a forest with no lanes as many as all its paths need, each path the first that takes it. Is
 * false, and gives none, if the task allows too few. O(trees x switches x hops x lanes). */
bool ibf_baseline_find_lanes(IbfForest *forest);
