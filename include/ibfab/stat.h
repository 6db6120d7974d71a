/* The figures of a .stat file. Hops count switches crossed, and pairs are ordered. */
#pragma once

#include <ibfab/read.h>
#include <ibfab/routing.h>

IBF_BEGIN_PUBLIC

/* count[bin] for each bin below size. */
typedef struct {
    uint64_t *count;
    uint32_t size;
} IbfHistogram;

/* So many further paths share `common` switches, or systems, with a first path of `hops`. */
typedef struct {
    uint32_t common;
    uint32_t hops;
    uint64_t paths;
} IbfCommonCell;

typedef struct {
    IbfCommonCell *cells; /* by common, then by hops */
    size_t count;
} IbfCommonTable;

/* One link of a path: the port that it leaves by and the port that it arrives on. */
typedef struct {
    IbfPortId from, to;
} IbfStep;

typedef struct {
    uint32_t lids;       /* in use */
    unsigned lmc;        /* the highest among hosts */
    uint32_t lid_levels; /* of the breadth-first walk from the subnet manager */
    uint32_t hop_levels; /* switches on the longest shortest path between two switches */
    uint32_t hosts;
    uint64_t pairs;         /* that should connect */
    uint64_t paths;         /* one for each of those pairs and each LID of its destination */
    uint64_t unreachable;   /* pairs with a missing path */
    uint64_t missing_paths; /* left out of the histograms */

    IbfHistogram min_hops; /* pairs by hops */
    struct {
        uint32_t hops;
        uint16_t from_lid, to_lid;
        IbfStep *steps; /* from the source's switch; none if no pair connects */
        uint32_t step_count;
    } worst;

    char *engine;
    IbfHistogram subscriptions; /* linked switch ports, by the host LIDs routed through them */
    bool has_selections;        /* does the engine steer a host's LIDs apart, and count how? */
    uint64_t selections[3];     /* entries sent to a new system, to a new node, or by load alone */
    IbfHistogram route_hops;    /* paths by hops */
    IbfCommonTable common_nodes;
    IbfCommonTable common_systems;

    bool as_in_2004;
    IbfFindings *findings;
} IbfStat;

/* All zero is the default, except for sm. */
typedef struct {
    IbfPortId sm; /* where the subnet manager sits; IBF_NONE: the first host */
    unsigned threads;
    IbfMinHops *min_hops; /* NULL: computed */
    bool partial_planes;  /* a plane may serve only some of another's servers */
    IbfMonitor *monitor;  /* may be NULL */
} IbfStatOptions;

/* Works for any tables, damaged ones too. options may be NULL. O(switches x LIDs); above LMC 0,
 * times the length of a path where a pair's paths part. The caller frees the result. */
IbfStat *ibf_stat_new(const IbfFabric *fabric, const IbfRouting *routing,
                      const IbfStatOptions *options, GError **error);
void ibf_stat_free(IbfStat *stat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfStat, ibf_stat_free)

/* The count in a bin, 0 past the end. */
uint64_t ibf_histogram_get(const IbfHistogram *histogram, uint32_t bin);

/* Recomputes a .cables file as the ancestor of ibdm that wrote ibutils' golden file in 2004 did,
 * faults included. It walks every pair, so it takes fabrics of at most 4,096 nodes. sm is a node's
 * name, or NULL for the first adapter. *fabric receives the systems, with no links, for the two
 * calls below. The caller frees both. */
IbfStat *ibf_stat_new_2004(const char *path, const IbfReadOptions *options, const char *sm,
                           unsigned lmc, const IbfEngine *engine, IbfFabric **fabric,
                           GError **error);

/* The figures as data, or as the text of a .stat file. The caller frees either. */
json_t *ibf_stat_to_json(const IbfStat *stat, const IbfFabric *fabric);
char *ibf_stat_to_text(const IbfStat *stat, const IbfFabric *fabric);

IBF_END_PUBLIC
