#include "tcl/handles.h"

#include <inttypes.h>

#define FABRIC_PREFIX "::ibfab::fabric"
#define ROUTING_PREFIX "::ibfab::routing"

IbfVersion *ibf_version_new(IbfFabric *fabric)
{
    IbfVersion *version = g_new(IbfVersion, 1);
    *version = (IbfVersion){.fabric = fabric, .users = 1};
    return version;
}

IbfVersion *ibf_version_ref(IbfVersion *version)
{
    version->users++;
    return version;
}

void ibf_version_unref(IbfVersion *version)
{
    if (--version->users)
        return;
    ibf_min_hops_unref(version->min_hops);
    ibf_fabric_free(version->fabric);
    g_free(version);
}

IbfMinHops *ibf_version_min_hops(IbfVersion *version, GError **error)
{
    if (!version->min_hops)
        version->min_hops = ibf_min_hops_new(version->fabric, 0, error);
    return version->min_hops;
}

IbfFabricHandle *ibf_fabric_handle_ref(IbfFabricHandle *handle)
{
    return g_rc_box_acquire(handle);
}

static void clear_fabric_handle(void *handle)
{
    ibf_version_unref(((IbfFabricHandle *)handle)->version);
}

void ibf_fabric_handle_unref(IbfFabricHandle *handle)
{
    g_rc_box_release_full(handle, clear_fabric_handle);
}

void ibf_fabric_handle_replace(IbfFabricHandle *handle, IbfVersion *version)
{
    ibf_version_unref(handle->version);
    handle->version = version;
}

IbfFabric *ibf_fabric_handle_edit(IbfFabricHandle *handle)
{
    if (handle->version->users > 1)
        ibf_fabric_handle_replace(handle,
                                  ibf_version_new(ibf_fabric_copy(handle->version->fabric)));
    g_clear_pointer(&handle->version->min_hops, ibf_min_hops_unref);
    return handle->version->fabric;
}

bool ibf_routing_handle_check(const IbfRoutingHandle *handle, GError **error)
{
    return ibf_routing_fits(handle->routing, handle->owner->version->fabric, error);
}

IbfRouting *ibf_routing_handle_edit(IbfRoutingHandle *handle, GError **error)
{
    if (!ibf_routing_handle_check(handle, error))
        return NULL;
    const IbfFabricHandle *owner = handle->owner;
    void *key = GSIZE_TO_POINTER(handle->serial);
    if (owner->saved && handle->serial <= owner->block_start &&
        !g_hash_table_contains(owner->saved, key)) {
        const IbfFabric *fabric = handle->version->fabric;
        IbfRouting *copy = ibf_routing_carry(handle->routing, fabric, fabric, error);
        if (!copy)
            return NULL;
        g_hash_table_insert(owner->saved, key, copy);
    }
    return handle->routing;
}

static int call_fabric(void *data, Tcl_Interp *interp G_GNUC_UNUSED, int objc, Tcl_Obj *const *objv)
{
    g_autoptr(IbfFabricHandle) handle = ibf_fabric_handle_ref(data);
    IbfRequest request = {.session = handle->session, .fabric = handle};
    return ibf_class_dispatch(&ibf_fabric_class, &request, objc, objv);
}

static void clear_routing_handle(void *data)
{
    IbfRoutingHandle *handle = data;
    ibf_routing_unref(handle->routing);
    ibf_version_unref(handle->version);
    ibf_fabric_handle_unref(handle->owner);
}

static int call_routing(void *data, Tcl_Interp *interp G_GNUC_UNUSED, int objc,
                        Tcl_Obj *const *objv)
{
    IbfRoutingHandle *handle = g_rc_box_acquire(data);
    IbfRequest request = {
        .session = handle->owner->session, .fabric = handle->owner, .routing = handle};
    const int code = ibf_class_dispatch(&ibf_routing_class, &request, objc, objv);
    g_rc_box_release_full(handle, clear_routing_handle);
    return code;
}

static void delete_routing(void *data)
{
    IbfRoutingHandle *handle = data;
    handle->token = NULL;
    ibf_routing_handle_destroy(handle);
    g_rc_box_release_full(handle, clear_routing_handle);
}

void ibf_routing_handle_destroy(IbfRoutingHandle *handle)
{
    if (handle->link.data)
        g_queue_unlink(&handle->owner->routings, &handle->link);
    handle->link.data = NULL;
    if (handle->token)
        Tcl_DeleteCommandFromToken(handle->owner->session->interp, handle->token);
}

