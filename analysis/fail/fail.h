/* What do failures cost? To rank all links of a routed fabric:
 *     g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, NULL, error);
 *     g_autoptr(GArray) parts = ibf_parts_new(fabric, IBF_PART_LINK);
 *     g_autofree IbfImpact *impacts = ibf_fail_each(study, parts, error);
 * and order them by ibf_impact_compare(). */
#pragma once

#include "analysis/fail/parts.h"
#include "analysis/flows/traffic.h"
#include "routing/repair/changeover.h"

/* All zero is the default: a repair, and no throughput. What it points to must outlive the study.
 */
typedef struct {
    bool full; /* run the engine again, in place of a repair */
    /* For that, and for when no repair is found. NULL is `balanced`. */
    const IbfEngine *engine;
    IbfRouteOptions route;     /* its threads and its monitor serve the whole study */
    IbfTrafficOptions traffic; /* throughput is found if this has a pattern */
} IbfFailOptions;

/* Pairs and hosts are those of the undamaged fabric. */
typedef struct {
    IbfCutOff cut_off;
    uint64_t pairs_lost; /* with a missing path, for want of a cable or of an entry */
    uint64_t max_link_load;
    double throughput; /* 0 without a pattern */
    bool credit_loop;
} IbfFailState;

typedef struct {
    IbfFailState stale; /* with the old tables */
    IbfFailState rerouted;
    uint64_t entries_changed; /* for the LIDs that each switch can still reach */
    uint64_t sls_changed;     /* paths that move to another SL */
    const char *method;       /* "repair", or the name of the engine that ran */
    IbfChangeover changeover;
} IbfImpact;

typedef struct IbfFailStudy IbfFailStudy;

/* It borrows the fabric and the routing. options may be NULL. O(switches x LIDs). */
IbfFailStudy *ibf_fail_study_new(const IbfFabric *fabric, const IbfRouting *routing,
                                 const IbfFailOptions *options, GError **error);
void ibf_fail_study_free(IbfFailStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFailStudy, ibf_fail_study_free)

const IbfFailState *ibf_fail_before(const IbfFailStudy *study);

/* The damaged fabric and its two sets of tables. Start with all zero. */
typedef struct {
    IbfFabric *fabric;
    IbfRouting *stale, *rerouted;
} IbfAftermath;

void ibf_aftermath_clear(IbfAftermath *aftermath);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfAftermath, ibf_aftermath_clear)

/* One scenario, with every figure found from scratch. O(switches x LIDs). */
bool ibf_fail_assess(const IbfFailStudy *study, const GArray *damage, IbfImpact *impact,
                     IbfAftermath *aftermath, GError **error);

typedef struct {
    uint32_t count;
    /* Adds a scenario's damage to an empty array, or is false to skip it. Runs on any thread. */
    bool (*describe)(void *data, uint32_t index, GArray *damage);
    /* Gets each result, in any order and on one thread at a time. */
    bool (*finish)(void *data, uint32_t index, const IbfImpact *impact, GError **error);
    void *data;
} IbfScenarios;

/* Many scenarios, with the same results. Each costs what it breaks, unless it takes throughput or a
 * run of an engine. */
bool ibf_fail_sweep(const IbfFailStudy *study, const IbfScenarios *scenarios, GError **error);

/* The impact of each part alone, in their order. The caller frees it. */
IbfImpact *ibf_fail_each(const IbfFailStudy *study, const GArray *parts, GError **error);

/* Negative if a does more harm than b. After rerouting: hosts cut off, pairs lost, a credit loop,
 * throughput and worst load; and then the pairs lost until then. */
int ibf_impact_compare(const IbfImpact *a, const IbfImpact *b);

/* Does it cut off hosts or part pairs, whatever the tables? */
static inline bool ibf_impact_disconnects(const IbfImpact *impact, const IbfFailState *before)
{
    return impact->rerouted.cut_off.hosts > before->cut_off.hosts;
}
