/* The parts of the front that are written in Tcl: the .tcl files of tcl/ and tcl/ibdm/. */
#pragma once

#include "ibsim/base/files/builtin.h"
#include "tcl/values.h"

/* In the order of their paths. */
extern const IbfBuiltinFile ibf_builtin_scripts[];

/* Runs the file with this name, at global level. Returns Tcl's code. */
int ibf_source_builtin(Tcl_Interp *interp, const char *name);

/* The release of ibdm whose commands `package require ibdm` gives. */
#define IBF_IBDM_VERSION "1.5.7"

/* Adds ::ibfab::load-ibdm, which provides that package. */
void ibf_add_ibdm_loader(Tcl_Interp *interp);
