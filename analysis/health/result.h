/* What field reports mean, as the parts of the health analysis fill it in. */
#pragma once

#include "analysis/info/counts.h"
#include "ibsim/base/text/json.h"
#include "ibsim/health/records.h"

enum {
    IBF_MIN_PEERS = 3, /* fewer hosts than this show no norm */
};

typedef enum {
    IBF_PORT_OK,
    IBF_PORT_UNUSED,
    IBF_PORT_ETHERNET,
    IBF_PORT_UNKNOWN,
    IBF_PORT_DOWN,
    IBF_PORT_INACTIVE,
    IBF_PORT_NARROW,
    IBF_PORT_SLOW,
} IbfPortVerdict;

typedef struct {
    const IbfObservedPort *port;
    IbfPortVerdict verdict;
    IbfRate expected;
    double gbps; /* NAN if unknown */
} IbfJudgedPort;

typedef enum {
    IBF_TEST_PASSED,
    IBF_TEST_ODD, /* passed, but far from what like hosts have */
    IBF_TEST_FAILED,
    IBF_TEST_SKIPPED,
    IBF_TEST_UNKNOWN,
} IbfTestVerdict;

typedef struct {
    const IbfObservedTest *test;
    const char *host, *unit;
    uint32_t group;
    double median; /* of like hosts; negative if they are too few */
    IbfTestVerdict verdict;
} IbfJudgedTest;

typedef struct {
    const IbfObserved *observed;
    const IbfFabric *fabric; /* or NULL */
    IbfFindings *findings;
    uint32_t *groups;     /* by report: a number for the hosts that it is compared with */
    IbfJudgedPort *ports; /* by observed port */
    IbfJudgedTest *tests; /* by observed test */
    GArray *counters;     /* of IbfObservedCounter, link by link, with the worst link first */
    GPtrArray *listed;    /* judged ports: all those of hosts' reports, and a scan's bad ones */
    GPtrArray *unmatched; /* the names of ports that the fabric should have, but lacks */
    uint32_t matched;     /* ports that it has */
    IbfCounts port_verdicts, rates, test_verdicts;
} IbfHealth;
