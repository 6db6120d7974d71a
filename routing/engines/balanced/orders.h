/* Up/down orders (see routing/paths/up_down.h) for fabrics of any shape, and the lanes and first
 * trees that they give. */
#pragma once

#include "routing/engines/balanced/forest.h"

/* An up/down order bars each turn between two links that both lead to earlier switches. This one is
 * a maximum adjacency order: it always goes on with a switch that has the most such links, which
 * keeps their number even and so the barred turns few. Odd variants take the switch that
 * was last touched, which suits grids and dragonflies; even ones take the first. O(links). The
 * caller frees it. */
uint16_t *ibf_max_adjacency_order_new(const IbfBalanceInput *input, uint32_t variant);

/* The ranks of a lane that allows the order's legal paths, or those of the reversed order, which
 * need not join all switches. The caller frees them. */
uint32_t *ibf_up_down_ranks_new(const IbfPlane *plane, const uint16_t *order, bool reversed);

/* A coarse forest (see stages.h) on the order's shortest legal paths, with its lane. */
IbfForest *ibf_up_down_forest_new(const IbfBalanceInput *input, const uint16_t *order);
