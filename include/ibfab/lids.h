/* LID assignment. */
#pragma once

#include <ibfab/fabric.h>

IBF_BEGIN_PUBLIC

/* Gives out all LIDs afresh, breadth-first from the port sm (IBF_NONE: the first host), and then
 * plane by plane. A switch takes one LID and every other linked port 2^lmc, aligned. O(ports).
 * On failure the fabric is as it was. */
bool ibf_fabric_assign_lids(IbfFabric *fabric, IbfPortId sm, unsigned lmc, GError **error);

/* The same, but a port keeps LIDs that it has, unless an earlier port of its plane has one of them
 * too. The others take the fabric's LMC. */
bool ibf_fabric_complete_lids(IbfFabric *fabric, IbfPortId sm, GError **error);

/* Does each switch and each other linked port have a LID? O(ports). */
bool ibf_fabric_has_lids(const IbfFabric *fabric);

/* The same, and no two ports of a plane share one, so that the fabric can be routed. O(ports) after
 * an edit, else O(1). */
bool ibf_fabric_is_routable(const IbfFabric *fabric);

/* The highest LMC among linked ports that are not a switch's. O(ports). */
unsigned ibf_fabric_lmc(const IbfFabric *fabric);

IBF_END_PUBLIC
