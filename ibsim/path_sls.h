/* Setting the SL of single paths. */
#pragma once

#include "ibsim/routing.h"

/* Sets it for the paths from a source, and from its adapter's other ports in the plane, to a
 * column. The first call gives each source a row of its own, which takes destinations x LIDs bytes.
 */
bool ibf_routing_set_sl(IbfRouting *routing, const IbfFabric *fabric, uint32_t plane,
                        uint32_t source, uint32_t column, unsigned sl, GError **error);
