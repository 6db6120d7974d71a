/* The paths that never arrive, grouped by the switch at fault and by what it does wrong. */
#pragma once

#include "analysis/check/scope.h"
#include "analysis/path/path.h"
#include "ibsim/base/arena.h"

typedef struct IbfLosses IbfLosses;

/* One for each thread. It lasts as long as the arena, and grows in it. */
IbfLosses *ibf_losses_new(IbfArena *arena, const IbfScope *scope);

/* Adds the sources that a broken tree loses. A thread takes columns in rising order. */
void ibf_losses_add_tree(IbfLosses *losses, const IbfTree *tree, uint32_t destination,
                         uint32_t column);

/* Adds one path that meets lane 15, at its last hop. */
void ibf_losses_add_drop(IbfLosses *losses, IbfExample path, IbfPathEnd end, IbfHop last);

void ibf_losses_merge(IbfLosses *losses, const IbfLosses *other);

/* Adds the counts to the check, and a finding for each cause, the worst first. */
void ibf_losses_report(const IbfLosses *losses, IbfCheck *check);
