#include "analysis/workload/pattern.h"

static bool prepare_shift(IbfCommunicator *comm, G_GNUC_UNUSED GError **error)
{
    comm->stage_count = comm->size - 1;
    return true;
}

static double fill_shift(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    for (uint32_t from = 0, to = index + 1; from < comm->size; from++) {
        ibf_sends_add(sends, from, to);
        to = to + 1 < comm->size ? to + 1 : 0;
    }
    return 1;
}

const IbfPattern ibf_pattern_shift = {
    .name = "shift",
    .summary = "in stage k, rank i sends to rank i + k",
    .prepare = prepare_shift,
    .fill = fill_shift,
};
