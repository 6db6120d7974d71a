/* The one pass over all of a plane's paths. */
#pragma once

#include "analysis/check/scope.h"
#include "routing/deadlock/dependencies.h"

/* Adds hops, losses and detours to the check, with their findings; the paths between hosts to
 * load, by link; and the dependencies of all paths that arrive. */
void ibf_survey_paths(const IbfScope *scope, IbfCheck *check, uint64_t *load,
                      IbfDependencies *dependencies);
