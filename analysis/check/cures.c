#include "analysis/check/cures.h"

#include "ibsim/base/text/json.h"

enum {
    MOST_FOR_SEARCH = 1000, /* switches of a plane; past that, balanced would hold up the verdict */
    USUAL_LANES = 8,
};

/* An engine that declines the fabric is no cure, and no error. */
static IbfCure try_engine(const IbfFabric *fabric, const IbfEngine *engine,
                          const IbfRouteOptions *route_options, IbfCheckOptions options)
{
    options.bound = options.count_up_down = options.multicast_loops = false;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, engine, route_options, NULL);
    /* Tables that leave the further lanes unused are the ones that were checked already. */
    if (!routing || (route_options->lanes > 1 && routing->lanes == 1))
        return (IbfCure){0};
    g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, &options, NULL);
    if (!check || !ibf_check_passes(check))
        return (IbfCure){0};
    IbfCure cure = {ibf_routing_summary(routing), check->max_link_load, false};
    cure.routing.engine = engine->name;
    return cure;
}

json_t *ibf_cure_json(const IbfCure *cure, const IbfFabric *fabric, const IbfGraph *graph)
{
    json_t *roots = cure->first_switch_is_root ? json_array() : NULL;
    for (uint32_t p = 0; roots && p < graph->plane_count; p++)
        if (graph->planes[p].switch_count)
            json_array_append_new(
                roots, json_string(fabric->nodes[graph->planes[p].switches[0].node].name));
    const IbfRoutingSummary *routing = &cure->routing;
    return json_pack("{s:s, s:i, s:b, s:s?, s:b, s:o, s:o*}", "engine", routing->engine, "lanes",
                     (int)routing->lanes, "predicted", routing->predicted, "manager",
                     routing->manager, "stock_opensm", routing->stock_opensm, "max_link_load",
                     ibf_json_count(cure->max_link_load), "roots", roots);
}

static void keep(IbfCures *cures, IbfCure cure, const char *how, const IbfFabric *fabric,
                 const IbfGraph *graph, IbfFindings *findings)
{
    if (!cure.routing.lanes)
        return;
    cures->found[cures->count++] = cure;
    json_t *evidence = ibf_findings_add(
        findings, IBF_SEVERITY_NOTE, "cure",
        "verified: %s on 1 lane has no loop, and a worst link load of %" G_GUINT64_FORMAT "; %s",
        cure.routing.engine, cure.max_link_load, how);
    json_object_update_new(evidence, ibf_cure_json(&cure, fabric, graph));
}

IbfCures ibf_find_cures(const IbfCheck *check, const IbfFabric *fabric,
                        IbfRouteOptions route_options, IbfCheckOptions options,
                        IbfFindings *findings)
{
    IbfCures cures = {0};
    if (!check->loop_count)
        return cures;
    const IbfGraph *graph = check->graph;
    g_autofree IbfNodeId *roots = g_new0(IbfNodeId, graph->plane_count);
    uint32_t root_count = 0;
    bool large = false;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        large |= graph->planes[p].switch_count > MOST_FOR_SEARCH;
        if (graph->planes[p].switch_count)
            roots[root_count++] = graph->planes[p].switches[0].node;
    }
    route_options.lanes = 1;
    keep(&cures, try_engine(fabric, &ibf_engine_updn, &route_options, options),
         "`opensm -R updn`, with the same roots, makes these tables", fabric, graph, findings);
    IbfCure own = try_engine(fabric, large ? &ibf_engine_ftree : &ibf_engine_balanced,
                             &route_options, options);
    keep(&cures, own, "`ibfab route` writes these tables for OpenSM", fabric, graph, findings);
    if (own.routing.lanes || !large)
        return cures;
    /* From any one root, ftree routes a plane that is no tree. */
    route_options.roots = roots;
    route_options.root_count = root_count;
    own = try_engine(fabric, &ibf_engine_ftree, &route_options, options);
    own.first_switch_is_root = true;
    g_autofree char *how = g_strdup_printf(
        "that is with --roots naming %s%s; balanced takes longer, and spreads the load better",
        fabric->nodes[roots[0]].name, root_count > 1 ? " and a switch of each other plane" : "");
    keep(&cures, own, how, fabric, graph, findings);
    return cures;
}

IbfCure ibf_try_more_lanes(const IbfCheck *check, const IbfFabric *fabric, const IbfEngine *engine,
                           IbfRouteOptions route_options, IbfCheckOptions options)
{
    const bool passes = ibf_check_passes(check);
    if (passes && check->max_link_load <= check->link_load_bound.load)
        return (IbfCure){0};
    route_options.lanes = USUAL_LANES;
    const IbfCure cure = try_engine(fabric, engine, &route_options, options);
    return passes && cure.max_link_load >= check->max_link_load ? (IbfCure){0} : cure;
}
