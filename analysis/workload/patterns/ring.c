#include "analysis/workload/pattern.h"

/* The 2(n - 1) steps all have the same flows, each with one nth of the buffer. */
static double fill_ring(const IbfTeam *team, G_GNUC_UNUSED uint32_t index, IbfStage *stage)
{
    return ibf_pattern_shift.fill(team, 0, stage) * 2 * (team->size - 1) / team->size;
}

const IbfPattern ibf_pattern_ring = {
    .name = "ring",
    .summary = "all-reduce round a ring of the ranks",
    .reduces = true,
    .fill = fill_ring,
};
