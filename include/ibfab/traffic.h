/* What bandwidth do flows get?
 *
 * A job runs a pattern on some hosts, its ranks. A pattern is a row of stages, and the flows of a
 * stage run at once. What one rank sends in one stage is a transfer. Its throughput is the data
 * sent over the time that its slowest flow takes, as a share of the host's line rate. If only
 * some of its flows have a path, it is their throughput times their share of its flows.
 *
 * The simplest call, for all hosts:
 *     const IbfTrafficOptions options = {.pattern = &ibf_pattern_bisection};
 *     g_autoptr(IbfTraffic) traffic = ibf_traffic_new(fabric, routing, &options, error);
 */
#pragma once

#include <ibfab/routing.h>

IBF_BEGIN_PUBLIC

typedef struct IbfPattern IbfPattern;
typedef struct IbfTraffic IbfTraffic;

extern const IbfPattern ibf_pattern_bisection;
extern const IbfPattern ibf_pattern_shift;
extern const IbfPattern ibf_pattern_alltoall;
extern const IbfPattern ibf_pattern_incast;
extern const IbfPattern ibf_pattern_stencil;
extern const IbfPattern ibf_pattern_gex;
extern const IbfPattern ibf_pattern_ring;
extern const IbfPattern ibf_pattern_tree;
extern const IbfPattern ibf_pattern_halving_doubling;
extern const IbfPattern ibf_pattern_sharp;

/* The patterns, in order; NULL past the last. They and their names are static. */
const IbfPattern *ibf_pattern_at(unsigned index);
const IbfPattern *ibf_pattern_find(const char *name, GError **error);
const char *ibf_pattern_name(const IbfPattern *pattern);
const char *ibf_pattern_summary(const IbfPattern *pattern);

typedef enum {
    IBF_MODEL_FAIR,  /* max-min fair rates */
    IBF_MODEL_COUNT, /* each link is cut into equal parts, and a flow gets its smallest part */
} IbfTrafficModel;

/* A flow that the caller lists. Each is a transfer of its own. */
typedef struct {
    IbfPortId from, to; /* two different hosts */
    uint32_t stage;     /* from 0; a list is in rising order of stage, and leaves none out */
    double bytes;       /* 0: the options' */
} IbfFlow;

enum {
    IBF_MAX_GRID_DIMENSIONS = 6,
};

/* Either a pattern and its hosts, or flows. */
typedef struct {
    const IbfPattern *pattern;
    const IbfPortId *hosts; /* in the order of their ranks, each once */
    uint32_t host_count;
    const IbfFlow *flows;
    uint32_t flow_count;
} IbfJob;

/* All zero is the default, but for the pattern or the jobs. */
typedef struct {
    const IbfPattern *pattern; /* one job on all hosts, packed; or else: */
    const IbfJob *jobs;        /* these run at once */
    uint32_t job_count;

    /* The fabric before it was damaged, of which this one is an edited copy; or NULL. Hosts,
     * planes and line rates are then taken from it, so that what is cut off counts as lost. */
    const IbfFabric *intact;

    IbfTrafficModel model;
    /* Of a random pattern; 0 is 100. If it is not 0, a pattern with more stages than this is
     * judged by so many, drawn at random. The same seed and hosts give the same flows. */
    uint32_t samples;
    uint32_t seed;
    double bytes;                           /* of a message; 0 is 1 MiB */
    uint32_t fan_in;                        /* of incast; 0: all other ranks */
    uint32_t grid[IBF_MAX_GRID_DIMENSIONS]; /* of stencil, ending with 0; none: nearly a cube */
    uint32_t bottlenecks;                   /* how many to list */
    unsigned threads;
    IbfMonitor *monitor;
} IbfTrafficOptions;

typedef struct {
    uint32_t ranks;
    uint32_t idle;      /* of those, the ones that have no other on their plane */
    uint32_t stages;    /* that were run */
    bool sampled;       /* they are a random sample */
    uint64_t flows;     /* in all those stages */
    uint64_t unrouted;  /* of those, the ones with no path */
    uint64_t transfers; /* 0 if there is nobody to send to; all figures are then 0 */
    double throughput;  /* the mean over the transfers */
    double min_throughput;
    /* Until the last flow ends; infinite if one has no path. 0 if no link's rate is known. */
    double seconds;
    double bus_gbps; /* the bus bandwidth of a rank, as the NCCL tests define it */
    double slowdown; /* seconds, over those that it takes alone; 0 if it never ends */
} IbfJobResult;

typedef struct {
    IbfPortId port; /* that sends on the link */
    uint32_t links; /* 1, or under adaptive routing all that have the same load as this */
    double gbps;    /* 0 if no link's rate is known */
    double flows;   /* the most at once; a flow that is spread counts in part */
    double loss;    /* the part of the mean throughput that is lost here */
} IbfBottleneck;

typedef struct {
    double gbps; /* at the start of its stage; 0 if it has no path, or if no rate is known */
    double throughput;
    IbfPortId limit; /* sends on the link that holds it back; IBF_NONE if it has no path */
} IbfFlowResult;

/* Over all jobs. */
typedef struct {
    double confidence;       /* half the mean's 95% interval; 0 with fewer than two samples */
    double p1, p10, median;  /* of the transfers' throughput, to 0.2% of the value */
    double p90;              /* likewise */
    double max_link_flows;   /* the most at once on one directed link, host links included */
    double max_switch_flows; /* the same between switches */
} IbfTrafficFigures;

/* O(ports + flows x path length x log). Planes that share servers each run a job's pattern among
 * their own hosts; between other planes, flows have no path. The result refers to none of the
 * arguments, and the caller frees it. */
IbfTraffic *ibf_traffic_new(const IbfFabric *fabric, const IbfRouting *routing,
                            const IbfTrafficOptions *options, GError **error);
void ibf_traffic_free(IbfTraffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTraffic, ibf_traffic_free)

/* The next five take O(1), and what they return belongs to the traffic. */

/* All jobs together. The time, the bandwidth and the slowdown are those of the worst job. */
const IbfJobResult *ibf_traffic_total(const IbfTraffic *traffic);
const IbfTrafficFigures *ibf_traffic_figures(const IbfTraffic *traffic);

/* Each is NULL past the last. Bottlenecks come by falling loss, and listed flows job after job. */
const IbfJobResult *ibf_traffic_job(const IbfTraffic *traffic, uint32_t index);
const IbfBottleneck *ibf_traffic_bottleneck(const IbfTraffic *traffic, uint32_t index);
const IbfFlowResult *ibf_traffic_flow(const IbfTraffic *traffic, uint32_t index);

/* Adds "no-path", with the severity given, "idle-ranks" and "unknown-rate" where they apply. The
 * fabric is the one that the traffic ran on. O(1). */
void ibf_traffic_add_findings(IbfFindings *findings, const IbfTraffic *traffic,
                              const IbfFabric *fabric, IbfSeverity of_lost_flows);

IBF_END_PUBLIC
