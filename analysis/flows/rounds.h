/* Running communicators side by side. In each round every communicator runs its next stage, and one
 * that has run out of stages starts again, until the longest is through. */
#pragma once

#include "analysis/flows/comm_run.h"
#include "analysis/flows/tally.h"

typedef struct {
    uint64_t flows, unrouted, transfers; /* in its first pass */
    double least;                        /* throughput */
    /* These are means over its stages, each stage being the mean of its runs. */
    double stage_transfers, stage_throughput; /* the latter is a sum over those transfers */
    double stage_bits, stage_nanoseconds;
} IbfCommSum;

/* Start with the first three set, and the rest zero. */
typedef struct {
    const IbfCommRun *runs;
    uint32_t comm_count;
    IbfTally *tally; /* NULL if only the sums are wanted; then listed flows get no results */

    IbfCommSum *sums; /* by communicator */
    uint32_t count;
    double mean_sum, mean_squares; /* of the rounds' mean throughputs */
    IbfPortId lost_from, lost_to;
} IbfRounds;

bool ibf_rounds_run(IbfRounds *rounds, GError **error);
void ibf_rounds_clear(IbfRounds *rounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfRounds, ibf_rounds_clear)
