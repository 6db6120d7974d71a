/* OpenSM's two engines on shortest paths. Neither avoids credit loops. */
#include "routing/engines/opensm/ports.h"

static bool route_shortest(const IbfRouteTask *task, GError **error G_GNUC_UNUSED)
{
    ibf_opensm_choose_ports(task, &(IbfPortRule){.one_neighbour = task->engine == &ibf_engine_dor});
    return true;
}

const IbfEngine ibf_engine_minhop = {
    .name = "minhop",
    .summary = "OpenSM's default: shortest paths, by fewest LIDs on a port",
    .route = route_shortest,
    .predicts_opensm = true,
};

const IbfEngine ibf_engine_dor = {
    .name = "dor",
    .summary = "OpenSM's dimension order: shortest paths, by lowest port",
    .route = route_shortest,
    .predicts_opensm = true,
};
