/* Ladders for fabrics of any shape, and the lanes and first trees that they give. */
#pragma once

#include "routing/engines/balanced/forest.h"

/* A ladder bars each turn between two links that both lead to earlier switches. This one always
 * goes on with a switch that has the most such links, which keeps their number even and so the
 * barred turns few. Odd variants creep, taking the switch that was last touched, which suits grids
 * and dragonflies; even ones spread. O(links). The caller frees it. */
uint16_t *ibf_close_ladder_new(const IbfSite *site, uint32_t variant);

/* The ranks of a lane that allows the ladder's paths, or those of the ladder upside down, which
 * need not join all switches. The caller frees them. */
uint32_t *ibf_ladder_ranks_new(const IbfPlane *plane, const uint16_t *ladder, bool upside_down);

/* A rough forest (see stages.h) on the ladder's shortest paths, with its lane. */
IbfForest *ibf_ladder_forest_new(const IbfSite *site, const uint16_t *ladder);
