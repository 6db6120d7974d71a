#include "routing/engines/dmodk/ftree.h"

#include "routing/engines/adaptive/fill.h"

static bool route_adaptive_ftree(const IbfRouteTask *task, GError **error)
{
    if (!ibf_engine_ftree.route(task, error) ||
        !ibf_tables_add_groups(task->tables, task->plane, error))
        return false;
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, task->plane, task->options->roots, task->options->root_count);
    g_autofree uint16_t *order = ibf_ftree_switch_order_new(task->plane, &tiers);
    ibf_groups_fill_up_down(task, order);
    return true;
}

const IbfEngine ibf_engine_ar_ftree = {
    .name = "ar_ftree",
    .summary = "idealised adaptive routing over the paths that ftree chooses from",
    .route = route_adaptive_ftree,
    .heeds = IBF_HEEDS(roots),
};
