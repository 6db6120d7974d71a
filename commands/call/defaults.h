/* Whose tables a command answers for when the user does not say. By default ibfab answers for the
 * fabric that the user really has, and an ideal is asked for by name. */
#pragma once

#include "analysis/fail/fail.h"
#include "commands/call/loaded.h"

/* A command that judges one fabric assumes a stock OpenSM. */
#define IBF_ENGINE_FOR_ONE_FABRIC "minhop"
/* Topologies are set against each other at their best, and `route` writes the best. */
#define IBF_ENGINE_FOR_TOPOLOGIES "balanced"
#define IBF_ENGINE_FOR_NEW_TABLES "balanced"
/* A .stat file is what ibdm prints. */
#define IBF_ENGINE_FOR_STAT "standard"

#define IBF_ONE_FABRIC_OPTIONS IBF_ENGINE_OPTION(IBF_ENGINE_FOR_ONE_FABRIC), IBF_ROUTING_OPTIONS

/* The tables of --tables, else those of --engine, else those of a stock OpenSM. */
IbfRouting *ibf_loaded_running_tables(IbfLoaded *loaded, GError **error);

/* The same, for a command that blames parts by the paths that cross them. A dump is of a fabric
 * that has tables of its own, so these are not guessed. */
IbfRouting *ibf_loaded_known_tables(IbfLoaded *loaded, GError **error);

/* How these tables change after a failure: as their engine's manager would change them, unless
 * --reroute says otherwise. For recorded tables, --engine names the manager's engine. It also sets
 * the options of routing. */
bool ibf_loaded_rerouting(IbfLoaded *loaded, const IbfRouting *routing, IbfFailOptions *options,
                          GError **error);

/* Switches of HDR and later often run NVIDIA's subnet manager, whose default is ar_updn. If these
 * tables are only the default guess at such a fabric's, gives those of ar_updn, and otherwise NULL.
 * The loaded fabric keeps the result. */
const IbfRouting *ibf_loaded_ar_updn(IbfLoaded *loaded, const IbfRouting *routing);
