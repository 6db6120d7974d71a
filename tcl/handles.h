/* The commands that stand for fabrics and routings.
 *
 * A script can run in the middle of a call, as an engine or a what-if block, and edit or destroy
 * any handle. So a call holds references, and a version that is shared is copied before an edit. */
#pragma once

#include "tcl/session.h"

/* One state of a fabric. */
typedef struct {
    IbfFabric *fabric;
    IbfMinHops *min_hops; /* made on demand */
    unsigned users;
} IbfVersion;

/* Takes the fabric. */
IbfVersion *ibf_version_new(IbfFabric *fabric);
IbfVersion *ibf_version_ref(IbfVersion *version);
void ibf_version_unref(IbfVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfVersion, ibf_version_unref)

/* The version keeps them. */
IbfMinHops *ibf_version_min_hops(IbfVersion *version, GError **error);

struct IbfFabricHandle {
    IbfSession *session;
    Tcl_Command token; /* NULL once destroyed */
    IbfVersion *version;
    GQueue routings; /* of IbfRoutingHandle, oldest first */
    /* In a what-if block: by serial, a copy of each routing from before its first edit. */
    GHashTable *saved;
    uint64_t block_start; /* the session's serial when that block began */
};

struct IbfRoutingHandle {
    IbfFabricHandle *owner;
    Tcl_Command token;
    IbfRouting *routing;
    IbfVersion *version; /* that it was made for */
    uint64_t serial;
    GList link; /* in the owner's list */
};

/* These two take a reference from the caller. The interpreter keeps the result. */
IbfFabricHandle *ibf_fabric_handle_new(IbfSession *session, IbfVersion *version);
IbfRoutingHandle *ibf_routing_handle_new(IbfFabricHandle *owner, IbfRouting *routing);

/* Keeps a handle's record, though not its command, in being. */
IbfFabricHandle *ibf_fabric_handle_ref(IbfFabricHandle *handle);
void ibf_fabric_handle_unref(IbfFabricHandle *handle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFabricHandle, ibf_fabric_handle_unref)

/* Deletes its command and those of its routings. */
void ibf_fabric_handle_destroy(IbfFabricHandle *handle);

/* Deletes its command. */
void ibf_routing_handle_destroy(IbfRoutingHandle *handle);

/* Empty for NULL. */
Tcl_Obj *ibf_handle_name(const IbfSession *session, Tcl_Command token);

/* Takes the version, and replies with a new handle for it. */
bool ibf_reply_fabric(const IbfRequest *request, IbfVersion *version);

/* Does a word start as new handles' names do? It is then no path, even if the handle is gone. */
bool ibf_has_handle_prefix(Tcl_Obj *word);

/* The handle that a word names. They fail, with NULL, if it names none of that kind. */
IbfFabricHandle *ibf_read_fabric_handle(IbfSession *session, Tcl_Obj *word, GError **error);
IbfRoutingHandle *ibf_read_routing_handle(IbfSession *session, Tcl_Obj *word, GError **error);

/* The fabric, made the handle's alone. */
IbfFabric *ibf_fabric_handle_edit(IbfFabricHandle *handle);

/* Takes the version. */
void ibf_fabric_handle_replace(IbfFabricHandle *handle, IbfVersion *version);

/* The tables, once a what-if block has saved them. They must fit the fabric. */
IbfRouting *ibf_routing_handle_edit(IbfRoutingHandle *handle, GError **error);

/* Fails unless the routing fits its fabric as that is now. */
bool ibf_routing_handle_check(const IbfRoutingHandle *handle, GError **error);

static inline const IbfFabric *ibf_request_fabric(const IbfRequest *request)
{
    return request->fabric->version->fabric;
}

extern const IbfMethod ibf_query_methods[], ibf_structure_methods[], ibf_edit_methods[],
    ibf_whatif_methods[], ibf_route_methods[], ibf_routing_methods[], ibf_engine_methods[],
    ibf_help_methods[];
