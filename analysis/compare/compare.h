/* The figures by which fabrics and routings are compared. An entry gets those of a fabric, and then
 * those of one routing of it. docs/compare.md explains them. */
#pragma once

#include "analysis/check/ar_updn.h"
#include "analysis/check/check.h"
#include "analysis/compare/cost.h"
#include "analysis/flows/traffic.h"
#include "routing/engine.h"

/* All zero is the default. */
typedef struct {
    const IbfPrices *prices;           /* NULL: no cost or power */
    const IbfPattern *const *patterns; /* ends with NULL; NULL: bisection, shift and alltoall */
    IbfTrafficModel model;
    uint32_t samples; /* the most stages of a pattern to run; 0 is 100 */
    uint32_t seed;
    bool partial_planes;
    bool skip_bounds;      /* leave out the bisection width and the bound on link load */
    IbfMinHops *min_hops;  /* NULL: computed */
    const IbfCheck *check; /* of the routing; NULL: computed */
    const IbfPortId *sm;   /* as in IbfCheckOptions */
    unsigned threads;
    IbfMonitor *monitor;
} IbfCompareOptions;

typedef enum {
    IBF_FIGURE_NONE, /* never known */
    IBF_FIGURE_HOSTS,
    IBF_FIGURE_SERVERS,
    IBF_FIGURE_PLANES,
    IBF_FIGURE_SWITCHES,
    IBF_FIGURE_DIAMETER,
    IBF_FIGURE_SWITCH_SYSTEMS,
    IBF_FIGURE_CABLES,
    IBF_FIGURE_HOST_GBPS,
    IBF_FIGURE_COST,
    IBF_FIGURE_WATTS,
    IBF_FIGURE_COST_PER_HOST,
    IBF_FIGURE_BISECTION_WIDTH,
    IBF_FIGURE_BISECTION_BOUND,
    IBF_FIGURE_BISECTION_GBPS,
    IBF_FIGURE_BISECTION_GBPS_BOUND,
    /* These depend on the routing. */
    IBF_FIGURE_MEAN_HOPS,
    IBF_FIGURE_MAX_LINK_LOAD,
    IBF_FIGURE_LINK_LOAD_BOUND,
    IBF_FIGURE_UNREACHABLE,
    IBF_FIGURE_LANES,
    IBF_FIGURE_STOCK_OPENSM, /* 0 or 1 */
    IBF_FIGURE_LOOP_FREE,    /* likewise */
    IBF_FIGURES,
} IbfFigure;

/* Shares of a host's line rate; NAN where there is none. */
typedef struct {
    const char *pattern;
    double mean, worst;
    double confidence; /* half the interval of a sampled mean */
} IbfThroughput;

/* One fabric under one routing. It outlives both. */
typedef struct {
    char label[8]; /* "A" to "Z", then "AA" and so on */
    char *fabric, *engine;
    char *declined;              /* why the engine made no tables, or NULL */
    IbfRoutingSummary routing;   /* unless it declined */
    double figures[IBF_FIGURES]; /* NAN where unknown */
    GArray *bill;                /* as in IbfCost; NULL without prices */
    GArray *throughputs;         /* of IbfThroughput, by pattern; empty if it declined */
    json_t *loop_evidence;       /* see ibf_loop_json() */

    /* Only a report sets these. */
    IbfVerdict verdict;
    IbfArUpdn ar_updn;
} IbfEntry;

/* An entry with what depends on the cabling alone. The caller frees it. */
IbfEntry *ibf_compare_fabric(const IbfFabric *fabric, const IbfCompareOptions *options,
                             IbfFindings *findings, GError **error);
void ibf_entry_free(IbfEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfEntry, ibf_entry_free)

/* An array that owns its entries. */
GPtrArray *ibf_entries_new(void);

/* Appends a copy of such an entry, with the next label. */
IbfEntry *ibf_entries_add(GPtrArray *entries, const IbfEntry *cabling);

/* Adds the routing's figures to the entry, and its faults to findings. */
bool ibf_compare_routing(IbfEntry *entry, const IbfFabric *fabric, const IbfRouting *routing,
                         const IbfCompareOptions *options, IbfFindings *findings, GError **error);

/* Why the entry's tables cannot be offered, or NULL. */
const char *ibf_entry_flaw(const IbfEntry *entry);

/* Under the pattern with this index; all NAN if the engine declined. */
IbfThroughput ibf_entry_throughput(const IbfEntry *entry, guint pattern);

/* The first that was not declined, or NULL. All such have the same patterns. */
const IbfEntry *ibf_first_routed(const GPtrArray *entries);

/* How a comparison runs a pattern. */
IbfTrafficOptions ibf_compare_traffic_options(const IbfCompareOptions *options,
                                              const IbfPattern *pattern);
