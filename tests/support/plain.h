/* Slow versions that the fast code is tested against. They walk every pair of hosts along the
 * fabric's own ports, and share no logic with the library. */
#pragma once

#include "tests/support/fabrics.h"

/* Follows the tables from a host to one of another host's LIDs. Returns the ports by which the
 * packet leaves each switch, as IbfPortId, or NULL if it never arrives. The caller unrefs it. */
GArray *plain_walk(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from, IbfPortId to,
                   unsigned offset);

/* By node: the switches on a shortest path from this host, ends included; 0 for a node that is no
 * switch or is out of reach. The caller frees it. */
uint32_t *plain_distances(const IbfFabric *fabric, IbfPortId host);

/* Over the ordered pairs of hosts that cables join, and each LID of the destination. */
typedef struct {
    uint64_t pairs, paths;
    uint64_t unreachable; /* pairs with a missing path */
    uint64_t non_shortest;
    uint64_t *hops; /* paths by switches crossed; it has room for one more than the nodes */
    uint64_t *load; /* by port: the paths that leave by it for another switch */
    uint64_t max_load;
    unsigned lanes;          /* one more than the highest in use between switches */
    uint32_t shortest_cycle; /* the links of the shortest credit loop; 0 if there is none */
} PlainVerdict;

/* Adaptive port groups are ignored. */
PlainVerdict plain_verdict(const IbfFabric *fabric, const IbfRouting *routing);
void plain_verdict_clear(PlainVerdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlainVerdict, plain_verdict_clear)

/* Runs a built-in engine, and stops the test if it fails. options may be NULL. */
IbfRouting *test_route(const IbfFabric *fabric, const char *engine, const IbfRouteOptions *options);

/* Overwrites so many entries for hosts' LIDs with other ports, right or wrong, and with none. */
void test_damage(IbfRouting *routing, const IbfFabric *fabric, uint32_t seed, unsigned entries);
