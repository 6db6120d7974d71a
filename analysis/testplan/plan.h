/* Rounds of tests that exercise every directed link that the tables use between hosts. No two tests
 * of a round share a directed link, so each should get the full rate of its slowest link. */
#pragma once

#include "analysis/testplan/test.h"

/* All zero is the default. */
typedef struct {
    const bool *hosts; /* by port: may it take part? NULL: all hosts */
    /* Only paths that turn at this tier of a tree, where the leaves are 1; 0: all paths. Hosts are
     * then paired, and each sends to the other. */
    unsigned tier;
    const IbfNodeId *roots; /* NULL: found */
    uint32_t root_count;
    unsigned cover; /* the tests that must cross each directed link; 0 is 1 */
    uint32_t seed;
    unsigned threads;
    IbfMonitor *monitor;
} IbfTestPlanOptions;

typedef struct {
    unsigned tier; /* as in the options */
    GArray *tests; /* of IbfTest, by round and then by sender */
    uint32_t rounds;
    uint32_t least_rounds; /* no plan can do with fewer, because of: */
    char *reason;
    uint32_t hosts; /* that may take part */
    uint32_t links; /* that their paths use */
    GArray *unused; /* of IbfPortId: the other directed links between switches and to those hosts */
    GArray *missed; /* likewise: used at a tier, but by no pair whose way back turns there too */
} IbfTestPlan;

/* O(rounds x switches x LIDs) at worst. The caller frees the result. */
IbfTestPlan *ibf_test_plan_new(const IbfTestNet *net, const IbfTestPlanOptions *options,
                               GError **error);
void ibf_test_plan_free(IbfTestPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTestPlan, ibf_test_plan_free)

/* The directed links that were asked for and get no test. */
static inline const GArray *ibf_test_plan_untested(const IbfTestPlan *plan)
{
    return plan->tier ? plan->missed : plan->unused;
}

/* "plan", and "unused-links" or "unpaired-links". */
void ibf_test_plan_add_findings(IbfFindings *findings, const IbfTestPlan *plan,
                                const IbfFabric *fabric);
