#include "tcl/interpreter.h"

#include <dlfcn.h>

#include "tcl/scripts.h"

static Tcl_Interp *load_tcl(GError **error)
{
    /* Global, for packages that are not built against Tcl's stubs. */
    void *library = dlopen(IBF_TCL_LIBRARY, RTLD_LAZY | RTLD_GLOBAL);
    void (*find_executable)(const char *) = library ? dlsym(library, "Tcl_FindExecutable") : NULL;
    Tcl_Interp *(*create)(void) = find_executable ? dlsym(library, "Tcl_CreateInterp") : NULL;
    if (!create) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_IO, "cannot load Tcl: %s", dlerror());
        return NULL;
    }
    find_executable(program_invocation_name);
    Tcl_Interp *interp = create();
    if (!Tcl_InitStubs(interp, TCL_VERSION, 0) || !tclStubsPtr) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_IO, "%s is not Tcl %s", IBF_TCL_LIBRARY,
                    TCL_VERSION);
        return NULL;
    }
    /* Names and paths are UTF-8 throughout ibfab, whatever the locale. */
    Tcl_SetSystemEncoding(interp, "utf-8");
    return interp;
}

static int offer_ibdm(Tcl_Interp *interp)
{
    return ibf_source_builtin(interp, "constants.tcl") ||
           ibf_source_builtin(interp, "startup.tcl") ||
           Tcl_EvalEx(interp, "package ifneeded ibdm " IBF_IBDM_VERSION " ::ibfab::load-ibdm", -1,
                      0);
}

IbfSession *ibf_interpreter_new(GError **error)
{
    Tcl_Interp *interp = tclStubsPtr ? Tcl_CreateInterp() : load_tcl(error);
    if (!interp)
        return NULL;
    IbfSession *session = Tcl_Init(interp) == TCL_OK ? ibf_session_obtain(interp) : NULL;
    if (!session || offer_ibdm(interp) != TCL_OK) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_IO, "cannot start Tcl: %s",
                    Tcl_GetStringResult(interp));
        Tcl_DeleteInterp(interp);
        return NULL;
    }
    return session;
}
