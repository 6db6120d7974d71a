/* A bandwidth test from one host to another. A directed link is known by its egress, the id of the
 * port that sends on it. */
#pragma once

#include "analysis/flows/network.h"

typedef struct {
    IbfPortId from, to; /* two different hosts */
    uint32_t round;     /* from 1; tests of one round run at once. 0: it ran alone */
    uint8_t offset;     /* of the LID that it sends to, among those of `to` */
    bool both_ways;     /* a ping: the way back counts as well */
    double measured;    /* in Gb/s; 0 if the test failed, and in a plan */
} IbfTest;

/* What tests run on. */
typedef struct {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    IbfNetwork network; /* for the directed links' capacities */
    GArray *hops;       /* scratch */
} IbfTestNet;

/* Fails for adaptive routing, under which a test has no one path. It needs clearing even then. */
bool ibf_test_net_init(IbfTestNet *net, const IbfFabric *fabric, const IbfRouting *routing,
                       GError **error);
void ibf_test_net_clear(IbfTestNet *net);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTestNet, ibf_test_net_clear)

/* Are capacities in Gb/s? If no link's rate is known, each is 1. */
static inline bool ibf_test_net_has_rates(const IbfTestNet *net)
{
    return net->network.assumed_gbps > 0;
}

/* Appends the test's directed links to an array of IbfPortId, and returns the least of their
 * capacities. Returns 0, and appends nothing, if the tables do not join the hosts. */
double ibf_test_path(const IbfTestNet *net, const IbfTest *test, GArray *egresses);

/* As it stands in the column "route". */
typedef struct {
    char text[8];
} IbfDigest;

/* A short digest of the way there, by which results show whether they are for these tables. */
IbfDigest ibf_test_digest(const IbfTestNet *net, const IbfTest *test);

/* "predicted-paths" and "unknown-rates". */
void ibf_test_net_add_findings(IbfFindings *findings, const IbfTestNet *net, bool tables_given);

/* One of so many equal runs of the tests, counted from 0. The caller unrefs it. */
GArray *ibf_tests_shard(const GArray *tests, uint32_t shard, uint32_t shards);

/* For sorting an array of IbfTest. */
int ibf_tests_compare_rounds(const void *a, const void *b);
