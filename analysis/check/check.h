/* The verdict on a routing: does every path arrive, and can the fabric deadlock? */
#pragma once

#include "analysis/path/histogram.h"
#include "analysis/path/pairs.h"
#include "routing/bound/bound.h"

/* All zero is the default. */
typedef struct {
    unsigned threads;
    IbfMinHops *min_hops;   /* NULL: computed */
    bool partial_planes;    /* a plane may serve only some of another's servers */
    bool switch_paths;      /* also the paths from switches, and to anything that has a LID */
    bool multicast_loops;   /* recorded multicast trees, on SL 0, can close a credit loop too */
    bool count_up_down;     /* where a plane has roots, count the paths that go down and then up */
    bool require_up_down;   /* the same, and such a path is a fault */
    bool bound;             /* find link_load_bound */
    const IbfNodeId *roots; /* NULL: found */
    uint32_t root_count;
    /* The subnet manager's port. If it is NULL or points to IBF_NONE, that which recorded tables
     * name, if any. */
    const IbfPortId *sm;
    IbfMonitor *monitor; /* may be NULL */
} IbfCheckOptions;

/* A path is a pair and one LID of its destination. */
typedef struct {
    IbfPairs pairs;
    uint64_t unreachable; /* pairs with a missing path, those that no cable joins among them */
    uint64_t missing_paths;
    uint64_t paths_in_doubt; /* those missing paths that end in a gap of recorded tables */
    uint64_t switch_paths, missing_switch_paths;
    uint32_t unmanaged_hosts; /* that do not reach the subnet manager, or that it does not reach */

    IbfHistogram hops;      /* pairs, by the switches on the path to the destination's first LID */
    IbfHistogram path_hops; /* all paths between hosts */
    uint64_t non_shortest;  /* of those */
    bool has_roots;
    uint64_t up_down_violations;

    uint64_t **load; /* by plane and link: the paths between hosts that cross it */
    uint32_t plane_count;
    uint64_t max_link_load;
    double mean_link_load;
    IbfLoadBound link_load_bound; /* its proof is NULL unless it was asked for */
    IbfPortId busiest;            /* where that link starts, or IBF_NONE */

    uint32_t loop_count;        /* independent credit loops */
    json_t *credit_loop;        /* the steps of a shortest one, or NULL */
    bool loops_assume_one_lane; /* there are loops, and no path SLs were recorded */
    uint32_t multicast_groups;

    IbfFindings *findings; /* the causes of all that is wrong */
} IbfCheck;

/* Works for any tables, damaged ones too. options may be NULL. O(switches x LIDs). The caller
 * frees the result. */
IbfCheck *ibf_check_new(const IbfFabric *fabric, const IbfRouting *routing,
                        const IbfCheckOptions *options, GError **error);
void ibf_check_free(IbfCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCheck, ibf_check_free)

/* The load of each link, by the port that sends on it. The caller frees it. */
uint64_t *ibf_check_load_by_port(const IbfCheck *check, const IbfFabric *fabric,
                                 const IbfGraph *graph);

/* Do the tables join every pair that cables join, and each host to the manager, with no credit
 * loop? Whether a failure is a fault or leaves the verdict undetermined is told by the findings. */
static inline bool ibf_check_passes(const IbfCheck *check)
{
    return check->unreachable == check->pairs.apart_pairs && !check->unmanaged_hosts &&
           !check->loop_count;
}
