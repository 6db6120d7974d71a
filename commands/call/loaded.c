#include "commands/call/loaded.h"

#include <ibfab/lids.h>

#include "analysis/info/oddities.h"
#include "analysis/route/loadable.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/text/list.h"
#include "ibsim/formats/roots.h"
#include "ibsim/health/match.h"

void ibf_loaded_clear(IbfLoaded *loaded)
{
    ibf_min_hops_unref(loaded->min_hops);
    ibf_routing_unref(loaded->ar_updn_tables);
    ibf_record_free(loaded->record);
    ibf_fabric_free(loaded->own);
    for (unsigned i = 0; i < IBF_ROUTE_OPTION_COUNT; i++)
        g_clear_pointer(&loaded->switch_lists[i], g_array_unref);
    g_clear_pointer(&loaded->changes, g_array_unref);
}

IbfCatalogue *ibf_call_catalogue(const IbfCall *call, IbfCatalogue **own, GError **error)
{
    if (!ibf_call_has(call, "systems"))
        return ibf_context_catalogue(call->context);
    *own = ibf_catalogue_copy(ibf_context_catalogue(call->context));
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "systems", i)); i++) {
        g_autofree char *path = ibf_path_in(call->directory, argument->text);
        if (!ibf_catalogue_add_path(*own, path, error))
            return NULL;
    }
    return *own;
}

IbfObserved *ibf_call_observed(const IbfCall *call, const char *option, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    IBF_EACH (const IbfArgument *, argument, call->arguments)
        if (g_str_equal(argument->option->name, option))
            g_ptr_array_add(paths, argument->text);
    const IbfReadOptions options = {.directory = call->directory,
                                    .node_names = ibf_call_text(call, "node-name-map", NULL)};
    return ibf_observed_read(paths, &options, ibf_call_threads(call), error);
}

static void damage(IbfLoaded *loaded)
{
    loaded->fabric = loaded->own = ibf_fabric_new_damaged(ibf_loaded_edit(loaded));
    ibf_changes_apply(loaded->changes, loaded->own);
}

static bool apply_health(IbfLoaded *loaded, GError **error)
{
    g_autoptr(IbfObserved) observed = ibf_call_observed(loaded->call, "health", error);
    if (observed)
        loaded->changes = ibf_changes_new(observed, loaded->fabric, loaded->findings, error);
    if (loaded->changes)
        damage(loaded);
    return loaded->changes != NULL;
}

bool ibf_loaded_undamaged(const IbfLoaded *loaded, IbfLoaded *design, IbfFindings *findings)
{
    *design = (IbfLoaded){.call = loaded->call,
                          .findings = findings,
                          .fabric = ibf_fabric_undamaged(loaded->fabric),
                          .sm = loaded->sm};
    return design->fabric != NULL;
}

bool ibf_loaded_read(IbfLoaded *loaded, const IbfCall *call, const IbfArgument *argument,
                     IbfFindings *findings, GError **error)
{
    *loaded =
        (IbfLoaded){.call = call, .findings = findings, .fabric = argument->fabric, .sm = IBF_NONE};
    if (!loaded->fabric) {
        g_autoptr(IbfCatalogue) own = NULL;
        const IbfReadOptions options = {
            .catalogue = ibf_call_catalogue(call, &own, error),
            .directory = call->directory,
            .node_names = ibf_call_text(call, "node-name-map", NULL),
        };
        if (options.catalogue)
            loaded->fabric = loaded->own = ibf_fabric_read(argument->text, &options, error);
        if (!loaded->fabric)
            return false;
    }
    ibf_findings_extend(findings, ibf_fabric_findings(loaded->fabric));
    return !ibf_call_has(call, "health") || apply_health(loaded, error);
}

IbfFabric *ibf_loaded_edit(IbfLoaded *loaded)
{
    if (!loaded->own)
        loaded->fabric = loaded->own = ibf_fabric_copy(loaded->fabric);
    g_clear_pointer(&loaded->min_hops, ibf_min_hops_unref);
    return loaded->own;
}

static bool lids_are_usable(const IbfFabric *fabric)
{
    const IbfGraph *graph = ibf_fabric_has_lids(fabric) ? ibf_fabric_graph(fabric, NULL) : NULL;
    return graph && graph->has_lids;
}

static bool read_record(IbfLoaded *loaded, GError **error)
{
    const IbfCall *call = loaded->call;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "tables", i)); i++) {
        if (argument->routing)
            return ibf_set_error(error, IBF_ERROR_USAGE, "tables are either files or one routing");
        g_ptr_array_add(paths, argument->text);
    }
    g_ptr_array_add(paths, NULL);
    if (!loaded->record)
        loaded->record =
            ibf_record_read(loaded->fabric, call->directory, (const char *const *)paths->pdata,
                            ibf_call_threads(call), error);
    return loaded->record &&
           ibf_record_settle_lids(loaded->record, ibf_loaded_edit(loaded), loaded->sm,
                                  (int)ibf_call_integer(call, "lmc", -1), error);
}

