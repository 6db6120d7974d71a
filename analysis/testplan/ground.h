/* One plane, as the planner sees it. Its channels are numbered: the links between switches, then
 * those from each host, then those to each host. */
#pragma once

#include "analysis/testplan/plan.h"
#include "ibsim/shape/tiers.h"

typedef struct {
    const IbfTestPlanOptions *options;
    const IbfPlane *plane; /* with at least one switch */
    const IbfTables *tables;
    IbfTiers tiers;
    bool *active;        /* by host: it may take part */
    uint32_t *active_on; /* by switch: the number of those */
    uint32_t channel_count;

    /* What the survey finds, over all paths that tests may take. */
    bool *used;       /* by channel */
    uint32_t longest; /* the most links between switches on one path */
    uint32_t least_rounds;
    const char *reason; /* follows the name of this switch, if there is one: */
    uint32_t bottleneck;
} IbfGround;

static inline uint32_t ibf_channel_from(const IbfGround *ground, uint32_t host)
{
    return ground->plane->link_count + host;
}

static inline uint32_t ibf_channel_to(const IbfGround *ground, uint32_t host)
{
    return ground->plane->link_count + ground->plane->host_count + host;
}

/* May tests take a path whose highest switch is on this tier, counted from 0? */
static inline bool ibf_ground_allows(const IbfGround *ground, unsigned top)
{
    return !ground->options->tier || top + 1 == ground->options->tier;
}

/* O(switches x LIDs). */
void ibf_ground_survey(IbfGround *ground);

/* Appends the plane's tests to an array of IbfTest. need is by channel: the tests that must still
 * cross it. Returns the number of rounds. */
uint32_t ibf_ground_pack(const IbfGround *ground, uint64_t seed, uint8_t *need, GArray *tests);
