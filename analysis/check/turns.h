/* The up/down rule: a path that has moved away from the roots never moves towards them again. */
#pragma once

#include "analysis/check/scope.h"
#include "routing/deadlock/dependencies.h"

/* Counts the paths between hosts that break it. A step within a tier is neither up nor down. */
void ibf_check_turns(const IbfScope *scope, const IbfDependencies *dependencies, IbfCheck *check);
