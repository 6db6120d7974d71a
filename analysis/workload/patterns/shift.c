#include "analysis/workload/pattern.h"

static bool prepare_shift(IbfTeam *team, G_GNUC_UNUSED GError **error)
{
    team->stage_count = team->size - 1;
    return true;
}

static double fill_shift(const IbfTeam *team, uint32_t index, IbfStage *stage)
{
    for (uint32_t from = 0, to = index + 1; from < team->size; from++) {
        ibf_stage_pair(stage, &team->ranks[from], &team->ranks[to]);
        to = to + 1 < team->size ? to + 1 : 0;
    }
    return 1;
}

const IbfPattern ibf_pattern_shift = {
    .name = "shift",
    .summary = "in stage k, rank i sends to rank i + k",
    .prepare = prepare_shift,
    .fill = fill_shift,
};
