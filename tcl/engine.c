/* Engines that are Tcl procedures. One is called once for a whole fabric, as
 * `COMMAND fabric routing options`, and fills the routing. */
#include "tcl/engine.h"

#include <string.h>

#include "tcl/handles.h"
#include "tcl/interpreter.h"

enum {
    POLL_SECONDS = 1,
};

typedef struct {
    IbfSession *session;
    Tcl_Obj *command;
    bool own_interpreter;
    const IbfMonitor *monitor; /* while it runs */
} Script;

static void free_script(void *data)
{
    Script *script = data;
    ibf_tcl_release(script->command);
    if (script->own_interpreter)
        Tcl_DeleteInterp(script->session->interp);
    g_free(script);
}

/* Turns the interpreter's error into the library's. */
static bool fail_as_script(Tcl_Interp *interp, int code, GError **error)
{
    g_autoptr(Tcl_Obj) options = ibf_tcl_hold(Tcl_GetReturnOptions(interp, code));
    Tcl_Obj *error_code = ibf_tcl_get(options, "-errorcode");
    Tcl_Obj *trace = ibf_tcl_get(options, "-errorinfo");
    const bool declines = error_code && !strcmp(Tcl_GetString(error_code), "IBFAB ROUTING");
    g_autofree char *text = ibf_tcl_utf8(trace && !declines ? trace : Tcl_GetObjResult(interp));
    return ibf_set_error(error, declines ? IBF_ERROR_ROUTING : IBF_ERROR_INPUT, "%s", text);
}

/* Puts off the time limit, unless the user has asked to stop. */
static void poll_monitor(void *data, Tcl_Interp *interp)
{
    if (!ibf_monitor_check(((const Script *)data)->monitor, NULL))
        return;
    Tcl_Time next;
    Tcl_GetTime(&next);
    next.sec += POLL_SECONDS;
    Tcl_LimitSetTime(interp, &next);
}

static Tcl_Obj *describe_options(const IbfFabric *fabric, const IbfRouteOptions *options)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    GArray *roots = ibf_fabric_roots(fabric, options->roots, options->root_count, NULL);
    ibf_tcl_put(dict, "lanes", ibf_tcl_count(options->lanes));
    ibf_tcl_put(dict, "seed", ibf_tcl_count(options->seed));
    ibf_tcl_put(dict, "roots", ibf_tcl_take_names(fabric, roots, ibf_tcl_node_name));
    return dict;
}

static bool route_by_script(void *data, const IbfFabric *original, IbfRouting *tables,
                            const IbfRouteOptions *options, GError **error)
{
    Script *script = data;
    IbfSession *session = script->session;
    /* The script may edit or keep its fabric, so it gets a copy. */
    IbfVersion *version = ibf_version_new(ibf_fabric_copy(original));
    version->min_hops = ibf_min_hops_ref(options->min_hops);
    g_autoptr(IbfFabricHandle) fabric =
        ibf_fabric_handle_ref(ibf_fabric_handle_new(session, version));
    const IbfRoutingHandle *routing = ibf_routing_handle_new(fabric, ibf_routing_ref(tables));
    g_autoptr(Tcl_Obj) words = ibf_tcl_hold(Tcl_DuplicateObj(script->command));
    ibf_tcl_append(words, ibf_handle_name(session, fabric->token));
    ibf_tcl_append(words, ibf_handle_name(session, routing->token));
    ibf_tcl_append(words, describe_options(original, options));

    script->monitor = options->monitor;
    if (script->own_interpreter) {
        poll_monitor(script, session->interp);
        Tcl_LimitTypeSet(session->interp, TCL_LIMIT_TIME);
    }
    const int code = Tcl_EvalObjEx(session->interp, words, TCL_EVAL_GLOBAL);
    const bool routed = ibf_monitor_check(script->monitor, error) &&
                        (code == TCL_OK || fail_as_script(session->interp, code, error));
    if (script->own_interpreter)
        Tcl_LimitTypeReset(session->interp, TCL_LIMIT_TIME);
    ibf_fabric_handle_destroy(fabric);
    Tcl_ResetResult(session->interp);
    return routed;
}

