/* The parts of the front that are written in Tcl: the .tcl files of tcl/ and tcl/ibdm/. */
#pragma once

#include "tcl/values.h"

typedef struct {
    const char *name;
    const char *text;
} IbfBuiltinScript;

/* In the order of their paths, and then a NULL name. */
extern const IbfBuiltinScript ibf_builtin_scripts[];

/* Runs the file with this name, at global level. Returns Tcl's code. */
int ibf_source_builtin(Tcl_Interp *interp, const char *name);

/* The release of ibdm whose commands `package require ibdm` gives. */
#define IBF_IBDM_VERSION "1.5.7"

/* Adds ::ibfab::load-ibdm, which provides that package. */
void ibf_add_ibdm_loader(Tcl_Interp *interp);
