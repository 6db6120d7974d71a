#include "analysis/workload/pattern.h"

static bool prepare_gex(IbfTeam *team, G_GNUC_UNUSED GError **error)
{
    team->stage_count = (1U << g_bit_storage(team->size - 1)) - 1;
    return true;
}

/* A rank whose partner does not exist sits the stage out. */
static double fill_gex(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    for (uint32_t from = 0; from < team->size; from++)
        if ((from ^ (index + 1)) < team->size)
            ibf_stage_pair(stage, &team->ranks[from], &team->ranks[from ^ (index + 1)]);
    return 1;
}

const IbfPattern ibf_pattern_gex = {
    .name = "gex",
    .summary = "global exchange: in stage k, rank i exchanges with rank i XOR k",
    .prepare = prepare_gex,
    .fill = fill_gex,
};
