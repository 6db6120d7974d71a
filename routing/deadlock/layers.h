/* Spreading the paths of finished tables over lanes, so that no lane has a credit loop. */
#pragma once

#include "routing/engine.h"

/* Gives each path between hosts an SL, which is also its lane, and raises the routing's
 * count of lanes. Tables without a loop stay on one lane. It fails, saying how many lanes it would
 * take, if the options allow too few. O(leaves x LIDs x hops x lanes), and searches for loops. */
bool ibf_assign_layers(const IbfRouteTask *task, GError **error);
