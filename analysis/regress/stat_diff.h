/* The differences between two .stat files. */
#pragma once

#include "analysis/regress/results.h"
#include "ibsim/base/text/text.h"

/* Appends an IbfCaseDifference for each bin of a histogram, and each other line, that differs. Line
 * ends, blank lines and the folder of the fabric's file do not count. Both texts are used up. */
void ibf_stat_diff(GPtrArray *differences, IbfText *golden, IbfText *found);
