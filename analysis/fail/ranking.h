/* Single failures in order of harm, as a report shows them. */
#pragma once

#include "analysis/fail/sweep.h"

/* Tries the parts of a kind one at a time, the busiest first. Unless `all` is set, it stops after a
 * fixed amount of work. load is by port. The caller frees the result. */
IbfFailSweep *ibf_sweep_busiest(const IbfFailStudy *study, IbfPartKind kind, const uint64_t *load,
                                bool all, GError **error);

/* Scenarios that do the same harm, as a range of those that a sweep lists. */
typedef struct {
    uint32_t first, count;
    bool cuts_off;
} IbfHarmRank;

/* An array of IbfHarmRank, the worst first. The caller unrefs it. */
GArray *ibf_sweep_ranks(const IbfFailSweep *sweep);
