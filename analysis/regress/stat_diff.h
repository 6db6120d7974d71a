/* The differences between two .stat files. */
#pragma once

#include "ibsim/base/text/json.h"
#include "ibsim/base/text/text.h"

/* Appends an object with "where", "bin", "golden" and "found" for each bin of a histogram, and
 * each other line, that differs. Line ends, blank lines and the folder of the fabric's file do not
 * count. Both texts are used up. */
void ibf_stat_diff(json_t *differences, IbfText *golden, IbfText *found);
