/* Giving a fabric LIDs and tables. These take the options of the command table, and its code. */
#include "tcl/call.h"

static bool run_assign_lids(IbfRequest *request, GError **error)
{
    g_auto(IbfTclCall) call;
    return ibf_tcl_call_init(&call, request, ibf_assign_lids_syntax(), error) &&
           ibf_call_assign_lids(call.call, ibf_fabric_handle_edit(request->fabric), error);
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
    g_autoptr(IbfFabric) made = NULL;
    g_autoptr(IbfRouting) routing = ibf_tcl_call_init(&call, request, ibf_route_syntax(), error)
                                        ? ibf_call_route(call.call, &made, error)
                                        : NULL;
    if (!routing)
        return false;
    if (!handle->token || handle->version != version)
        return ibf_set_error(error, IBF_ERROR_STALE, "the fabric was changed while it was routed");
    if (made)
        ibf_fabric_handle_replace(handle, ibf_version_new(g_steal_pointer(&made)));
    return reply_routing(request, g_steal_pointer(&routing));
}

static bool complete_lids(IbfFabricHandle *handle, GError **error)
{
    return ibf_fabric_is_routable(handle->version->fabric) ||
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
    return reply_routing(request,
                         old ? ibf_routing_carry(old->routing, old->version->fabric, fabric, error)
                             : ibf_routing_new_empty(fabric, "script", error));
}

const IbfMethod ibf_route_methods[] = {
    {"assign-lids", "?-sm NODE? ?-lmc N?", 0, IBF_ANY_COUNT, run_assign_lids,
     .help = "give out all LIDs afresh", .syntax = ibf_assign_lids_syntax},
    {"route", "?-engine NAME? ?-tables PATH? ?-lmc N? ?OPTION ...?", 0, IBF_ANY_COUNT, run_route,
     .help = "give out missing LIDs, and route; gives a ROUTING", .syntax = ibf_route_syntax},
    {"new-routing", "?ROUTING?", 0, 1, run_new_routing,
     .help = "empty tables, or those of an earlier routing on the fabric as it is now"},
    {0},
};
