/* The parts of a fabric that faults strike, and faults placed on them. */
#pragma once

#include "ibsim/formats/faults.h"
#include "ibsim/routing.h"

typedef struct {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    GArray *hosts;       /* of IbfPortId, server after server in packed order */
    uint32_t *first;     /* by server, and one more: where its hosts start */
    uint32_t *server_of; /* by place among the hosts */
    uint32_t servers;
    GArray *parts[IBF_TAKES_NOTHING]; /* of IbfPart, by kind; a server has no damage */
} IbfFaultTargets;

/* O(ports). */
void ibf_fault_targets_init(IbfFaultTargets *targets, const IbfFabric *fabric,
                            const IbfRouting *routing);
void ibf_fault_targets_clear(IbfFaultTargets *targets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfFaultTargets, ibf_fault_targets_clear)

/* Is it a switch, or a link between switches? */
static inline bool ibf_is_network_part(IbfTakes kind)
{
    return kind > IBF_TAKES_HOST_LINK && kind < IBF_TAKES_NOTHING;
}

static inline IbfTakes ibf_fault_kind(const IbfFaultLog *log, const IbfFault *fault)
{
    return g_array_index(log->classes, IbfFaultClass, fault->class).takes;
}

/* The parts of a kind. A host's link is counted by its server. */
uint32_t ibf_fault_targets_count(const IbfFaultTargets *targets, IbfTakes kind);

/* How many of a trace's names are those of servers. */
uint32_t ibf_trace_servers(const IbfFaultLog *log);

/* These two return an array of IbfFault, which the caller unrefs. Classes whose kind of part the
 * fabric lacks are left out. */

/* Puts the `covered` servers of a trace on those of their names, if the fabric has all that failed,
 * and else on random ones; if there are too few, some are left out. Likewise for other parts. */
GArray *ibf_faults_map(const IbfFaultLog *log, uint32_t covered, const IbfFaultTargets *targets,
                       uint64_t seed);

/* Each class is a Poisson process. It comes at its count over `exposure` server-days for each
 * server, and strikes a random part of its kind. Repairs take exponential times. Day 0 is like any
 * other, so some faults are open by then. */
GArray *ibf_faults_draw(const IbfFaultLog *log, double exposure, const IbfFaultTargets *targets,
                        double days, uint64_t seed);
