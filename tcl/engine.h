/* Engines that are written in Tcl. */
#pragma once

#include <ibfab/context.h>

/* Lets the context load "tcl:FILE". */
void ibf_offer_script_engines(IbfContext *context);
