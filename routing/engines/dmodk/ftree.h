/* Fat-tree routing: D-mod-K, on paths that are legal in one up/down order (see
 * routing/paths/up_down.h). */
#pragma once

#include "ibsim/shape/tiers.h"
#include "routing/engine.h"

/* The plane's hosts, as indexes among its destinations, in the order in which ftree routes a full
 * fat tree without contention for every shift. roots are those given to the engine, or NULL. Is
 * NULL if the plane is no fat tree. O(links). The caller frees it. */
uint32_t *ibf_ftree_host_order_new(const IbfPlane *plane, const IbfNodeId *roots,
                                   uint32_t root_count);

/* An up/down order that starts at a leaf and admits the paths that go up and then down the tiers:
 * all of them in a whole fat tree, and nearly all in a damaged one. The caller frees it. */
uint16_t *ibf_ftree_switch_order_new(const IbfPlane *plane, const IbfTiers *tiers);

/* Writes every entry. Any tiers and any up/down order give complete, loop-free tables. */
void ibf_ftree_fill(const IbfRouteTask *task, const IbfTiers *tiers, const uint16_t *order);
