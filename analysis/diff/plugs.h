/* Matching ports. */
#pragma once

#include "analysis/diff/match.h"

/* Sets each port's mate. */
void ibf_match_ports(IbfMatch *match);
