/* The shape of a fabric: its planes, and the tiers of a fat tree.
 *
 * A plane is a connected part of the fabric, and so a subnet with LIDs of its own. The first of
 * these calls after an edit takes O(ports) to find the planes. Lists go plane by plane, and the
 * caller unrefs them. */
#pragma once

#include <ibfab/fabric.h>

IBF_BEGIN_PUBLIC

/* The port's plane. They count from 0, in the order of their first hosts. IBF_NONE for an
 * adapter's free port. O(1). */
uint32_t ibf_fabric_plane(const IbfFabric *fabric, IbfPortId port);

/* The port that has this LID among its own in the plane of `near`, or IBF_NONE. O(log LIDs). */
IbfPortId ibf_fabric_find_lid(const IbfFabric *fabric, IbfPortId near, unsigned lid);

/* An array of IbfPortId: the ports that have LIDs in the plane of `near`, in rising order of LID.
 * It fails unless the fabric has all its LIDs. O(LIDs). */
GArray *ibf_fabric_lid_ports(const IbfFabric *fabric, IbfPortId near, GError **error);

typedef struct {
    IbfNodeId node;
    /* 0 for a leaf, and rising towards the roots. In a plane that is no fat tree, it is the
     * distance to the nearest switch with hosts. */
    unsigned tier;
} IbfSwitchTier;

/* An array of IbfSwitchTier, with every switch. Like the next two, it takes a few breadth-first
 * searches of each plane. */
GArray *ibf_fabric_tiers(const IbfFabric *fabric, GError **error);

/* An array of IbfNodeId: the top switches of each plane that is a fat tree. If any of the given
 * switches, which may be NULL, lies in a plane, those are its roots. */
GArray *ibf_fabric_roots(const IbfFabric *fabric, const IbfNodeId *given, uint32_t given_count,
                         GError **error);

/* An array of IbfPortId: all hosts, in the order in which ftree, with the same given roots, routes
 * them. The hosts of a plane that is no fat tree come by switch and port. */
GArray *ibf_fabric_host_order(const IbfFabric *fabric, const IbfNodeId *given, uint32_t given_count,
                              GError **error);

IBF_END_PUBLIC
