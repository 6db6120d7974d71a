/* The verdict on a routing: does every path arrive, and can the fabric deadlock?
 *
 * Pairs of hosts are ordered. A path is a pair and one LID of its destination. */
#pragma once

#include <ibfab/stat.h>

IBF_BEGIN_PUBLIC

typedef struct IbfCheck IbfCheck;

/* All zero is the default. */
typedef struct {
    unsigned threads;
    IbfMinHops *min_hops;   /* NULL: computed */
    bool partial_planes;    /* a plane that lacks some of another's servers is no fault */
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

/* One link of a credit loop, with a path that holds it while it waits for the next link. */
typedef struct {
    IbfPortId port; /* by which packets leave */
    unsigned lane;
    IbfPortId source, destination; /* IBF_NONE if only multicast or a port group makes the step */
    unsigned lid;
} IbfLoopStep;

typedef struct {
    uint64_t pairs, unreachable; /* those that should connect, and those with a missing path */
    uint64_t paths, missing_paths;
    IbfHistogram hops;        /* pairs, by the switches on the path to the first LID */
    uint64_t max_link_load;   /* the most paths that cross one directed link between switches */
    uint64_t link_load_bound; /* no full routing has a lower max_link_load; 0 unless asked for */
    uint32_t credit_loops;    /* loops that depend on each other count as one */
    const IbfLoopStep *loop;  /* a shortest one */
    uint32_t loop_length;     /* 0 if there is none */
} IbfCheckFigures;

/* Works for any tables, damaged ones too. options may be NULL. O(switches x LIDs). The caller
 * frees the result, which needs neither the fabric nor the routing to last. */
IbfCheck *ibf_check_new(const IbfFabric *fabric, const IbfRouting *routing,
                        const IbfCheckOptions *options, GError **error);
void ibf_check_free(IbfCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCheck, ibf_check_free)

/* The check keeps both. The findings name the causes of all that is wrong, and
 * ibf_findings_verdict() gives the verdict from them. O(1). */
const IbfCheckFigures *ibf_check_figures(const IbfCheck *check);
const IbfFindings *ibf_check_findings(const IbfCheck *check);

/* An IbfLinkLoad for each directed link between switches, the busiest first. Adaptive routing's
 * paths are spread evenly over its port groups. O(links log links). The caller unrefs it. */
GArray *ibf_check_link_loads(const IbfCheck *check, const IbfFabric *fabric, GError **error);

IBF_END_PUBLIC
