/* `::ibfab::getter NAME PROCEDURE ARRAY ?KEY?` makes a command that is a short cut for a procedure
 * which reads an array. Scripts for ibdmsh call such getters by the million, and the call of a
 * procedure costs several times what the reading does.
 *
 * With KEY, `NAME a` is `dict get $ARRAY(a) KEY`; without, `NAME a b` is `lindex $ARRAY(a) b`. If
 * that finds nothing, the procedure is called with the same arguments. */
#pragma once

#include "tcl/values.h"

void ibf_add_getter_command(Tcl_Interp *interp);
