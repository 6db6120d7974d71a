/* The fewest faults that explain the slow ones among measured tests.
 *
 * A test runs at the rate of its slowest directed link. So a directed link can be to blame for a
 * slow test only if it carried no clearly faster one. Choosing the fewest suspects that explain all
 * slow tests is then a minimum set cover, as in Boolean network tomography. */
#pragma once

#include "analysis/testplan/test.h"

typedef enum {
    IBF_SUSPECT_LINK,   /* between switches */
    IBF_SUSPECT_HOST,   /* its adapter, or its cable */
    IBF_SUSPECT_SERVER, /* all of its hosts that were tested */
    IBF_SUSPECT_SWITCH, /* all of its links that were tested */
} IbfSuspectKind;

typedef struct {
    IbfSuspectKind kind;
    IbfPortId port;   /* a link's end that sends slowly; a host; a port of the server or switch */
    IbfPortId egress; /* one that is to blame */
    bool one_way;     /* the other direction of the link carried a faster test */
} IbfSuspect;

/* One fault. */
typedef struct {
    GArray *suspects; /* of IbfSuspect: the results fit each equally well */
    GArray *tests;    /* of uint32_t: the slow tests that the first explains */
    double share;     /* their mean, as a share of what they should get */
    uint32_t parts;   /* into which the further tests divide the suspects */
} IbfFault;

typedef struct {
    const IbfTestNet *net;
    const GArray *tests;
    double *expected;   /* by test: the capacity of its path; 0 if it could not be judged */
    uint32_t unrouted;  /* tests with no path in the tables */
    uint32_t contended; /* tests that shared a directed link with another of their round */
    uint32_t too_fast;  /* tests far above what their links can carry, where most are not */
    double usual;       /* a healthy test's measured rate, as a share of the expected one */
    double noise;       /* the standard deviation of that, relative to it */
    double threshold;   /* a test is slow if it loses more than this part of the usual share */
    bool threshold_given;
    bool no_reference;   /* no rate is known, and one cable carries all tests */
    GArray *slow;        /* of uint32_t: tests */
    GArray *faults;      /* of IbfFault, those with the most tests first */
    bool proven;         /* no fewer faults can explain the tests */
    GArray *unexplained; /* of uint32_t: slow tests whose directed links all carried faster ones */
    GArray *further;     /* of IbfTest, in rounds: they tell suspects apart, or repeat those */
    uint32_t links;      /* that the tests crossed */
} IbfDiagnosis;

/* tests is an array of IbfTest. A threshold of 0 is set from the noise. O(ports + tests x path
 * length), and a bounded search. The arguments must outlive the result, which the caller frees. */
IbfDiagnosis *ibf_diagnosis_new(const IbfTestNet *net, const GArray *tests, double threshold);
void ibf_diagnosis_free(IbfDiagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfDiagnosis, ibf_diagnosis_free)

/* Adds a finding for each fault, and those that say how far the results can be trusted. */
void ibf_diagnosis_add_findings(IbfFindings *findings, const IbfDiagnosis *diagnosis);

/* Their evidence: a fault, and the tests whose indexes are in an array. The caller unrefs each. */
json_t *ibf_fault_evidence(const IbfDiagnosis *diagnosis, const IbfFault *fault);
json_t *ibf_pairs_evidence(const IbfDiagnosis *diagnosis, const GArray *indexes);

const char *ibf_suspect_kind_name(IbfSuspectKind kind);

/* A server's or a switch's name, or the two ends of a cable. The caller frees it. */
char *ibf_suspect_name(const IbfFabric *fabric, const IbfSuspect *suspect);

/* Below this usual share, the fabric as a whole is slow. */
#define IBF_LEAST_USUAL_SHARE 0.75

/* Above this one, the unit or the rates of the links are wrong. */
#define IBF_MOST_USUAL_SHARE 1.1
