/* The paths between hosts and the subnet manager, without which a host resolves no address. */
#pragma once

#include "analysis/check/scope.h"

/* The manager is this destination of the plane. One on a host needs nothing beyond the survey of
 * pairs. O(hosts x length of a path). */
void ibf_check_manager(const IbfScope *scope, uint32_t manager, IbfCheck *check);

/* For a plane whose manager is not known: warns of the switches that could not serve as one.
 * O(switches^2). */
void ibf_check_switch_lids(const IbfScope *scope, IbfCheck *check);
