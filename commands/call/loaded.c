#include "commands/call/loaded.h"

#include <ibfab/lids.h>

#include "analysis/info/oddities.h"
#include "analysis/route/loadable.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/text/json.h"
#include "ibsim/formats/roots.h"
#include "ibsim/health/match.h"
#include "routing/engine.h"

void ibf_subject_clear(IbfSubject *subject)
{
    ibf_min_hops_unref(subject->min_hops);
    ibf_routing_unref(subject->ar_updn);
    ibf_record_free(subject->record);
    ibf_fabric_free(subject->own);
    g_clear_pointer(&subject->roots, g_array_unref);
    g_clear_pointer(&subject->changes, g_array_unref);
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
    for (guint i = 0; i < call->arguments->len; i++) {
        const IbfArgument *argument = &g_array_index(call->arguments, IbfArgument, i);
        if (g_str_equal(argument->option->name, option))
            g_ptr_array_add(paths, argument->text);
    }
    const IbfReadOptions options = {.directory = call->directory,
                                    .node_names = ibf_call_text(call, "node-name-map", NULL)};
    return ibf_observed_read(paths, &options, ibf_call_threads(call), error);
}

static void damage(IbfSubject *subject)
{
    subject->fabric = subject->own = ibf_fabric_new_damaged(ibf_subject_edit(subject));
    ibf_changes_apply(subject->changes, subject->own);
}

static bool apply_health(IbfSubject *subject, GError **error)
{
    g_autoptr(IbfObserved) observed = ibf_call_observed(subject->call, "health", error);
    if (observed)
        subject->changes = ibf_changes_new(observed, subject->fabric, subject->findings, error);
    if (subject->changes)
        damage(subject);
    return subject->changes != NULL;
}

bool ibf_subject_undamaged(const IbfSubject *subject, IbfSubject *design, IbfFindings *findings)
{
    *design = (IbfSubject){.call = subject->call,
                           .findings = findings,
                           .fabric = ibf_fabric_undamaged(subject->fabric),
                           .sm = subject->sm};
    return design->fabric != NULL;
}

bool ibf_subject_read(IbfSubject *subject, const IbfCall *call, const IbfArgument *argument,
                      IbfFindings *findings, GError **error)
{
    *subject = (IbfSubject){
        .call = call, .findings = findings, .fabric = argument->fabric, .sm = IBF_NONE};
    if (!subject->fabric) {
        g_autoptr(IbfCatalogue) own = NULL;
        const IbfReadOptions options = {
            .catalogue = ibf_call_catalogue(call, &own, error),
            .directory = call->directory,
            .node_names = ibf_call_text(call, "node-name-map", NULL),
        };
        if (options.catalogue)
            subject->fabric = subject->own = ibf_fabric_read(argument->text, &options, error);
        if (!subject->fabric)
            return false;
    }
    ibf_findings_extend(findings, ibf_fabric_findings(subject->fabric));
    return !ibf_call_has(call, "health") || apply_health(subject, error);
}

IbfFabric *ibf_subject_edit(IbfSubject *subject)
{
    if (!subject->own)
        subject->fabric = subject->own = ibf_fabric_copy(subject->fabric);
    g_clear_pointer(&subject->min_hops, ibf_min_hops_unref);
    return subject->own;
}

static bool lids_are_usable(const IbfFabric *fabric)
{
    const IbfGraph *graph = ibf_fabric_has_lids(fabric) ? ibf_fabric_graph(fabric, NULL) : NULL;
    return graph && graph->has_lids;
}

static bool read_record(IbfSubject *subject, GError **error)
{
    const IbfCall *call = subject->call;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "tables", i)); i++) {
        if (argument->routing)
            return ibf_fail(error, IBF_ERROR_USAGE, "tables are either files or one routing");
        g_ptr_array_add(paths, argument->text);
    }
    g_ptr_array_add(paths, NULL);
    if (!subject->record)
        subject->record =
            ibf_record_read(subject->fabric, call->directory, (const char *const *)paths->pdata,
                            ibf_call_threads(call), error);
    return subject->record &&
           ibf_record_settle_lids(subject->record, ibf_subject_edit(subject), subject->sm,
                                  (int)ibf_call_integer(call, "lmc", -1), error);
}

static bool assign_lids(IbfSubject *subject, GError **error)
{
    const char *sm = ibf_call_text(subject->call, "sm", NULL);
    if (sm && (subject->sm = ibf_fabric_resolve(subject->fabric, sm, error)) == IBF_NONE) {
        g_prefix_error(error, "--sm: ");
        return false;
    }
    if (ibf_call_text(subject->call, "tables", NULL) ||
        ibf_call_argument(subject->call, "tables", 1))
        return read_record(subject, error);
    const unsigned lmc = (unsigned)ibf_call_integer(subject->call, "lmc", 0);
    if (ibf_call_has(subject->call, "lmc") &&
        (lmc != ibf_fabric_lmc(subject->fabric) || ibf_lmc_is_mixed(subject->fabric))) {
        if (ibf_call_has(subject->call, "tables"))
            return ibf_fail(error, IBF_ERROR_USAGE,
                            "--lmc %u would change the LIDs that the tables refer to", lmc);
        return ibf_fabric_assign_lids(ibf_subject_edit(subject), subject->sm, lmc, error);
    }
    return lids_are_usable(subject->fabric) ||
           ibf_fabric_complete_lids(ibf_subject_edit(subject), subject->sm, error);
}

