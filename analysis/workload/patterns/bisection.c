#include "analysis/workload/pattern.h"
#include "ibsim/base/random.h"

/* With an odd number of ranks, one sits out. Senders come in the order of their ranks, which keeps
 * a leaf's table in the cache. */
static double fill_bisection(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    g_autofree uint32_t *order = g_new(uint32_t, comm->size);
    g_autofree uint32_t *partner = g_new0(uint32_t, comm->size);
    uint64_t random = ibf_communicator_random(comm, index);
    ibf_random_order(&random, order, comm->size);
    for (uint32_t i = 0; i < comm->size; i++)
        partner[order[i]] = (i ^ 1) < comm->size ? order[i ^ 1] : IBF_NONE;
    for (uint32_t rank = 0; rank < comm->size; rank++)
        if (partner[rank] != IBF_NONE)
            ibf_sends_add(sends, rank, partner[rank]);
    return 1;
}

const IbfPattern ibf_pattern_bisection = {
    .name = "bisection",
    .summary = "random pairs, each sending both ways",
    .random = true,
    .fill = fill_bisection,
};
