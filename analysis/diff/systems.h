/* Matching the nodes inside two systems that are known to be the same. */
#pragma once

#include "analysis/diff/match.h"

/* Pairs the unmatched adapters of two servers, as far as their names tell. */
void ibf_match_adapters(IbfMatch *match, IbfSystemId a, IbfSystemId b, IbfMatchedBy kind);

/* Pairs switch chips by their names; as a last resort, also by names that a reader made up. Is true
 * if there was any. */
bool ibf_match_chips(IbfMatch *match, IbfSystemId a, IbfSystemId b, bool last_resort);

/* In systems of one name, pairs what the cabling did not. Is true if there was any chip. */
bool ibf_match_leftovers(IbfMatch *match);