static void delete_fabric(void *data)
{
    IbfFabricHandle *handle = data;
    handle->token = NULL;
    while (handle->routings.tail)
        ibf_routing_handle_destroy(handle->routings.tail->data);
    ibf_fabric_handle_unref(handle);
}

void ibf_fabric_handle_destroy(IbfFabricHandle *handle)
{
    if (handle->token)
        Tcl_DeleteCommandFromToken(handle->session->interp, handle->token);
}

static Tcl_Command add_command(IbfSession *session, const char *prefix, Tcl_ObjCmdProc *call,
                               void *handle, Tcl_CmdDeleteProc *delete)
{
    char name[64];
    g_snprintf(name, sizeof name, "%s%" PRIu64, prefix, ++session->serial);
    return Tcl_CreateObjCommand(session->interp, name, call, handle, delete);
}

IbfFabricHandle *ibf_fabric_handle_new(IbfSession *session, IbfVersion *version)
{
    IbfFabricHandle *handle = g_rc_box_new(IbfFabricHandle);
    *handle = (IbfFabricHandle){.session = session, .version = version};
    handle->token = add_command(session, FABRIC_PREFIX, call_fabric, handle, delete_fabric);
    return handle;
}

IbfRoutingHandle *ibf_routing_handle_new(IbfFabricHandle *owner, IbfRouting *routing)
{
    IbfRoutingHandle *handle = g_rc_box_new(IbfRoutingHandle);
    *handle = (IbfRoutingHandle){
        .owner = ibf_fabric_handle_ref(owner),
        .routing = routing,
        .version = ibf_version_ref(owner->version),
        .link.data = handle,
    };
    handle->token =
        add_command(owner->session, ROUTING_PREFIX, call_routing, handle, delete_routing);
    handle->serial = owner->session->serial;
    g_queue_push_tail_link(&owner->routings, &handle->link);
    return handle;
}

Tcl_Obj *ibf_handle_name(const IbfSession *session, Tcl_Command token)
{
    Tcl_Obj *name = Tcl_NewObj();
    if (token)
        Tcl_GetCommandFullName(session->interp, token, name);
    return name;
}

bool ibf_reply_fabric(const IbfRequest *request, IbfVersion *version)
{
    const IbfFabricHandle *handle = ibf_fabric_handle_new(request->session, version);
    return ibf_reply(request, ibf_handle_name(request->session, handle->token));
}

bool ibf_has_handle_prefix(Tcl_Obj *word)
{
    const char *name = Tcl_GetString(word);
    return g_str_has_prefix(name, FABRIC_PREFIX) || g_str_has_prefix(name, ROUTING_PREFIX);
}

static void *read_handle(const IbfSession *session, Tcl_Obj *word, Tcl_ObjCmdProc *call,
                         GError **error)
{
    Tcl_CmdInfo info;
    const bool exists = Tcl_GetCommandInfo(session->interp, Tcl_GetString(word), &info);
    if (exists && info.objProc == call)
        return info.objClientData;
    g_autofree char *name = ibf_tcl_utf8(word);
    if (!exists && ibf_has_handle_prefix(word))
        g_set_error(error, IBF_ERROR, IBF_ERROR_STALE, "%s has been destroyed", name);
    else
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "%s is not a %s", name,
                    call == call_fabric ? "fabric" : "routing");
    return NULL;
}

IbfFabricHandle *ibf_read_fabric_handle(IbfSession *session, Tcl_Obj *word, GError **error)
{
    return read_handle(session, word, call_fabric, error);
}

IbfRoutingHandle *ibf_read_routing_handle(IbfSession *session, Tcl_Obj *word, GError **error)
{
    return read_handle(session, word, call_routing, error);
}

static bool has_option(const IbfCommand *command, IbfOptionType type)
{
    for (const IbfOption *const *option = command->options; *option; option++)
        if ((*option)->type == type && ((*option)->positional || type != IBF_OPTION_FABRIC))
            return true;
    return false;
}

static bool takes_fabric(const IbfCommand *command)
{
    return has_option(command, IBF_OPTION_FABRIC);
}

static bool takes_routing(const IbfCommand *command)
{
    return takes_fabric(command) && has_option(command, IBF_OPTION_TABLES);
}

const IbfClass ibf_fabric_class = {
    .title = "FABRIC",
    .tables = (const IbfMethod *const[]){ibf_query_methods, ibf_structure_methods, ibf_edit_methods,
                                         ibf_whatif_methods, ibf_route_methods, NULL},
    .offers = takes_fabric,
};

const IbfClass ibf_routing_class = {
    .title = "ROUTING",
    .tables = (const IbfMethod *const[]){ibf_routing_methods, NULL},
    .offers = takes_routing,
};
