#include "tcl/scripts.h"

#include <string.h>

#include "tcl/getter.h"

int ibf_source_builtin(Tcl_Interp *interp, const char *name)
{
    const IbfBuiltinScript *file = ibf_builtin_scripts;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    g_assert(file->name);
    return Tcl_EvalEx(interp, file->text, -1, TCL_EVAL_GLOBAL);
}

static int load_ibdm(void *data G_GNUC_UNUSED, Tcl_Interp *interp, int objc G_GNUC_UNUSED,
                     Tcl_Obj *const *objv G_GNUC_UNUSED)
{
    static const char *const files[] = {
        "constants.tcl",  "base.tcl",   "fields.tcl", "lookup.tcl", "build.tcl",
        "bridge.tcl",     "tables.tcl", "hops.tcl",   "route.tcl",  "check.tcl",
        "congestion.tcl", "files.tcl",  "match.tcl",
    };
    ibf_add_getter_command(interp);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (ibf_source_builtin(interp, files[i]) != TCL_OK)
            return TCL_ERROR;
    return Tcl_PkgProvide(interp, "ibdm", IBF_IBDM_VERSION);
}

void ibf_add_ibdm_loader(Tcl_Interp *interp)
{
    Tcl_CreateObjCommand(interp, "::ibfab::load-ibdm", load_ibdm, NULL, NULL);
}
