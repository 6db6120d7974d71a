/* The search may miss what a plain engine finds, such as the paths of a Dragonfly+, which need no
 * second lane. So unless it has reached the bound, OpenSM's engines get their turn. */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef enum {
    IBF_RIVAL_SOUND,   /* the forest has one lane, which all paths fit */
    IBF_RIVAL_HOSTS,   /* it has one, which only the paths between hosts are sure to fit */
    IBF_RIVAL_LOOPING, /* it has none, since those paths loop on one lane */
} IbfRivalKind;

/* Runs an engine, with the task's tables as scratch, and returns a forest with the same paths
 * between hosts. Is NULL unless they all arrive, with less strain than `limit`. */
IbfForest *ibf_rival_new(const IbfSite *site, const IbfEngine *engine, double limit,
                         IbfRivalKind *kind);

/* Gives a forest with no lanes as many as all its paths need, each path the first that takes it. Is
 * false, and gives none, if the task allows too few. O(trees x switches x hops x lanes). */
bool ibf_rival_find_lanes(IbfForest *forest);
