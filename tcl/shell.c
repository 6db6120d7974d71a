#include "tcl/shell.h"

#include <stdio.h>

#include "tcl/interpreter.h"

static void set_arguments(Tcl_Interp *interp, const char *script, char **arguments)
{
    Tcl_Obj *list = ibf_tcl_list();
    for (char **each = arguments; *each; each++)
        ibf_tcl_append(list, ibf_tcl_text(*each));
    Tcl_SetVar2Ex(interp, "argv0", NULL, ibf_tcl_text(script), TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "argv", NULL, list, TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "argc", NULL, ibf_tcl_count(g_strv_length(arguments)), TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "tcl_interactive", NULL, ibf_tcl_count(0), TCL_GLOBAL_ONLY);
}

int ibf_shell_main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    IbfSession *session = ibf_interpreter_new(&error);
    if (!session) {
        fprintf(stderr, "ibfab: %s\n", error->message);
        return 2;
    }
    const char *script = argc > 2 ? argv[2] : "/dev/stdin";
    set_arguments(session->interp, script, argv + MIN(argc, 3));
    const int code = Tcl_EvalFile(session->interp, script);
    if (code != TCL_OK)
        fprintf(stderr, "%s\n", Tcl_GetVar2(session->interp, "errorInfo", NULL, TCL_GLOBAL_ONLY));
    Tcl_Exit(code != TCL_OK);
    return 1;
}
