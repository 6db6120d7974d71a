#include "analysis/workload/pattern.h"

static bool prepare_gex(IbfCommunicator *comm, G_GNUC_UNUSED GError **error)
{
    comm->stage_count = (1U << g_bit_storage(comm->size - 1)) - 1;
    return true;
}

/* A rank whose partner does not exist sits the stage out. */
static double fill_gex(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    for (uint32_t from = 0; from < comm->size; from++)
        if ((from ^ (index + 1)) < comm->size)
            ibf_sends_add(sends, from, from ^ (index + 1));
    return 1;
}

const IbfPattern ibf_pattern_gex = {
    .name = "gex",
    .summary = "global exchange: in stage k, rank i exchanges with rank i XOR k",
    .prepare = prepare_gex,
    .fill = fill_gex,
};
