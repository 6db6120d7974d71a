/* What engines know of each plane by index, as lists of the fabric's nodes and ports. */
#include <ibfab/shape.h>

#include "routing/engines/dmodk/ftree.h"
#include "routing/paths/load.h"

GArray *ibf_fabric_tiers(const IbfFabric *fabric, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    GArray *list = graph ? g_array_new(FALSE, FALSE, sizeof(IbfSwitchTier)) : NULL;
    for (uint32_t p = 0; graph && p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        if (!plane->switch_count)
            continue;
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, NULL, 0);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            g_array_append_vals(list, &(IbfSwitchTier){plane->switches[sw].node, tiers.tier[sw]},
                                1);
    }
    return list;
}

GArray *ibf_fabric_roots(const IbfFabric *fabric, const IbfNodeId *given, uint32_t given_count,
                         GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    GArray *list = graph ? g_array_new(FALSE, FALSE, sizeof(IbfNodeId)) : NULL;
    for (uint32_t p = 0; graph && p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        if (!plane->switch_count)
            continue;
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, given, given_count);
        for (uint32_t i = 0; i < tiers.root_count; i++)
            g_array_append_val(list, plane->switches[tiers.roots[i]].node);
    }
    return list;
}

GArray *ibf_fabric_host_order(const IbfFabric *fabric, const IbfNodeId *given, uint32_t given_count,
                              GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    GArray *list = graph ? g_array_new(FALSE, FALSE, sizeof(IbfPortId)) : NULL;
    for (uint32_t p = 0; graph && p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        g_autofree uint32_t *order =
            plane->switch_count ? ibf_ftree_host_order_new(plane, given, given_count) : NULL;
        for (uint32_t i = 0; i < plane->host_count; i++)
            g_array_append_val(list, plane->destinations[order ? order[i] : i].port);
    }
    return list;
}

GArray *ibf_routing_port_loads(const IbfRouting *routing, const IbfFabric *fabric, unsigned threads,
                               GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error))
        return NULL;
    GArray *list = g_array_new(FALSE, FALSE, sizeof(IbfLinkLoad));
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        g_autofree uint64_t *load =
            plane->link_count ? ibf_link_load_new(plane, &routing->tables[p], NULL, threads) : NULL;
        for (uint32_t i = 0; load && i < plane->link_count; i++) {
            const IbfLink *link = &plane->links[i];
            const IbfPortId port = ibf_switch_port(fabric, plane, link->from, link->port);
            g_array_append_vals(list, &(IbfLinkLoad){port, load[i]}, 1);
        }
    }
    return list;
}
