/* What the command line needs of Tcl: `ibfab shell`, and engines written in Tcl. */
#pragma once

#include <ibfab/context.h>

/* Lets the context load "tcl:FILE". */
void ibf_offer_script_engines(IbfContext *context);

/* Takes the words after `shell`, and returns the exit status, unless the script exits. */
int ibf_shell_main(char **arguments);
