/* Checking over every port of adaptive routing's groups. */
#pragma once

#include "analysis/check/scope.h"
#include "routing/deadlock/dependencies.h"

/* Comes after the survey of the plane's static entries, which found so many pairs unreachable.
 * Adds the dependencies and the losses of all other choices, and replaces load, by link, with that
 * of paths spread evenly, rounded up. */
void ibf_check_groups(const IbfScope *scope, uint64_t unreachable, IbfCheck *check, uint64_t *load,
                      IbfDependencies *dependencies);

/* Paths that are spread can beat ibf_link_load_bound(), which counts whole ones, but not this.
 * The plane must have a link. O(leaves^2). */
IbfLoadBound ibf_spread_load_bound(const IbfPlane *plane, const IbfDistances *distances);