static IbfEngineCode code_of(IbfSession *session, Tcl_Obj *command, bool own_interpreter)
{
    Script *script = g_new(Script, 1);
    *script = (Script){session, ibf_tcl_hold(command), own_interpreter, NULL};
    return (IbfEngineCode){.route = route_by_script,
                           .data = script,
                           .free_data = free_script,
                           .summary = "a Tcl procedure",
                           .one_thread = true};
}

static bool source_engine(Tcl_Interp *interp, const char *path, GError **error)
{
    /* An engine that ended the program could pass for a run that found no fault. */
    Tcl_DeleteCommand(interp, "exit");
    g_autoptr(Tcl_Obj) file = ibf_tcl_hold(ibf_tcl_text(path));
    const int code = Tcl_FSEvalFileEx(interp, file, "utf-8");
    if (code != TCL_OK)
        return fail_as_script(interp, code, error);
    return Tcl_FindCommand(interp, "::route", NULL, 0) ||
           ibf_set_error(error, IBF_ERROR_INPUT,
                         "%s: it must define `proc route {fabric routing options}`", path);
}

static bool load_script(const char *path, IbfEngineCode *code, GError **error)
{
    IbfSession *session = ibf_interpreter_new(error);
    if (!session)
        return false;
    if (!source_engine(session->interp, path, error)) {
        Tcl_DeleteInterp(session->interp);
        return false;
    }
    *code = code_of(session, ibf_tcl_text("::route"), true);
    Tcl_LimitAddHandler(session->interp, TCL_LIMIT_TIME, poll_monitor, code->data, NULL);
    return true;
}

void ibf_offer_script_engines(IbfContext *context)
{
    ibf_context_set_script_loader(context, load_script);
}

static bool run_engine(IbfRequest *request, GError **error)
{
    g_autofree char *name = ibf_tcl_utf8(request->words[0]);
    if (request->count == 1) {
        const IbfEngine *engine = ibf_context_load_engine(request->session->context, name, error);
        return engine && ibf_reply(request, ibf_tcl_text(ibf_engine_name(engine)));
    }
    Tcl_Size count;
    Tcl_Obj **words;
    if (!ibf_tcl_read_list(request->words[1], &count, &words, error))
        return false;
    Tcl_Command command = count ? Tcl_GetCommandFromObj(request->session->interp, words[0]) : NULL;
    if (!command)
        return ibf_set_error(error, IBF_ERROR_USAGE, "there is no command '%s'",
                             count ? Tcl_GetString(words[0]) : "");
    /* It is called from the global namespace, which need not be the one that named it. */
    Tcl_Obj *prefix = Tcl_NewListObj(count, words);
    Tcl_Obj *full_name = ibf_handle_name(request->session, command);
    Tcl_ListObjReplace(NULL, prefix, 0, 1, 1, &full_name);
    return ibf_context_add_engine(request->session->context, name,
                                  code_of(request->session, prefix, false), error) &&
           ibf_reply(request, request->words[0]);
}

static bool run_engines(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    const IbfEngine *engine;
    for (unsigned i = 0; (engine = ibf_context_engine_at(request->session->context, i)); i++)
        ibf_tcl_put(dict, ibf_engine_name(engine), ibf_tcl_text(ibf_engine_summary(engine)));
    return ibf_reply(request, dict);
}

const IbfMethod ibf_engine_methods[] = {
    {"engine", "NAME COMMAND | ?NAME=?KIND:FILE", 1, 2, run_engine,
     .help = "add an engine: a command, or tcl:FILE, plugin:FILE or exec:PROGRAM"},
    {"engines", "", 0, 0, run_engines, .help = "a dict of the engines' summaries"},
    {0},
};
