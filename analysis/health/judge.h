/* What the parts of the health analysis share. */
#pragma once

#include "ibsim/base/text/json.h"
#include "ibsim/health/observed.h"

enum {
    IBF_MIN_PEERS = 3, /* fewer hosts than this show no norm */
};

typedef struct {
    const IbfObserved *observed;
    const IbfFabric *fabric; /* or NULL */
    IbfFindings *findings;
    uint32_t *groups;      /* by report: a number for the hosts that it is compared with */
    const char **verdicts; /* by port */
    IbfRate *expected;     /* by port */
} IbfJudge;

/* Fills `groups`, and reports the hosts that have errors or differ from their peers. */
void ibf_judge_hosts(const IbfJudge *judge);

/* Fills `verdicts` and `expected`, and reports the ports that are not well. */
void ibf_judge_ports(const IbfJudge *judge);

/* These return their rows. */
json_t *ibf_judge_tests(const IbfJudge *judge);
json_t *ibf_judge_counters(const IbfJudge *judge);

/* The fabric's port for an observed one, if that has a cable; else NULL. */
static inline const IbfPort *ibf_planned_port(const IbfJudge *judge, const IbfObservedPort *port)
{
    const IbfPort *planned = port->match == IBF_NONE ? NULL : &judge->fabric->ports[port->match];
    return planned && planned->peer != IBF_NONE ? planned : NULL;
}
