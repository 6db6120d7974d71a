/* Carrying parts of a fabric, and its tables, over to another. */
#pragma once

#include "ibsim/routing.h"

/* Adds those nodes of `from` for which keep is true (NULL: all), with their systems, their LIDs and
 * the links among them. A system that is left with no node goes too. O(ports). It fails if a name
 * is taken, and `to` is then partly filled. */
bool ibf_fabric_carry(IbfFabric *to, const IbfFabric *from, const bool *keep, GError **error);

/* The tables that the switches of `to` hold if nobody has rewritten them since they were made for
 * `from`. Switches and sources are matched by name, and entries by LID; one that is new has no
 * route. With the same fabric twice it is a copy. O(switches x LIDs). The caller unrefs it. */
IbfRouting *ibf_routing_carry(const IbfRouting *routing, const IbfFabric *from, const IbfFabric *to,
                              GError **error);
