/* What the command line needs of Tcl: `ibfab shell`, and engines written in Tcl. */
#pragma once

#include <ibfab/context.h>

/* Lets the context load "tcl:FILE". */
void ibf_offer_script_engines(IbfContext *context);

/* Takes the program's whole command line, and returns its exit status. */
int ibf_shell_main(int argc, char **argv);
