/* Carrying parts of a fabric over to another. */
#pragma once

#include "ibsim/routing.h"

/* Adds those nodes of `from` for which keep is true (NULL: all), with their systems, their LIDs and
 * the links among them. A system that is left with no node goes too. O(ports). It fails if a name
 * is taken, and `to` is then partly filled. */
bool ibf_fabric_carry(IbfFabric *to, const IbfFabric *from, const bool *keep, GError **error);
