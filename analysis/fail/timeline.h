/* Faults over time. A server is up while it has no open fault and all its hosts are joined to the
 * fabric. One that is not up for want of a link still carries traffic on its other hosts. Faults of
 * switches and of the links between them change the tables; those of hosts do not. */
#pragma once

#include "analysis/fail/fail.h"
#include "analysis/fail/targets.h"

/* A stretch of time in which nothing changes. */
typedef struct {
    double start, end;
    uint32_t servers_up, hosts_up;
    double
        throughput; /* of the pattern among the hosts that are up, as a share of all hosts' rate */
} IbfInterval;

typedef struct {
    GArray *intervals;
    GArray *flips; /* when servers go down and come up, in order */
    double days;
    uint32_t faults, servers_hit, max_down;
    double server_days_lost;
    uint32_t *class_faults; /* by class */
    double *class_days;     /* likewise; faults that overlap on a server share that time equally */
    double healthy_throughput;
    double loop_days; /* in which the tables have a credit loop after rerouting */
    /* There were too many intervals, so the pattern ran in some, and the next ones keep its rate a
     * host. */
    bool sampled;
} IbfTimeline;

/* traffic may be NULL, for no throughput. The study reroutes for it, and may be NULL unless a
 * switch or a link between switches fails. Start with all zero; it needs clearing in any case.
 * O(faults x log), O(ports) for each such fault, and runs of the pattern over about two million
 * hosts in all. */
bool ibf_timeline_init(IbfTimeline *timeline, const IbfFaultTargets *targets,
                       const IbfFaultLog *log, const GArray *faults, double days,
                       const IbfTrafficOptions *traffic, const IbfFailStudy *study, GError **error);
void ibf_timeline_clear(IbfTimeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTimeline, ibf_timeline_clear)

/* The share of the time in which at least `job` of the first `pool` servers are up. O(faults). */
double ibf_timeline_availability(const IbfTimeline *timeline, uint32_t job, uint32_t pool);

/* The fewest servers beyond the job's own that give it this availability, or IBF_NONE if all of the
 * fabric's do not. */
uint32_t ibf_timeline_spares(const IbfTimeline *timeline, uint32_t job, uint32_t servers,
                             double availability);