static bool assign_lids(IbfLoaded *loaded, GError **error)
{
    const char *sm = ibf_call_text(loaded->call, "sm", NULL);
    if (sm && (loaded->sm = ibf_fabric_resolve(loaded->fabric, sm, error)) == IBF_NONE) {
        g_prefix_error(error, "--sm: ");
        return false;
    }
    if (ibf_call_text(loaded->call, "tables", NULL) || ibf_call_argument(loaded->call, "tables", 1))
        return read_record(loaded, error);
    const unsigned lmc = (unsigned)ibf_call_integer(loaded->call, "lmc", 0);
    if (ibf_call_has(loaded->call, "lmc") &&
        (lmc != ibf_fabric_lmc(loaded->fabric) || ibf_lmc_is_mixed(loaded->fabric))) {
        if (ibf_call_has(loaded->call, "tables"))
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--lmc %u would change the LIDs that the tables refer to", lmc);
        return ibf_fabric_assign_lids(ibf_loaded_edit(loaded), loaded->sm, lmc, error);
    }
    return lids_are_usable(loaded->fabric) ||
           ibf_fabric_complete_lids(ibf_loaded_edit(loaded), loaded->sm, error);
}

bool ibf_loaded_assign_lids(IbfLoaded *loaded, GError **error)
{
    /* First, because a port that shares its LID is about to get another. */
    const IbfGraph *graph =
        ibf_fabric_has_lids(loaded->fabric) ? ibf_fabric_graph(loaded->fabric, NULL) : NULL;
    if (graph)
        ibf_find_oddities(loaded->fabric, graph, loaded->findings);
    if (!loaded->changes)
        return assign_lids(loaded, error);
    /* LIDs are those of the whole fabric, so that its tables fit and both can be compared. A lent
     * fabric may bring damage of its own, so all that is to be seen now is put back afterwards. */
    g_autoptr(IbfFabric) damaged = g_steal_pointer(&loaded->own);
    const IbfFabric *whole = ibf_fabric_undamaged(damaged);
    g_array_unref(loaded->changes);
    loaded->changes = ibf_changes_between(whole, damaged);
    loaded->fabric = loaded->own = ibf_fabric_copy(whole);
    if (!assign_lids(loaded, error))
        return false;
    damage(loaded);
    return true;
}

bool ibf_loaded_load(IbfLoaded *loaded, const IbfCall *call, IbfResult *result, GError **error)
{
    if (!ibf_loaded_read(loaded, call, ibf_call_argument(call, "fabric", 0), result->findings,
                         error))
        return false;
    loaded->ar_updn = &result->ar_updn;
    return ibf_loaded_assign_lids(loaded, error);
}

bool ibf_loaded_route_options(IbfLoaded *loaded, IbfRouteOptions *options, GError **error)
{
    const IbfCall *call = loaded->call;
    *options = (IbfRouteOptions){.threads = ibf_call_threads(call),
                                 .monitor = ibf_context_monitor(call->context)};
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_route_option_at(i)); i++) {
        const char *path = ibf_call_text(call, option->name, NULL);
        GArray **list = &loaded->switch_lists[i];
        if (option->type == IBF_OPTION_INTEGER) {
            ibf_route_options_set_integer(options, i,
                                          (uint32_t)ibf_call_integer(call, option->name, 0));
        } else if (path) {
            if (!*list && !(*list = ibf_roots_read(loaded->fabric, call->directory, path,
                                                   loaded->findings, error)))
                return false;
            ibf_route_options_set_switches(options, i, (const IbfNodeId *)(*list)->data,
                                           (*list)->len);
        }
    }
    if (!loaded->min_hops)
        loaded->min_hops = ibf_min_hops_new(loaded->fabric, options->threads, error);
    options->min_hops = loaded->min_hops;
    return loaded->min_hops != NULL;
}

static IbfRouting *with_findings(const IbfLoaded *loaded, IbfRouting *routing)
{
    if (routing)
        ibf_findings_extend(loaded->findings, ibf_routing_findings(routing));
    return routing;
}

IbfRouting *ibf_loaded_route(IbfLoaded *loaded, const char *engine, GError **error)
{
    const IbfEngine *found = ibf_context_find_engine(loaded->call->context, engine, error);
    IbfRouteOptions options;
    if (!found || !ibf_loaded_route_options(loaded, &options, error))
        return NULL;
    return with_findings(loaded, ibf_route(loaded->fabric, found, &options, error));
}

IbfRouting *ibf_loaded_tables(IbfLoaded *loaded, GError **error)
{
    IbfRouting *lent = ibf_call_argument(loaded->call, "tables", 0)->routing;
    if (lent ? !ibf_routing_fits(lent, loaded->fabric, error)
             : !loaded->record && !read_record(loaded, error))
        return NULL;
    g_autoptr(IbfRouting) routing =
        lent ? ibf_routing_ref(lent) : ibf_record_routing(loaded->record, loaded->fabric, error);
    const unsigned most = (unsigned)ibf_call_integer(loaded->call, "lanes", IBF_SL_COUNT);
    if (routing && ibf_routing_lanes(routing) > most)
        return ibf_null_error(error, IBF_ERROR_USAGE,
                              "the tables use %u lanes, but --lanes allows %u",
                              ibf_routing_lanes(routing), most);
    return with_findings(loaded, g_steal_pointer(&routing));
}

IbfRouting *ibf_loaded_routing(IbfLoaded *loaded, const char *fallback, GError **error)
{
    if (!ibf_call_has(loaded->call, "tables"))
        return ibf_loaded_route(loaded, ibf_call_text(loaded->call, "engine", fallback), error);
    return ibf_call_exclude(loaded->call, "tables", "engine", error)
               ? ibf_loaded_tables(loaded, error)
               : NULL;
}

GStrv ibf_call_engines(const IbfCall *call, const char *fallback, GError **error)
{
    g_auto(GStrv) names = ibf_split_list(ibf_call_text(call, "engine", fallback));
    for (char **name = names; *name; name++)
        if (!ibf_context_find_engine(call->context, *name, error))
            return NULL;
    return g_steal_pointer(&names);
}
