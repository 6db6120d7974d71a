/* Starting Tcl inside the program. Its library is loaded only here, so that commands which do not
 * need it start sooner. */
#pragma once

#include "tcl/session.h"

/* A new interpreter that has the package. Tcl_DeleteInterp() frees both. */
IbfSession *ibf_interpreter_new(GError **error);
