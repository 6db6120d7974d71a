/* The table of routing engines. A new engine is one file, and a row in engine.c. */
#pragma once

#include "routing/options.h"
#include "routing/paths/distances.h"

/* The routing of one plane, which has at least one switch. */
typedef struct {
    const IbfEngine *engine;
    const IbfFabric *fabric;
    const IbfRouteOptions *options; /* never NULL, and its lanes never 0 */
    IbfRouting *routing;            /* for findings, and to raise its count of lanes */
    const IbfPlane *plane;
    const IbfDistances *distances;
    IbfTables *tables; /* the engine writes every entry */
    bool lanes_given;  /* the caller set options->lanes */
} IbfRouteTask;

struct IbfEngine {
    const char *name;
    const char *summary;
    /* An engine that cannot route a plane says why, with IBF_ERROR_ROUTING. */
    bool (*route)(const IbfRouteTask *task, GError **error);
    void *data;           /* of an engine that is added at run time */
    unsigned heeds;       /* its options, of IBF_HEEDS(); it is given the default of any other */
    unsigned usual_lanes; /* the most that it uses unless it is told; 0 is the 8 of most hardware */
    bool predicts_opensm; /* its tables are those of a stock OpenSM */
    bool repairs;         /* after a failure its tables are repaired, not computed afresh */
    bool orders_hosts; /* on a fat tree, its tables suit the order of ibf_ftree_host_order_new() */
    bool from_ibdm;    /* no subnet manager runs it, so its tables never reach a real fabric */
    bool external;     /* a user's: it gets every option, and may not expect two runs at once */
    bool counts_selections; /* see IbfRouting */
};

/* Whose tables a result is about. Its texts last as long as the routing. */
typedef struct {
    const char *engine;
    const char *manager; /* whose tables the engine predicts, or NULL */
    unsigned lanes;
    bool predicted;    /* or else recorded */
    bool stock_opensm; /* could load these tables */
} IbfRoutingSummary;

IbfRoutingSummary ibf_routing_summary(const IbfRouting *routing);

extern const IbfEngine ibf_engine_standard;
extern const IbfEngine ibf_engine_enhanced;
extern const IbfEngine ibf_engine_minhop;
extern const IbfEngine ibf_engine_updn;
extern const IbfEngine ibf_engine_dnup;
extern const IbfEngine ibf_engine_dor;
extern const IbfEngine ibf_engine_sssp;
extern const IbfEngine ibf_engine_dfsssp;
extern const IbfEngine ibf_engine_ftree;
extern const IbfEngine ibf_engine_balanced;
extern const IbfEngine ibf_engine_ar_minhop;
extern const IbfEngine ibf_engine_ar_updn;
extern const IbfEngine ibf_engine_ar_ftree;
