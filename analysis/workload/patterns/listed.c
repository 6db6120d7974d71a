#include "analysis/workload/pattern.h"

static bool prepare_listed(IbfCommunicator *comm, GError **error)
{
    const IbfJob *job = comm->job;
    uint32_t *starts = comm->plan = g_new(uint32_t, job->flow_count + 1);
    comm->stage_count = 0;
    for (uint32_t i = 0; i < job->flow_count; i++) {
        if (job->flows[i].from == job->flows[i].to)
            return ibf_set_error(error, IBF_ERROR_USAGE, "a flow must join two different hosts");
        if (job->flows[i].stage == comm->stage_count)
            starts[comm->stage_count++] = i;
        else if (!i || job->flows[i].stage != job->flows[i - 1].stage)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "the stages of flows must count up from 0");
    }
    starts[comm->stage_count] = job->flow_count;
    return true;
}

uint32_t ibf_listed_stage(const IbfCommunicator *comm, uint32_t index, uint32_t *first)
{
    const uint32_t *starts = comm->plan;
    *first = starts[index];
    return starts[index + 1] - starts[index];
}

static double fill_listed(const IbfCommunicator *comm, uint32_t index, IbfSends *sends)
{
    uint32_t first;
    const uint32_t count = ibf_listed_stage(comm, index, &first);
    for (uint32_t i = first; i < first + count; i++)
        ibf_sends_add(sends, 2 * i, 2 * i + 1);
    return 1;
}

const IbfPattern ibf_pattern_listed = {
    .name = "flows",
    .summary = "the flows of a list",
    .prepare = prepare_listed,
    .fill = fill_listed,
};
