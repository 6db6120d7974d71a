/* One plane, as the planner sees it. Its directed links are numbered: the links between switches,
 * then those from each host, then those to each host. */
#pragma once

#include "analysis/testplan/plan.h"
#include "ibsim/shape/tiers.h"

typedef struct {
    const IbfTestNet *net;
    const IbfTestPlanOptions *options;
    const IbfPlane *plane; /* with at least one switch */
    const IbfTables *tables;
    IbfTiers tiers;
    bool *active;        /* by host: it may take part */
    uint32_t *active_on; /* by switch: the number of those */
    uint32_t egress_count;

    /* What the survey finds, over all paths that tests may take. */
    bool *used;       /* by egress */
    uint32_t longest; /* the most links between switches on one path */
    uint32_t least_rounds;
    const char *reason; /* follows the name of this switch, if there is one: */
    uint32_t bottleneck;
} IbfTestScope;

static inline uint32_t ibf_link_from_host(const IbfTestScope *scope, uint32_t host)
{
    return scope->plane->link_count + host;
}

static inline uint32_t ibf_link_to_host(const IbfTestScope *scope, uint32_t host)
{
    return scope->plane->link_count + scope->plane->host_count + host;
}

/* May tests take a path whose highest switch is on this tier, counted from 0? */
static inline bool ibf_test_scope_allows(const IbfTestScope *scope, unsigned top)
{
    return !scope->options->tier || top + 1 == scope->options->tier;
}

/* O(switches x LIDs). */
void ibf_test_scope_survey(IbfTestScope *scope);

/* Appends the plane's tests to an array of IbfTest. need is by egress: the tests that must still
 * cross it. Returns the number of rounds. */
uint32_t ibf_test_scope_pack(const IbfTestScope *scope, uint64_t seed, uint8_t *need,
                             GArray *tests);
