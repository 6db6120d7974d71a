/* Giving a fabric LIDs and tables. These take the options of the command table, and its code. */
#include <ibfab/lids.h>

#include "commands/call/defaults.h"
#include "commands/call/options.h"
#include "ibsim/carry.h"
#include "tcl/call.h"
#include "tcl/parts.h"

static const IbfCommand assign_lids = {
    .name = "assign-lids",
    .options =
        (const IbfOption *const[]){&ibf_option_fabric, &ibf_option_sm, &ibf_option_lmc, NULL},
};

static const IbfCommand route = {
    .name = "route",
    .options = (const IbfOption *const[]){&ibf_option_fabric, &ibf_option_sm, &ibf_option_lmc,
                                          IBF_ENGINE_OPTION(IBF_ENGINE_FOR_NEW_TABLES),
                                          IBF_ROUTING_OPTIONS, NULL},
};

static bool run_assign_lids(IbfRequest *request, GError **error)
{
    IbfPortId sm = IBF_NONE;
    unsigned lmc;
    {
        /* The call's reference must go first, or the edit would copy the fabric. */
        g_auto(IbfTclCall) call;
        if (!ibf_tcl_call_init(&call, request, &assign_lids, error))
            return false;
        const IbfFabric *fabric = ibf_request_fabric(request);
        const char *name = ibf_call_text(call.call, "sm", NULL);
        if (name && (sm = ibf_fabric_resolve(fabric, name, error)) == IBF_NONE)
            return false;
        lmc = (unsigned)ibf_call_integer(call.call, "lmc", ibf_fabric_lmc(fabric));
    }
    return ibf_fabric_assign_lids(ibf_fabric_handle_edit(request->fabric), sm, lmc, error);
}

static bool reply_routing(const IbfRequest *request, IbfRouting *routing)
{
    return routing &&
           ibf_reply(request,
                     ibf_handle_name(request->session,
                                     ibf_routing_handle_new(request->fabric, routing)->token));
}

static bool run_route(IbfRequest *request, GError **error)
{
    IbfFabricHandle *handle = request->fabric;
    g_autoptr(IbfVersion) version = ibf_version_ref(handle->version);
    g_auto(IbfTclCall) call;
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_tcl_call_init(&call, request, &route, error) ||
        !ibf_loaded_read(&loaded, call.call, ibf_call_argument(call.call, "fabric", 0), findings,
                         error) ||
        !ibf_loaded_assign_lids(&loaded, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_routing(&loaded, IBF_ENGINE_FOR_NEW_TABLES, error);
    if (!routing)
        return false;
    if (!handle->token || handle->version != version)
        return ibf_set_error(error, IBF_ERROR_STALE, "the fabric was changed while it was routed");
    if (loaded.own)
        ibf_fabric_handle_replace(handle, ibf_version_new(g_steal_pointer(&loaded.own)));
    return reply_routing(request, g_steal_pointer(&routing));
}

static bool complete_lids(IbfFabricHandle *handle, GError **error)
{
    return ibf_fabric_routable_graph(handle->version->fabric, NULL) ||
           ibf_fabric_complete_lids(ibf_fabric_handle_edit(handle), IBF_NONE, error);
}

static bool run_new_routing(IbfRequest *request, GError **error)
{
    const IbfRoutingHandle *old = NULL;
    if (request->count &&
        !(old = ibf_read_routing_handle(request->session, request->words[0], error)))
        return false;
    if (!complete_lids(request->fabric, error))
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    IbfRouting *routing = old ? ibf_routing_carry(old->routing, old->version->fabric, fabric, error)
                              : ibf_routing_new(fabric, "script", error);
    if (routing && !old)
        ibf_routing_clear_entries(routing);
    return reply_routing(request, routing);
}

const IbfMethod ibf_route_methods[] = {
    {"assign-lids", "?-sm NODE? ?-lmc N?", 0, IBF_ANY_COUNT, run_assign_lids,
     .help = "give out all LIDs afresh", .syntax = &assign_lids},
    {"route", "?-engine NAME? ?-tables PATH? ?-lmc N? ?OPTION ...?", 0, IBF_ANY_COUNT, run_route,
     .help = "give out missing LIDs, and route; gives a ROUTING", .syntax = &route},
    {"new-routing", "?ROUTING?", 0, 1, run_new_routing,
     .help = "empty tables, or those of an earlier routing on the fabric as it is now"},
    {0},
};
