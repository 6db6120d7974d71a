/* The search for the parts that do most harm when they fail together. */
#pragma once

#include "analysis/fail/fail.h"

enum {
    IBF_MAX_EXHAUSTIVE = 20000, /* sets that are all tried */
};

/* Finds the impact of each of `count` sets, which lie one after another as indexes of parts. */
typedef bool (*IbfTrySets)(void *data, const uint32_t *sets, uint32_t size, uint32_t count,
                           IbfImpact *impacts, GError **error);

/* Are there few enough sets of so many parts that the search tries them all? */
bool ibf_worst_is_exhaustive(uint32_t parts, uint32_t size);

/* Offers sets of up to `size` parts, the same in each run, and no set twice. Where it cannot try
 * all, it grows the most harmful sets by a part at a time. If some `size` links can part hosts,
 * such a set is among those offered. */
bool ibf_worst_search(const IbfFabric *fabric, const GArray *parts, uint32_t size,
                      IbfTrySets try_sets, void *data, GError **error);
