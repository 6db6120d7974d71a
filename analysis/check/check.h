/* A check, for code inside the library. */
#pragma once

#include <ibfab/check.h>

#include "analysis/path/histogram.h"
#include "analysis/path/pairs.h"
#include "routing/bound/bound.h"

struct IbfCheck {
    IbfGraph *graph;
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
    uint64_t max_link_load;
    double mean_link_load;
    IbfLoadBound link_load_bound; /* its proof is NULL unless it was asked for */
    IbfPortId busiest;            /* where that link starts, or IBF_NONE */

    uint32_t loop_count;        /* independent credit loops */
    GArray *loop;               /* of IbfLoopStep: a shortest one, or NULL */
    bool loops_assume_one_lane; /* there are loops, and no path SLs were recorded */
    uint32_t multicast_groups;

    IbfFindings *findings;   /* the causes of all that is wrong */
    IbfCheckFigures figures; /* what the public API shows of the above */
};

/* The evidence of a credit loop, from an array of IbfLoopStep; null for NULL. */
json_t *ibf_loop_json(const GArray *loop, const IbfFabric *fabric);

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
