/* How OpenSM picks a port among the candidates, for minhop, updn, dnup and dor. */
#pragma once

#include "routing/engine.h"
#include "routing/paths/candidates.h"

typedef struct {
    /* Gives one switch's candidates; any thread may call it. NULL: those on shortest paths. */
    void (*find)(const void *data, IbfCandidates *candidates, uint32_t sw);
    const void *data;
    bool one_neighbour; /* keep only the candidates that lead where the first one does */
} IbfPortRule;

/* Writes every entry of the task's tables: IBF_NO_ROUTE where there is no candidate.
 * O(switches x LIDs). */
void ibf_opensm_choose_ports(const IbfRouteTask *task, const IbfPortRule *rule);
