/* A case's limits on the figures of `check`. */
#pragma once

#include "analysis/check/check.h"
#include "analysis/regress/golden.h"

/* Fails the case for each figure that is over its limit, and for lost pairs that no limit allows.
 * An update writes the golden figures, if a limit refers to them. Returns false only for input that
 * cannot be used. */
bool ibf_limits_apply(const IbfCaseRun *run, const IbfCheck *check, const IbfRouting *routing,
                      GError **error);
