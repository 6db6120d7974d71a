/* The fabric that a command works on, and its tables, as the shared options ask for them. */
#pragma once

#include <ibfab/read.h>

#include "commands/call/call.h"
#include "ibsim/health/observed.h"
#include "ibsim/tables/record.h"

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    const IbfCall *call;
    IbfFindings *findings; /* the result's */
    const IbfFabric *fabric;
    IbfFabric *own; /* the same, unless it is the caller's */
    IbfPortId sm;   /* IBF_NONE unless --sm names one */
    IbfMinHops *min_hops;
    GArray *roots;            /* of IbfNodeId; NULL unless --roots names some */
    IbfRecord *record;        /* NULL unless --tables names files */
    IbfRouting *ar_updn;      /* see ibf_subject_ar_updn() */
    IbfVerdict under_ar_updn; /* set by ibf_subject_verdict() */
    GArray *changes;          /* of IbfLinkChange; NULL without --health */
} IbfSubject;

void ibf_subject_clear(IbfSubject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfSubject, ibf_subject_clear)

/* Takes the fabric of an argument as it stands, and adds what came up in reading to findings. With
 * --health it is the fabric as observed, and ibf_fabric_undamaged() gives the one that was read. */
bool ibf_subject_read(IbfSubject *subject, const IbfCall *call, const IbfArgument *argument,
                      IbfFindings *findings, GError **error);

/* The fabric, for editing: first a copy is made if it is the caller's. */
IbfFabric *ibf_subject_edit(IbfSubject *subject);

/* Keeps recorded LIDs and gives out the missing ones; all of them if --lmc differs from theirs.
 * It reads the files of --tables, which have the last word on LIDs. */
bool ibf_subject_assign_lids(IbfSubject *subject, GError **error);

/* Makes `design` a subject for the undamaged fabric, to route and show beside this one. Is false
 * if there is none. Call it after the LIDs are given out. */
bool ibf_subject_undamaged(const IbfSubject *subject, IbfSubject *design, IbfFindings *findings);

/* Reads the field reports that an option names. The caller frees the result. */
IbfObserved *ibf_call_observed(const IbfCall *call, const char *option, GError **error);

/* Reads the fabric and gives out LIDs, for the argument called "fabric". */
bool ibf_subject_load(IbfSubject *subject, const IbfCall *call, IbfResult *result, GError **error);

/* --roots, --lanes, --seed, --threads and the min-hop tables, which are made once. The subject
 * keeps what options points to. */
bool ibf_subject_route_options(IbfSubject *subject, IbfRouteOptions *options, GError **error);

/* Runs the named engine. This and the next add the routing's findings to the subject's. */
IbfRouting *ibf_subject_route(IbfSubject *subject, const char *engine, GError **error);

/* The tables of --tables, which must be given. */
IbfRouting *ibf_subject_tables(IbfSubject *subject, GError **error);

/* The tables of --tables, else those of --engine, else those of the fallback engine. */
IbfRouting *ibf_subject_routing(IbfSubject *subject, const char *fallback, GError **error);

/* The context's catalogue with the types of --systems. *own is set if the caller must free it. */
IbfCatalogue *ibf_call_catalogue(const IbfCall *call, IbfCatalogue **own, GError **error);

/* The names in a list such as --engine a,b, each checked. The caller frees them. */
GStrv ibf_call_engines(const IbfCall *call, const char *fallback, GError **error);

/* Sets "engine" and "lanes" in an object, with "predicted" (or recorded?), "manager" (whose tables
 * an engine predicts) and "stock_opensm" (could that load these tables?). */
void ibf_describe_routing(json_t *object, const IbfRouting *routing);
