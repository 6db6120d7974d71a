#include "routing/engines/adaptive/fill.h"
#include "routing/engines/opensm/ports.h"

static void find_and_store(const void *data, IbfCandidates *candidates, uint32_t sw)
{
    const IbfRouteTask *task = data;
    ibf_candidates_find_shortest(candidates, task->plane, task->distances, sw);
    ibf_groups_store(task, candidates, sw, 0, task->plane->switch_count);
}

static bool route_adaptive_minhop(const IbfRouteTask *task, GError **error)
{
    if (!ibf_tables_add_groups(task->tables, task->plane, error))
        return false;
    ibf_opensm_choose_ports(task, &(IbfPortRule){.find = find_and_store, .data = task});
    return true;
}

const IbfEngine ibf_engine_ar_minhop = {
    .name = "ar_minhop",
    .summary = "idealised adaptive routing over all shortest paths",
    .route = route_adaptive_minhop,
};
