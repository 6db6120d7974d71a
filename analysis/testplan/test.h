/* A bandwidth test from one host to another. A channel is one direction of a link, and its id is
 * that of the port that sends on it. */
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
    IbfNetwork network; /* for the channels' capacities */
    GArray *hops;       /* scratch */
} IbfTestBed;

/* Fails for adaptive routing, under which a test has no one path. It needs clearing even then. */
bool ibf_test_bed_init(IbfTestBed *bed, const IbfFabric *fabric, const IbfRouting *routing,
                       GError **error);
void ibf_test_bed_clear(IbfTestBed *bed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTestBed, ibf_test_bed_clear)

/* Are capacities in Gb/s? If no link's rate is known, each is 1. */
static inline bool ibf_test_bed_has_rates(const IbfTestBed *bed)
{
    return bed->network.assumed_gbps > 0;
}

/* Appends the test's channels to an array of IbfPortId, and returns the least of their capacities.
 * Returns 0, and appends nothing, if the tables do not join the hosts. */
double ibf_test_path(const IbfTestBed *bed, const IbfTest *test, GArray *channels);

/* A short digest of the way there, by which results show whether they are for these tables. */
uint32_t ibf_test_digest(const IbfTestBed *bed, const IbfTest *test);
