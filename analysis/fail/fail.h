/* The study of a routed fabric, on which removals, sweeps and timelines are built. */
#pragma once

#include "analysis/fail/parts.h"
#include "analysis/flows/traffic.h"
#include "routing/engine.h"
#include "routing/repair/repair.h"

/* What every result of a study says first. */
typedef struct {
    IbfRoutingSummary routing;
    const char *pattern; /* NULL: no throughput */
    bool full;
    const char *engine; /* that reroutes */
    IbfFailState before;
} IbfBaseline;

struct IbfFailStudy {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    IbfFailOptions options;
    IbfBaseline baseline;
    IbfRepairBase **bases; /* by plane, if it has a switch; NULL if these tables allow no repair */
};

typedef struct {
    uint32_t count;
    /* Adds a scenario's damage to an empty array, or is false to skip it. Runs on any thread. */
    bool (*describe)(void *data, uint32_t index, GArray *damage);
    /* Gets each result, in any order and on one thread at a time. */
    bool (*finish)(void *data, uint32_t index, const IbfImpact *impact, GError **error);
    void *data;
} IbfScenarios;

/* The results of ibf_fail_assess() for many scenarios. Where it can, it takes the figures from the
 * repair, without a look at the paths that stay. */
bool ibf_fail_assess_many(const IbfFailStudy *study, const IbfScenarios *scenarios, GError **error);

/* Does it cut off hosts, whatever the tables? */
static inline bool ibf_impact_disconnects(const IbfImpact *impact, const IbfFailState *before)
{
    return impact->rerouted.cut_off.hosts > before->cut_off.hosts;
}

/* Did an engine step in for the rerouting that was asked for? */
static inline bool ibf_impact_fell_back(const IbfImpact *impact, const IbfBaseline *baseline)
{
    return !g_str_equal(impact->method, baseline->full ? baseline->engine : "repair");
}

static inline const char *ibf_rerouting_name(const IbfBaseline *baseline)
{
    return baseline->full ? "full" : "repair";
}
