/* The figures by which fabrics and routings are compared. An entry is one JSON object, which gets
 * the figures of a fabric and then those of one routing of it. docs/compare.md lists the keys;
 * report/compare.h lays entries side by side. */
#pragma once

#include "analysis/check/check.h"
#include "analysis/compare/cost.h"
#include "analysis/flows/traffic.h"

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

/* What depends on the cabling alone. */
bool ibf_compare_fabric(json_t *entry, const IbfFabric *fabric, const IbfCompareOptions *options,
                        IbfFindings *findings, GError **error);

/* Adds the routing's faults to findings. */
bool ibf_compare_routing(json_t *entry, const IbfFabric *fabric, const IbfRouting *routing,
                         const IbfCompareOptions *options, IbfFindings *findings, GError **error);

/* How a comparison runs a pattern. */
IbfTrafficOptions ibf_compare_traffic_options(const IbfCompareOptions *options,
                                              const IbfPattern *pattern);
