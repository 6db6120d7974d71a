/* Rough forests for the shapes that it knows. They are recognised from the cables alone, whatever
 * the order of nodes and ports. A wrong guess costs only time: each start is sound in itself. */
#pragma once

#include "routing/balanced/forest.h"

/* Dimension order on one lane, for a torus, mesh, hypercube or HyperX. Each ring is crossed as a
 * ladder, so one of its switches passes nothing on. With `both_ways`, every other LID takes the
 * dimensions in reverse, on a second lane. Is NULL for other shapes, and if damage leaves a pair
 * without such a path. walk is any ladder. O(switches x ports^2 + trees x links). */
IbfForest *ibf_grid_forest_new(const IbfSite *site, const uint16_t *walk, bool both_ways);

/* A dragonfly on two lanes, which between them allow every path of a local, a global and a local
 * link. Is NULL unless the switches form dense groups. O(switches x ports^2 + trees x switches). */
IbfForest *ibf_dragonfly_forest_new(const IbfSite *site);
