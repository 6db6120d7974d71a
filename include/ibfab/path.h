/* The way of one packet, link by link. */
#pragma once

#include <ibfab/routing.h>

IBF_BEGIN_PUBLIC

typedef struct IbfPath IbfPath;

enum {
    IBF_NO_LANE = UINT8_MAX
};

typedef struct {
    IbfPortId port; /* by which the packet leaves; it arrives on the peer */
    uint8_t lane;   /* IBF_NO_LANE out of a host, and on a directed route */
} IbfPathStep;

typedef struct {
    IbfPortId from, to; /* ports with LIDs; for a directed route, `to` is as far as it gets */
    unsigned lid, sl;   /* 0 for a directed route */
    /* The cables crossed, a host's own included. A switch that is the destination has no step. */
    const IbfPathStep *steps;
    uint32_t step_count;
    uint32_t hops;     /* switches crossed */
    char *fault;       /* NULL if it arrives; else such as "S1/U1 has no entry for LID 7" */
    IbfNodeId lost_at; /* the switch whose table is at fault, or IBF_NONE */
    bool in_doubt;     /* the fault may lie in a gap of recorded tables, and not in the fabric */
} IbfPathInfo;

/* Follows the tables from a host's port or a switch to one of another's LIDs. lid may be 0 for the
 * first LID of `to`. Or `to` may be IBF_NONE for whatever has that LID in the plane of `from`; if
 * nothing does, the error is IBF_ERROR_USAGE. A path that is lost is a result, and no error.
 * O(length of the path + log LIDs). The caller frees the result. */
IbfPath *ibf_path_new(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                      IbfPortId to, unsigned lid, GError **error);

/* Follows the cables from a port's node by a directed route, such as "0,1,5": after the 0, the port
 * to leave each node by. O(length of the route). The caller frees the result. */
IbfPath *ibf_path_new_directed(const IbfFabric *fabric, IbfPortId from, const char *route,
                               GError **error);

void ibf_path_free(IbfPath *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfPath, ibf_path_free)

/* The path keeps the result. O(1). */
const IbfPathInfo *ibf_path_info(const IbfPath *path);

/* A name may stand for a server or an adapter with ports on several planes. *from and *to are what
 * ibf_fabric_resolve() made of the names. If they lie on different planes, this moves them to the
 * first ports that the names stand for and that share a plane. An end whose name is NULL stays.
 * O(ports of one end x ports of the other). */
void ibf_path_choose_ends(const IbfFabric *fabric, const char *from_name, IbfPortId *from,
                          const char *to_name, IbfPortId *to);

IBF_END_PUBLIC
