/* Matching the remaining nodes by where their cables lead. */
#pragma once

#include "analysis/diff/match.h"

void ibf_match_cabling(IbfMatch *match);
