/* Switches with fewer uplinks than others of their kind. */
#pragma once

#include "ibsim/shape/tiers.h"

/* Adds a finding for each. A switch of one chip is compared with the others on its tier. A chassis
 * that has uplinks is compared as a whole, by its cables, with those of its type on its tier: how
 * its chips share them is the maker's choice. In one whose cables all lead down from its lowest
 * tier, each chip is compared with the chassis's others on its tier. O(links). */
void ibf_find_uneven_uplinks(const IbfFabric *fabric, const IbfPlane *plane, const IbfTiers *tiers,
                             IbfFindings *findings);
