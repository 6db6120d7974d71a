/* `package require ibfab`: the session, and the command `ibfab`. */
#include <string.h>

#include "tcl/call.h"
#include "tcl/engine.h"
#include "tcl/package.h"
#include "tcl/scripts.h"

#define SESSION_KEY "ibfab"

static bool reply_fabric(const IbfRequest *request, IbfFabric *fabric)
{
    return fabric && ibf_reply_fabric(request, ibf_version_new(fabric));
}

static bool run_load(IbfRequest *request, GError **error)
{
    g_auto(IbfTclCall) call;
    if (!ibf_tcl_call_init(&call, request, ibf_load_syntax(), error))
        return false;
    return ibf_call_next_positional(call.call)
               ? ibf_request_misused(request, error)
               : reply_fabric(request, ibf_call_load(call.call, error));
}

static bool run_parse(IbfRequest *request, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(request->words[0]);
    const IbfReadOptions options = {.catalogue = ibf_context_catalogue(request->session->context)};
    return reply_fabric(request,
                        ibf_fabric_read_bytes("text", text, strlen(text), &options, error));
}

static bool run_new(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    return reply_fabric(request, ibf_fabric_new());
}

static bool run_catalogue(IbfRequest *request, GError **error)
{
    g_autofree char *path = ibf_tcl_utf8(request->words[0]);
    return ibf_catalogue_add_path(ibf_context_catalogue(request->session->context), path, error);
}

static bool run_version(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    return ibf_reply(request, ibf_tcl_text(IBF_VERSION));
}

static const IbfMethod methods[] = {
    {"load", "FILE ?-lmc N? ?-sm NODE? ?OPTION ...?", 1, IBF_ANY_COUNT, run_load,
     .help = "read a file in any format, or run a generator; gives a FABRIC",
     .syntax = ibf_load_syntax},
    {"parse", "TEXT", 1, 1, run_parse, .help = "the same, from the text of a file"},
    {"new", "", 0, 0, run_new, .help = "an empty FABRIC"},
    {"catalogue", "PATH", 1, 1, run_catalogue, .help = "add system types: a file or a folder"},
    {"version", "", 0, 0, run_version, .help = "the version of ibfab"},
    {0},
};

static bool offers_all(const IbfCommand *command G_GNUC_UNUSED)
{
    return true;
}

const IbfClass ibf_package_class = {
    .title = "ibfab",
    .tables = (const IbfMethod *const[]){methods, ibf_engine_methods, ibf_help_methods, NULL},
    .offers = offers_all,
};

static int call_package(void *session, Tcl_Interp *interp G_GNUC_UNUSED, int objc,
                        Tcl_Obj *const *objv)
{
    IbfRequest request = {.session = session};
    return ibf_class_dispatch(&ibf_package_class, &request, objc, objv);
}

/* Tcl deletes an interpreter's commands before its associated data. */
static void free_session(void *data, Tcl_Interp *interp G_GNUC_UNUSED)
{
    IbfSession *session = data;
    ibf_context_free(session->context);
    g_free(session);
}

IbfSession *ibf_session_obtain(Tcl_Interp *interp)
{
    if (!Tcl_InitStubs(interp, TCL_VERSION, 0))
        return NULL;
    IbfSession *session = Tcl_GetAssocData(interp, SESSION_KEY, NULL);
    if (session)
        return session;
    g_auto(GStrv) environment = g_get_environ();
    session = g_new(IbfSession, 1);
    *session = (IbfSession){.interp = interp, .context = ibf_context_new(environment)};
    ibf_offer_script_engines(session->context);
    Tcl_SetAssocData(interp, SESSION_KEY, free_session, session);
    Tcl_CreateObjCommand(interp, "::ibfab", call_package, session, NULL);
    ibf_add_ibdm_loader(interp);
    return Tcl_PkgProvide(interp, "ibfab", IBF_VERSION) == TCL_OK ? session : NULL;
}

int Ibfab_Init(Tcl_Interp *interp)
{
    return ibf_session_obtain(interp) ? TCL_OK : TCL_ERROR;
}
