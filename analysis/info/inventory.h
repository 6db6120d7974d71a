/* What a fabric is made of, and how it is built. */
#pragma once

#include "routing/paths/distances.h"

/* Sets the counts of `info` as members of an object, with "types" and "rates". O(ports). */
void ibf_inventory_describe(json_t *object, const IbfFabric *fabric, const IbfMinHops *hops);

/* True at one end of each link that does not lie inside a system. */
bool ibf_starts_cable(const IbfFabric *fabric, IbfPortId port);

typedef enum {
    IBF_LIST_SWITCHES,
    IBF_LIST_HOSTS,
    IBF_LIST_LINKS,
} IbfListing;

/* A row for each. The caller frees them. */
json_t *ibf_inventory_list(const IbfFabric *fabric, IbfListing listing);
