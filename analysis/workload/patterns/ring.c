#include "analysis/workload/pattern.h"

/* The 2(n - 1) steps all have the same flows, each with one nth of the buffer. */
static double fill_ring(const IbfCommunicator *comm, G_GNUC_UNUSED uint32_t index, IbfSends *sends)
{
    return ibf_pattern_shift.fill(comm, 0, sends) * 2 * (comm->size - 1) / comm->size;
}

const IbfPattern ibf_pattern_ring = {
    .name = "ring",
    .summary = "all-reduce round a ring of the ranks",
    .reduces = true,
    .fill = fill_ring,
};
