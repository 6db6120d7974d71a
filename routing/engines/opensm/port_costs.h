/* The search by which OpenSM's updn and dnup find their paths. */
#pragma once

#include "routing/engine.h"

/* The kind of a link, for a search that goes outward from the destination. */
typedef enum {
    IBF_STEP_UP,        /* not allowed straight after a step down */
    IBF_STEP_DOWN,      /* always allowed */
    IBF_STEP_SAME_RANK, /* always allowed, and so is a step up after it */
} IbfStep;

/* Writes the task's tables, given an IbfStep for each link; parallel links must agree. Where the
 * search finds no path the entry is IBF_NO_ROUTE, and a finding says so. O(switches x links). */
bool ibf_opensm_route_by_steps(const IbfRouteTask *task, const uint8_t *steps, GError **error);
