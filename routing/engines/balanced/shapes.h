/* Coarse forests for the shapes that it knows. They are recognised from the cables alone, whatever
 * the order of nodes and ports. A wrong guess costs only time: each start is sound in itself. */
#pragma once

#include "routing/engines/balanced/forest.h"

/* Fills in the dimension of each link, and returns how many there are: 0 unless the plane is a
 * product of graphs. walk has each switch once. */
unsigned ibf_grid_find_dimensions(const IbfPlane *plane, const uint16_t *walk, uint8_t *dimension);

/* The densely linked groups, as sets of switches (see ibf_sets_new()). The caller frees them. */
uint32_t *ibf_dragonfly_find_groups(const IbfPlane *plane);

/* Dimension order on one lane, for a torus, mesh, hypercube or HyperX. Each ring is crossed by
 * up/down routing, so one of its switches passes nothing on. With `both_ways`, every other LID
 * takes the dimensions in reverse, on a second lane. Is NULL for other shapes, and if damage leaves
 * a pair without such a path. walk is any up/down order. O(switches x ports^2 + trees x links). */
IbfForest *ibf_grid_forest_new(const IbfBalanceInput *input, const uint16_t *walk, bool both_ways);

/* A dragonfly on two lanes, which between them allow every path of a local, a global and a local
 * link. Is NULL unless the switches form dense groups. O(switches x ports^2 + trees x switches). */
IbfForest *ibf_dragonfly_forest_new(const IbfBalanceInput *input);
