/* Changing what a fabric records of its parts, and making one fabric out of others. fabric.h has
 * the calls that add parts and cables.
 *
 * An id must be one of the fabric's. Texts are copied. Of the setters, only ibf_fabric_set_lids()
 * makes routings stale, and each takes O(1) unless it says otherwise. */
#pragma once

#include <ibfab/fabric.h>

IBF_BEGIN_PUBLIC

/* Changes the type's name alone, and not the nodes. type may not be NULL. */
void ibf_fabric_set_system_type(IbfFabric *fabric, IbfSystemId system, const char *type);

/* Sets the system_guid of each of its nodes. O(nodes of the system). */
void ibf_fabric_set_system_guid(IbfFabric *fabric, IbfSystemId system, uint64_t guid);

/* Ports whose GUIDs were derived from the node's follow it. O(ports of the node). */
void ibf_fabric_set_node_guid(IbfFabric *fabric, IbfNodeId node, uint64_t guid);

/* NULL takes the text away. */
void ibf_fabric_set_description(IbfFabric *fabric, IbfNodeId node, const char *description);
void ibf_fabric_set_attributes(IbfFabric *fabric, IbfNodeId node, const char *attributes);

void ibf_fabric_set_device(IbfFabric *fabric, IbfNodeId node, uint32_t vendor_id,
                           uint32_t device_id, uint32_t revision);

void ibf_fabric_set_port_guid(IbfFabric *fabric, IbfPortId port, uint64_t guid);

/* Sets the rate at both ends of the port's link. */
void ibf_fabric_set_rate(IbfFabric *fabric, IbfPortId port, IbfRate rate);

/* Gives 2^lmc LIDs, from lid on, to a linked port or to the switch that has this port. lid must be
 * a multiple of their count. Whether another port has them too is not checked. */
bool ibf_fabric_set_lids(IbfFabric *fabric, IbfPortId port, unsigned lid, unsigned lmc,
                         GError **error);

/* A fabric of the nodes for which keep, which is by node, is true, with their LIDs and the links
 * among them. A system that is left with no node goes too. Names stay, but ids do not. O(ports).
 * The caller frees it. */
IbfFabric *ibf_fabric_new_subset(const IbfFabric *fabric, const bool *keep, GError **error);

/* A fabric of the systems and links of both. The parts of the first keep their ids. It fails if a
 * name is in both. O(ports). The caller frees it. */
IbfFabric *ibf_fabric_new_merged(const IbfFabric *first, const IbfFabric *second, GError **error);

IBF_END_PUBLIC
