/* Ranking from all roots of a tree allows every path that goes up and then down, but may leave
 * hosts apart, such as those on two roots. Then, and on other fabrics, the ranking starts from one
 * switch, which joins them all. */
#include "routing/engines/adaptive/fill.h"
#include "routing/engines/dmodk/ftree.h"

static uint16_t *rank_from_roots(const IbfPlane *plane, const IbfTiers *tiers)
{
    g_autofree uint32_t *next = g_new0(uint32_t, tiers->height + 1);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        next[tiers->height - tiers->tier[sw]]++;
    for (uint32_t rank = 1; rank <= tiers->height; rank++)
        next[rank] += next[rank - 1];
    uint16_t *order = g_new(uint16_t, plane->switch_count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        order[next[tiers->height - 1 - tiers->tier[sw]]++] = (uint16_t)sw;
    return order;
}

static bool joins_all_leaves(const IbfRouteTask *task)
{
    const IbfPlane *plane = task->plane;
    for (uint32_t to = 0; to < plane->leaf_count; to++) {
        for (uint32_t from = 0; from < plane->leaf_count; from++) {
            const uint64_t *group =
                ibf_port_group(task->tables, plane, plane->leaves[from], plane->leaves[to]);
            uint64_t any = from == to;
            for (unsigned w = 0; w < task->tables->groups.words; w++)
                any |= group[w];
            if (!any)
                return false;
        }
    }
    return true;
}

static bool route_adaptive_updn(const IbfRouteTask *task, GError **error)
{
    if (!ibf_tables_add_groups(task->tables, task->plane, error))
        return false;
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, task->plane, task->options->roots, task->options->root_count);
    if (tiers.is_tree) {
        g_autofree uint16_t *ranked = rank_from_roots(task->plane, &tiers);
        ibf_groups_fill_up_down(task, ranked);
    }
    if (!tiers.is_tree || !joins_all_leaves(task)) {
        g_autofree uint16_t *order = ibf_ftree_switch_order_new(task->plane, &tiers);
        ibf_groups_fill_up_down(task, order);
    }
    ibf_groups_choose_entries(task);
    return true;
}

const IbfEngine ibf_engine_ar_updn = {
    .name = "ar_updn",
    .summary = "idealised adaptive routing over all shortest up/down paths",
    .route = route_adaptive_updn,
    .heeds = IBF_HEEDS(roots),
};
