/* Differences of whole boxes, boards and chips. Their cables are told with them, not one by one. */
#pragma once

#include "analysis/diff/match.h"

void ibf_diff_boxes(const IbfMatch *match);
