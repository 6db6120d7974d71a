/* Copies of a fabric, and blocks that undo their edits. */
#include "tcl/handles.h"

static void undo_routings(IbfFabricHandle *handle)
{
    for (GList *link = handle->routings.head; link && g_hash_table_size(handle->saved);
         link = link->next) {
        const IbfRoutingHandle *each = link->data;
        IbfRouting *before = g_hash_table_lookup(handle->saved, GSIZE_TO_POINTER(each->serial));
        if (before)
            ibf_routing_swap(each->routing, before);
    }
    for (IbfRoutingHandle *last;
         (last = g_queue_peek_tail(&handle->routings)) && last->serial > handle->block_start;)
        ibf_routing_handle_destroy(last);
}

static bool run_whatif(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    IbfFabricHandle *handle = request->fabric;
    Tcl_Interp *interp = request->session->interp;
    GHashTable *const outer_saved = handle->saved;
    const uint64_t outer_start = handle->block_start;
    IbfVersion *before = ibf_version_ref(handle->version);
    handle->saved = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ibf_routing_unref);
    handle->block_start = request->session->serial;

    request->code = Tcl_EvalObjEx(interp, request->words[0], 0);
    if (request->code == TCL_ERROR)
        Tcl_AppendObjToErrorInfo(
            interp, Tcl_ObjPrintf("\n    (\"whatif\" body line %d)", Tcl_GetErrorLine(interp)));

    undo_routings(handle);
    ibf_fabric_handle_replace(handle, before);
    g_hash_table_unref(handle->saved);
    handle->saved = outer_saved;
    handle->block_start = outer_start;
    return request->code == TCL_OK;
}

static bool run_copy(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    return ibf_reply_fabric(request, ibf_version_ref(request->fabric->version));
}

static bool run_destroy(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    ibf_fabric_handle_destroy(request->fabric);
    return true;
}

const IbfMethod ibf_whatif_methods[] = {
    {"whatif", "SCRIPT", 1, 1, run_whatif, .help = "run a script, and then undo its edits"},
    {"copy", "", 0, 0, run_copy, .help = "a new handle, which is edited apart"},
    {"destroy", "", 0, 0, run_destroy, .help = "free the fabric and its routings"},
    {0},
};
