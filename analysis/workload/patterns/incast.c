#include "analysis/workload/pattern.h"
#include "ibsim/base/random.h"

/* The ranks fall into random groups, and each group sends to its first. */
static double fill_incast(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    const uint32_t fan_in = comm->options->fan_in;
    const uint32_t group = fan_in && fan_in < comm->size ? fan_in + 1 : comm->size;
    g_autofree uint32_t *order = g_new0(uint32_t, comm->size);
    uint64_t random = ibf_communicator_random(comm, index);
    ibf_random_order(&random, order, comm->size);
    for (uint32_t first = 0; first + group <= comm->size; first += group)
        for (uint32_t i = first + 1; i < first + group; i++)
            ibf_sends_add(sends, order[i], order[first]);
    return 1;
}

const IbfPattern ibf_pattern_incast = {
    .name = "incast",
    .summary = "many ranks send to one, drawn at random",
    .random = true,
    .fill = fill_incast,
};
