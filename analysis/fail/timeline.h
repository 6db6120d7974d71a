/* Faults over time. A server is up while it has no open fault. A server with a link fault is not
 * up, but its other hosts still carry traffic. No host's fault changes the tables for the others.
 */
#pragma once

#include "analysis/traffic/traffic.h"
#include "ibsim/formats/faults.h"

/* The servers of a fabric, in packed order. */
typedef struct {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    GArray *hosts;   /* of IbfPortId, server after server */
    uint32_t *first; /* by server, and one more: where its hosts start */
    uint32_t count;
} IbfServers;

void ibf_servers_init(IbfServers *servers, const IbfFabric *fabric, const IbfRouting *routing);
void ibf_servers_clear(IbfServers *servers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfServers, ibf_servers_clear)

/* These two return an array of IbfFault for so many servers, which the caller unrefs. */

/* Puts the `covered` servers of a trace on random ones. If there are too few, some are left out. */
GArray *ibf_faults_map(const IbfFaultLog *log, uint32_t covered, uint32_t servers, uint64_t seed);

/* Each class strikes each server as a Poisson process, at its count over `exposure` server-days,
 * and repairs take exponential times. Day 0 is like any other, so some faults are open by then. */
GArray *ibf_faults_draw(const IbfFaultLog *log, double exposure, uint32_t servers, double days,
                        uint64_t seed);

/* A stretch of time in which nothing changes. */
typedef struct {
    double start, end;
    uint32_t servers_up, hosts_up;
    double
        throughput; /* of the pattern among the hosts that are up, as a share of all hosts' rate */
} IbfSpell;

typedef struct {
    GArray *spells;
    GArray *edges; /* the starts and ends of faults in order */
    double days;
    uint32_t faults, servers_hit, max_down;
    double server_days_lost;
    uint32_t *class_faults; /* by class */
    double *class_days;     /* likewise; faults that overlap on a server share that time equally */
    double healthy_throughput;
    /* There were too many spells, so the pattern ran in some, and the next ones keep its rate a
     * host. */
    bool sampled;
} IbfTimeline;

/* traffic may be NULL, for no throughput. Start with all zero; it needs clearing in any case.
 * O(faults x log), and runs of the pattern over about two million hosts in all. */
bool ibf_timeline_init(IbfTimeline *timeline, const IbfServers *servers, const IbfFaultLog *log,
                       const GArray *faults, double days, const IbfTrafficOptions *traffic,
                       GError **error);
void ibf_timeline_clear(IbfTimeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTimeline, ibf_timeline_clear)

/* The share of the time in which at least `job` of the first `pool` servers are up. O(faults). */
double ibf_timeline_availability(const IbfTimeline *timeline, uint32_t job, uint32_t pool);

/* The fewest servers beyond the job's own that give it this availability, or IBF_NONE if all of the
 * fabric's do not. */
uint32_t ibf_timeline_spares(const IbfTimeline *timeline, uint32_t job, uint32_t servers,
                             double availability);
