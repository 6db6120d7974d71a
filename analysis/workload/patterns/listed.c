#include "analysis/workload/pattern.h"
#include "ibsim/base/error.h"

static bool prepare_listed(IbfTeam *team, GError **error)
{
    const IbfJob *job = team->job;
    uint32_t *starts = team->plan = g_new(uint32_t, job->flow_count + 1);
    team->stage_count = 0;
    for (uint32_t i = 0; i < job->flow_count; i++) {
        if (job->flows[i].from == job->flows[i].to)
            return ibf_set_error(error, IBF_ERROR_USAGE, "a flow must join two different hosts");
        if (job->flows[i].stage == team->stage_count)
            starts[team->stage_count++] = i;
        else if (!i || job->flows[i].stage != job->flows[i - 1].stage)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "the stages of flows must count up from 0");
    }
    starts[team->stage_count] = job->flow_count;
    return true;
}

uint32_t ibf_listed_stage(const IbfTeam *team, uint32_t index, uint32_t *first)
{
    const uint32_t *starts = team->plan;
    *first = starts[index];
    return starts[index + 1] - starts[index];
}

static double fill_listed(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    uint32_t first;
    const uint32_t count = ibf_listed_stage(team, index, &first);
    for (uint32_t i = first; i < first + count; i++)
        ibf_stage_pair(stage, &team->ranks[2 * i], &team->ranks[2 * i + 1]);
    return 1;
}

const IbfPattern ibf_pattern_listed = {
    .name = "flows",
    .summary = "the flows of a list",
    .prepare = prepare_listed,
    .free_plan = g_free,
    .fill = fill_listed,
};
