/* Which hosts a job gets, and in which order of ranks. */
#pragma once

#include "ibsim/graph.h"

typedef enum {
    IBF_PLACE_PACKED, /* as they come */
    IBF_PLACE_RANDOM, /* servers in a random order, each with its hosts together */
    IBF_PLACE_RAIL,   /* rail after rail */
} IbfPlacement;

/* "packed", "random" or "rail". */
bool ibf_placement_find(const char *name, IbfPlacement *placement, GError **error);
const char *ibf_placement_name(IbfPlacement placement);

/* All hosts, as IbfPortId: server after server along the leaves, and in a fat tree pod after pod.
 * A server's hosts are in the order of their rails. The caller unrefs the result. */
GArray *ibf_hosts_packed(const IbfFabric *fabric, const IbfGraph *graph);

/* Reorders hosts. O(ports). */
void ibf_hosts_arrange(const IbfFabric *fabric, IbfPortId *hosts, uint32_t count,
                       IbfPlacement placement, uint32_t seed);

/* The hosts of a list such as "gpu[01-16],login", as IbfPortId. The caller unrefs the result. */
GArray *ibf_hosts_listed(const IbfFabric *fabric, const char *list, GError **error);

/* Appends the hosts that a name means: all of a server or an adapter, or one port. */
bool ibf_hosts_add_named(GArray *hosts, const IbfFabric *fabric, const char *name, GError **error);
