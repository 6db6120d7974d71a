#include "routing/ftree/ftree.h"

static bool route_balanced(const IbfRouteTask *task, G_GNUC_UNUSED GError **error)
{
    g_auto(IbfLevels) levels;
    ibf_levels_init(&levels, task->plane, task->options->roots, task->options->root_count);
    g_autofree uint16_t *ladder = ibf_ftree_ladder_new(task->plane, &levels);
    ibf_ftree_fill(task, &levels, ladder);
    return true;
}

const IbfEngine ibf_engine_balanced = {
    .name = "balanced",
    .summary = "the lowest link load found that is free of credit loops, on any fabric",
    .route = route_balanced,
};
