/* A reduce-scatter whose partners lie twice as far apart at each step, with half the data, and then
 * the same steps backwards. Only a power of two of the ranks take part. Each of the others hands
 * its buffer to a neighbour first, and gets the result from it last. */
#include "analysis/workload/pattern.h"

static uint32_t count_steps(const IbfCommunicator *comm)
{
    return g_bit_storage(comm->size) - 1;
}

static uint32_t count_extras(const IbfCommunicator *comm)
{
    return comm->size - (1U << count_steps(comm));
}

static bool prepare_halving(IbfCommunicator *comm, G_GNUC_UNUSED GError **error)
{
    comm->stage_count = count_steps(comm) + (count_extras(comm) ? 2 : 0);
    return true;
}

/* The extras are the first odd ranks. */
static uint32_t rank_of(const IbfCommunicator *comm, uint32_t index)
{
    return index + MIN(index, count_extras(comm));
}

/* A step and its mirror image have the same flows, and are one stage. */
static double fill_halving(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    const uint32_t steps = count_steps(comm);
    if (index >= steps) {
        const uint32_t sender = index == steps;
        for (uint32_t i = 0; i < count_extras(comm); i++)
            ibf_sends_add(sends, 2 * i + sender, 2 * i + !sender);
        return 1;
    }
    for (uint32_t i = 0; i < 1U << steps; i++)
        ibf_sends_add(sends, rank_of(comm, i), rank_of(comm, i ^ 1U << index));
    return 1.0 / (1U << index);
}

const IbfPattern ibf_pattern_halving_doubling = {
    .name = "halving-doubling",
    .summary = "all-reduce by recursive halving and doubling",
    .reduces = true,
    .prepare = prepare_halving,
    .fill = fill_halving,
};
