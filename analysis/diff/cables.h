/* Differences of cables, each told as the least work that puts it right. */
#pragma once

#include "analysis/diff/match.h"

/* Also counts the links. */
void ibf_diff_cables(const IbfMatch *match);
