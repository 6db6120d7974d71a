/* The entry point that Tcl's `load` looks for. */
#pragma once

#include <ibfab/base.h>
#include <tcl.h>

IBF_BEGIN_PUBLIC

int Ibfab_Init(Tcl_Interp *interp);

IBF_END_PUBLIC
