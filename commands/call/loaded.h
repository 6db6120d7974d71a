/* The fabric that a command works on, and its tables, as the shared options ask for them. */
#pragma once

#include <ibfab/read.h>

#include "commands/call/call.h"
#include "ibsim/health/observed.h"
#include "ibsim/tables/record.h"
#include "routing/options.h"

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    const IbfCall *call;
    IbfFindings *findings; /* the result's */
    const IbfFabric *fabric;
    IbfFabric *own; /* the same, unless it is the caller's */
    IbfPortId sm;   /* IBF_NONE unless --sm names one */
    IbfMinHops *min_hops;
    /* Of IbfNodeId, by engine option: NULL unless that names a file of switches. */
    GArray *switch_lists[IBF_ROUTE_OPTION_COUNT];
    IbfRecord *record;          /* NULL unless --tables names files */
    IbfRouting *ar_updn_tables; /* see ibf_loaded_ar_updn() */
    IbfArUpdn *ar_updn;         /* where what differs under them goes: the result's */
    IbfVerdict under_ar_updn;   /* set by ibf_loaded_verdict() */
    GArray *changes;            /* of IbfLinkChange; NULL without --health */
} IbfLoaded;

void ibf_loaded_clear(IbfLoaded *loaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfLoaded, ibf_loaded_clear)

/* Takes the fabric of an argument as it stands, and adds what came up in reading to findings. With
 * --health it is the fabric as observed, and ibf_fabric_undamaged() gives the one that was read. */
bool ibf_loaded_read(IbfLoaded *loaded, const IbfCall *call, const IbfArgument *argument,
                     IbfFindings *findings, GError **error);

/* The fabric, for editing: first a copy is made if it is the caller's. */
IbfFabric *ibf_loaded_edit(IbfLoaded *loaded);

/* Keeps recorded LIDs and gives out the missing ones; all of them if --lmc differs from theirs.
 * It reads the files of --tables, which have the last word on LIDs. */
bool ibf_loaded_assign_lids(IbfLoaded *loaded, GError **error);

/* Makes `design` a loaded fabric for the undamaged fabric, to route and show beside this one. Is
 * false if there is none. Call it after the LIDs are given out. */
bool ibf_loaded_undamaged(const IbfLoaded *loaded, IbfLoaded *design, IbfFindings *findings);

/* Reads the field reports that an option names. The caller frees the result. */
IbfObserved *ibf_call_observed(const IbfCall *call, const char *option, GError **error);

/* Reads the fabric and gives out LIDs, for the argument called "fabric". */
bool ibf_loaded_load(IbfLoaded *loaded, const IbfCall *call, IbfResult *result, GError **error);

/* The options of engines, --threads and the min-hop tables, which are made once. The loaded
 * fabric keeps what options points to. */
bool ibf_loaded_route_options(IbfLoaded *loaded, IbfRouteOptions *options, GError **error);

/* Runs the named engine. This and the next add the routing's findings to the loaded fabric's. */
IbfRouting *ibf_loaded_route(IbfLoaded *loaded, const char *engine, GError **error);

/* The tables of --tables, which must be given. */
IbfRouting *ibf_loaded_tables(IbfLoaded *loaded, GError **error);

/* The tables of --tables, else those of --engine, else those of the fallback engine. */
IbfRouting *ibf_loaded_routing(IbfLoaded *loaded, const char *fallback, GError **error);

/* The context's catalogue with the types of --systems. *own is set if the caller must free it. */
IbfCatalogue *ibf_call_catalogue(const IbfCall *call, IbfCatalogue **own, GError **error);

/* The names in a list such as --engine a,b, each checked. The caller frees them. */
GStrv ibf_call_engines(const IbfCall *call, const char *fallback, GError **error);