bool ibf_subject_assign_lids(IbfSubject *subject, GError **error)
{
    /* First, because a port that shares its LID is about to get another. */
    const IbfGraph *graph =
        ibf_fabric_has_lids(subject->fabric) ? ibf_fabric_graph(subject->fabric, NULL) : NULL;
    if (graph)
        ibf_find_oddities(subject->fabric, graph, subject->findings);
    if (!subject->changes)
        return assign_lids(subject, error);
    /* LIDs are those of the whole fabric, so that its tables fit and both can be compared. A lent
     * fabric may bring damage of its own, so all that is to be seen now is put back afterwards. */
    g_autoptr(IbfFabric) damaged = g_steal_pointer(&subject->own);
    const IbfFabric *whole = ibf_fabric_undamaged(damaged);
    g_array_unref(subject->changes);
    subject->changes = ibf_changes_between(whole, damaged);
    subject->fabric = subject->own = ibf_fabric_copy(whole);
    if (!assign_lids(subject, error))
        return false;
    damage(subject);
    return true;
}

bool ibf_subject_load(IbfSubject *subject, const IbfCall *call, IbfResult *result, GError **error)
{
    return ibf_subject_read(subject, call, ibf_call_argument(call, "fabric", 0), result->findings,
                            error) &&
           ibf_subject_assign_lids(subject, error);
}

bool ibf_subject_route_options(IbfSubject *subject, IbfRouteOptions *options, GError **error)
{
    const IbfCall *call = subject->call;
    const char *roots = ibf_call_text(call, "roots", NULL);
    if (roots && !subject->roots &&
        !(subject->roots =
              ibf_roots_read(subject->fabric, call->directory, roots, subject->findings, error)))
        return false;
    if (!subject->min_hops)
        subject->min_hops = ibf_min_hops_new(subject->fabric, ibf_call_threads(call), error);
    *options = (IbfRouteOptions){
        .threads = ibf_call_threads(call),
        .min_hops = subject->min_hops,
        .roots = roots ? (const IbfNodeId *)subject->roots->data : NULL,
        .root_count = roots ? subject->roots->len : 0,
        .lanes = (unsigned)ibf_call_integer(call, "lanes", 0),
        .seed = (uint32_t)ibf_call_integer(call, "seed", 0),
        .monitor = ibf_context_monitor(call->context),
    };
    return subject->min_hops != NULL;
}

static IbfRouting *with_findings(const IbfSubject *subject, IbfRouting *routing)
{
    if (routing)
        ibf_findings_extend(subject->findings, ibf_routing_findings(routing));
    return routing;
}

IbfRouting *ibf_subject_route(IbfSubject *subject, const char *engine, GError **error)
{
    const IbfEngine *found = ibf_context_find_engine(subject->call->context, engine, error);
    IbfRouteOptions options;
    if (!found || !ibf_subject_route_options(subject, &options, error))
        return NULL;
    return with_findings(subject, ibf_route(subject->fabric, found, &options, error));
}

IbfRouting *ibf_subject_tables(IbfSubject *subject, GError **error)
{
    IbfRouting *lent = ibf_call_argument(subject->call, "tables", 0)->routing;
    if (lent ? !ibf_routing_fits(lent, subject->fabric, error)
             : !subject->record && !read_record(subject, error))
        return NULL;
    g_autoptr(IbfRouting) routing =
        lent ? ibf_routing_ref(lent) : ibf_record_routing(subject->record, subject->fabric, error);
    const unsigned most = (unsigned)ibf_call_integer(subject->call, "lanes", IBF_SERVICE_LEVELS);
    if (routing && ibf_routing_lanes(routing) > most) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE,
                    "the tables use %u lanes, but --lanes allows %u", ibf_routing_lanes(routing),
                    most);
        return NULL;
    }
    return with_findings(subject, g_steal_pointer(&routing));
}

IbfRouting *ibf_subject_routing(IbfSubject *subject, const char *fallback, GError **error)
{
    if (!ibf_call_has(subject->call, "tables"))
        return ibf_subject_route(subject, ibf_call_text(subject->call, "engine", fallback), error);
    return ibf_call_exclude(subject->call, "tables", "engine", error)
               ? ibf_subject_tables(subject, error)
               : NULL;
}

GStrv ibf_call_engines(const IbfCall *call, const char *fallback, GError **error)
{
    g_auto(GStrv) names = g_strsplit(ibf_call_text(call, "engine", fallback), ",", -1);
    for (char **name = names; *name; name++)
        if (!ibf_context_find_engine(call->context, g_strstrip(*name), error))
            return NULL;
    return g_steal_pointer(&names);
}

void ibf_describe_routing(json_t *object, const IbfRouting *routing)
{
    bool loadable = routing->lanes == 1;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        loadable &= !routing->tables[p].groups.bits;
    json_object_set_new(object, "engine", json_string(ibf_routing_engine(routing)));
    json_object_set_new(object, "lanes", json_integer(ibf_routing_lanes(routing)));
    const IbfEngine *engine = ibf_engine_find(ibf_routing_engine(routing), NULL);
    json_object_set_new(object, "predicted", json_boolean(!routing->recorded));
    json_object_set_new(object, "manager",
                        ibf_json_text(engine && engine->predicts_opensm ? "stock OpenSM" : NULL));
    json_object_set_new(object, "stock_opensm", json_boolean(loadable));
}
