/* Recorded multicast tables: each group should be one tree that joins all of its members. */
#pragma once

#include "analysis/check/scope.h"
#include "routing/deadlock/dependencies.h"

/* entries, of IbfMulticastEntry, are this plane's; they are put in order. Adds the trees'
 * dependencies, on SL 0, if the options ask for that. O(entries x links of a switch). */
void ibf_check_multicast(const IbfScope *scope, const IbfGraph *graph, GArray *entries,
                         IbfDependencies *dependencies, IbfCheck *check);
