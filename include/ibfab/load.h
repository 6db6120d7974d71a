/* Loading a fabric and its tables by the options that commands share, such as "systems", "health",
 * "lmc", "engine" and "tables", for a program that keeps them between commands.
 *
 * Each step has a syntax: a command that has options, but no run function. Make a call of it with
 * ibf_call_new(), set the options, and pass it to the step, never to ibf_call_run(). */
#pragma once

#include <ibfab/command.h>

IBF_BEGIN_PUBLIC

const IbfCommand *ibf_load_syntax(void);

/* Reads the file, or copies the fabric, that "fabric" gives. Missing LIDs are given out only if
 * "sm" or "lmc" is set. O(size of the files + ports). The caller frees the result. */
IbfFabric *ibf_call_load(const IbfCall *call, GError **error);

const IbfCommand *ibf_assign_lids_syntax(void);

/* ibf_fabric_assign_lids() by "sm" and "lmc". Without "lmc" the fabric keeps its own. O(ports). */
bool ibf_call_assign_lids(const IbfCall *call, IbfFabric *fabric, GError **error);

const IbfCommand *ibf_route_syntax(void);

/* Reads "tables", or else runs "engine" or balanced, at the cost of ibf_routing_read() or
 * ibf_route(). If "fabric" is a file, or a lent fabric needed other LIDs, *made is set to the
 * fabric that the tables fit, and otherwise to NULL. The caller frees both. */
IbfRouting *ibf_call_route(const IbfCall *call, IbfFabric **made, GError **error);

IBF_END_PUBLIC
