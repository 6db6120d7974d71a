#include "analysis/workload/pattern.h"
#include "ibsim/base/random.h"

/* With an odd number of ranks, one sits out. Senders come in the order of their ranks, which keeps
 * a leaf's table in the cache. */
static double fill_bisection(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    g_autofree uint32_t *order = g_new(uint32_t, team->size);
    g_autofree uint32_t *partner = g_new0(uint32_t, team->size);
    uint64_t random = ibf_team_random(team, index);
    ibf_random_order(&random, order, team->size);
    for (uint32_t i = 0; i < team->size; i++)
        partner[order[i]] = (i ^ 1) < team->size ? order[i ^ 1] : IBF_NONE;
    for (uint32_t rank = 0; rank < team->size; rank++)
        if (partner[rank] != IBF_NONE)
            ibf_stage_pair(stage, &team->ranks[rank], &team->ranks[partner[rank]]);
    return 1;
}

const IbfPattern ibf_pattern_bisection = {
    .name = "bisection",
    .summary = "random pairs, each sending both ways",
    .random = true,
    .fill = fill_bisection,
};
