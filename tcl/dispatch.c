/* Finding a subcommand, and reporting its failure. */
#include <string.h>

#include "tcl/call.h"

static int raise_error(Tcl_Interp *interp, const GError *error)
{
    static const char *const codes[] = {
        [IBF_ERROR_USAGE] = "USAGE",     [IBF_ERROR_INPUT] = "INPUT",
        [IBF_ERROR_LIMIT] = "LIMIT",     [IBF_ERROR_STALE] = "STALE",
        [IBF_ERROR_ROUTING] = "ROUTING", [IBF_ERROR_IO] = "IO",
        [IBF_ERROR_STOPPED] = "STOPPED",
    };
    const bool known = error->domain == IBF_ERROR && (size_t)error->code < G_N_ELEMENTS(codes);
    Tcl_ResetResult(interp);
    Tcl_SetObjResult(interp, ibf_tcl_text(error->message));
    Tcl_SetErrorCode(interp, "IBFAB", codes[known ? error->code : IBF_ERROR_IO], (char *)NULL);
    return TCL_ERROR;
}

bool ibf_request_misused(const IbfRequest *request, GError **error)
{
    const IbfMethod *method = request->method;
    const IbfClass *class = request->routing  ? &ibf_routing_class
                            : request->fabric ? &ibf_fabric_class
                                              : &ibf_package_class;
    return ibf_set_error(error, IBF_ERROR_USAGE, "wrong # args: should be \"%s %s%s%s\"",
                         class->title, method->name, *method->usage ? " " : "", method->usage);
}

static const IbfMethod *find_method(const IbfClass *class, const char *name)
{
    for (const IbfMethod *const *table = class->tables; *table; table++)
        for (const IbfMethod *method = *table; method->name; method++)
            if (method->name[0] == name[0] && !strcmp(method->name, name))
                return method;
    return NULL;
}

static bool fail_unknown(const IbfClass *class, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const IbfMethod *const *table = class->tables; *table; table++)
        for (const IbfMethod *method = *table; method->name; method++)
            g_ptr_array_add(names, (char *)method->name);
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        if (class->offers(command))
            g_ptr_array_add(names, (char *)command->name);
    g_autofree char *hint = ibf_spelling_hint(name, names);
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s has no subcommand '%s'%s", class->title, name,
                         *hint ? hint : "; `ibfab help` lists them");
}

static bool run(const IbfClass *class, IbfRequest *request, const char *name, GError **error)
{
    const IbfMethod *method = request->method = find_method(class, name);
    if (method)
        return request->count >= method->min && request->count <= method->max
                   ? method->run(request, error)
                   : ibf_request_misused(request, error);
    const IbfCommand *command = ibf_command_find(name, NULL);
    return command && class->offers(command) ? ibf_request_run(request, command, error)
                                             : fail_unknown(class, name, error);
}

int ibf_class_dispatch(const IbfClass *class, IbfRequest *request, int objc, Tcl_Obj *const *objv)
{
    Tcl_Interp *interp = request->session->interp;
    g_autoptr(GError) error = NULL;
    request->words = objv + 2;
    request->count = objc - 2;
    request->code = TCL_ERROR;
    if (objc < 2)
        g_set_error(&error, IBF_ERROR, IBF_ERROR_USAGE,
                    "wrong # args: should be \"%s SUBCOMMAND ?ARG ...?\"", class->title);
    else if (run(class, request, Tcl_GetString(objv[1]), &error))
        return TCL_OK;
    return error ? raise_error(interp, error) : request->code;
}
