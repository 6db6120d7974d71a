/* What the adaptive engines share. They are an idealised model, not any vendor's algorithm: a group
 * holds every port that the engine's rule allows on its shortest paths. */
#pragma once

#include "routing/engine.h"
#include "routing/paths/candidates.h"

/* Copies a switch's candidates for `count` targets, from `first` on, into the task's groups. */
void ibf_groups_store(const IbfRouteTask *task, const IbfCandidates *candidates, uint32_t sw,
                      uint32_t first, uint32_t count);

/* Fills the task's groups with the paths of an up/down order (see routing/paths/up_down.h). */
void ibf_groups_fill_up_down(const IbfRouteTask *task, const uint16_t *order);

/* Writes every entry: one port of its group, chosen as OpenSM chooses. */
void ibf_groups_choose_entries(const IbfRouteTask *task);
