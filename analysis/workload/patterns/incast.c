#include "analysis/workload/pattern.h"
#include "ibsim/base/random.h"

/* The ranks fall into random groups, and each group sends to its first. */
static double fill_incast(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    const uint32_t fan_in = team->options->fan_in;
    const uint32_t group = fan_in && fan_in < team->size ? fan_in + 1 : team->size;
    g_autofree uint32_t *order = g_new0(uint32_t, team->size);
    uint64_t random = ibf_team_random(team, index);
    ibf_random_order(&random, order, team->size);
    for (uint32_t first = 0; first + group <= team->size; first += group)
        for (uint32_t i = first + 1; i < first + group; i++)
            ibf_stage_pair(stage, &team->ranks[order[i]], &team->ranks[order[first]]);
    return 1;
}

const IbfPattern ibf_pattern_incast = {
    .name = "incast",
    .summary = "many ranks send to one, drawn at random",
    .random = true,
    .fill = fill_incast,
};
