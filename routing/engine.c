#include "routing/engine.h"

#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/shape/tiers.h"

enum {
    DEFAULT_LANES = 8
};

static const IbfEngine *const engines[] = {
    &ibf_engine_standard, &ibf_engine_enhanced, &ibf_engine_minhop,    &ibf_engine_updn,
    &ibf_engine_dnup,     &ibf_engine_dor,      &ibf_engine_sssp,      &ibf_engine_dfsssp,
    &ibf_engine_ftree,    &ibf_engine_balanced, &ibf_engine_ar_minhop, &ibf_engine_ar_updn,
    &ibf_engine_ar_ftree,
};

const IbfEngine *ibf_engine_at(unsigned index)
{
    return index < G_N_ELEMENTS(engines) ? engines[index] : NULL;
}

const IbfEngine *ibf_engine_find(const char *name, GError **error)
{
    IbfSuggestion suggestion = {.word = name};
    g_autoptr(GString) names = g_string_new(NULL);
    const IbfEngine *engine;
    for (unsigned i = 0; (engine = ibf_engine_at(i)); i++) {
        if (ibf_name_equal(name, engine->name))
            return engine;
        ibf_suggestion_offer(&suggestion, engine->name);
        g_string_append_printf(names, "%s%s", i ? ", " : "", engine->name);
    }
    return ibf_null_error(error, IBF_ERROR_USAGE, "no engine '%s' among %s%s", name, names->str,
                          ibf_suggestion_hint(&suggestion).text);
}

const char *ibf_engine_name(const IbfEngine *engine)
{
    return engine->name;
}

const char *ibf_engine_summary(const IbfEngine *engine)
{
    return engine->summary;
}

IbfRoutingSummary ibf_routing_summary(const IbfRouting *routing)
{
    const IbfEngine *engine = ibf_engine_find(routing->engine, NULL);
    return (IbfRoutingSummary){
        .engine = routing->engine,
        .manager = engine && engine->predicts_opensm ? "stock OpenSM" : NULL,
        .lanes = ibf_routing_lanes(routing),
        .predicted = !routing->recorded,
        .stock_opensm = routing->lanes == 1 && !ibf_routing_is_adaptive(routing),
    };
}

static bool check_options(const IbfFabric *fabric, const IbfRouteOptions *options, GError **error)
{
    if (options->lanes > IBF_MAX_LANES)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a link has at most %d data lanes, not %u",
                             IBF_MAX_LANES, options->lanes);
    return ibf_roots_verify(fabric, options->roots, options->root_count, error);
}

IbfRouting *ibf_route(const IbfFabric *fabric, const IbfEngine *engine,
                      const IbfRouteOptions *options, GError **error)
{
    IbfRouteOptions settled = options ? *options : (IbfRouteOptions){0};
    /* A failed ibf_engine_find() has set the error already. */
    if (!engine)
        return error && *error ? NULL
                               : ibf_null_error(error, IBF_ERROR_USAGE, "no engine is given");
    if (!check_options(fabric, &settled, error))
        return NULL;
    if (!engine->external)
        ibf_route_options_keep(&settled, engine->heeds);
    if (!settled.lanes)
        settled.lanes = engine->usual_lanes ? engine->usual_lanes : DEFAULT_LANES;
    g_autoptr(IbfRouting) routing = ibf_routing_new(fabric, engine->name, error);
    g_autoptr(IbfMinHops) hops =
        routing ? ibf_min_hops_obtain(settled.min_hops, fabric, settled.threads, error) : NULL;
    if (!hops)
        return NULL;
    settled.min_hops = hops;
    routing->has_selections = engine->counts_selections;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfRouteTask task = {engine,
                                   fabric,
                                   &settled,
                                   routing,
                                   &routing->graph->planes[p],
                                   &hops->planes[p],
                                   &routing->tables[p],
                                   options && options->lanes};
        if (task.plane->switch_count &&
            !(engine->route(&task, error) && ibf_monitor_check(settled.monitor, error)))
            return NULL;
    }
    return g_steal_pointer(&routing);
}
