/* An order of destinations, as runs that a switch can route in one go. */
#pragma once

#include "ibsim/graph.h"

/* Destinations of one kind and LMC, on one switch, whose columns lie side by side. */
typedef struct {
    uint32_t column, column_count;
    uint32_t first; /* of its destinations */
    uint16_t sw;
    uint8_t lmc;
    bool hosts;
} IbfRun;

/* order lists all of the plane's destinations. The caller unrefs the array of IbfRun. */
GArray *ibf_runs_new(const IbfPlane *plane, const uint32_t *order);

/* Fills a run's entries in the row of its own switch. */
void ibf_run_deliver(const IbfRun *run, const IbfPlane *plane, uint8_t *row);
