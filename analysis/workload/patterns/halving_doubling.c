/* A reduce-scatter whose partners lie twice as far apart at each step, with half the data, and then
 * the same steps backwards. Only a power of two of the ranks take part. Each of the others hands
 * its buffer to a neighbour first, and gets the result from it last. */
#include "analysis/workload/pattern.h"

static uint32_t count_steps(const IbfTeam *team)
{
    return g_bit_storage(team->size) - 1;
}

static uint32_t count_extras(const IbfTeam *team)
{
    return team->size - (1U << count_steps(team));
}

static bool prepare_halving(IbfTeam *team, G_GNUC_UNUSED GError **error)
{
    team->stage_count = count_steps(team) + (count_extras(team) ? 2 : 0);
    return true;
}

/* The extras are the first odd ranks. */
static const IbfEnd *partaker(const IbfTeam *team, uint32_t index)
{
    return &team->ranks[index + MIN(index, count_extras(team))];
}

/* A step and its mirror image have the same flows, and are one stage. */
static double fill_halving(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    const uint32_t steps = count_steps(team);
    if (index >= steps) {
        const uint32_t sender = index == steps;
        for (uint32_t i = 0; i < count_extras(team); i++)
            ibf_stage_pair(stage, &team->ranks[2 * i + sender], &team->ranks[2 * i + !sender]);
        return 1;
    }
    for (uint32_t i = 0; i < 1U << steps; i++)
        ibf_stage_pair(stage, partaker(team, i), partaker(team, i ^ 1U << index));
    return 1.0 / (1U << index);
}

const IbfPattern ibf_pattern_halving_doubling = {
    .name = "halving-doubling",
    .summary = "all-reduce by recursive halving and doubling",
    .reduces = true,
    .prepare = prepare_halving,
    .fill = fill_halving,
};
