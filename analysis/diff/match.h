/* The steps of a diff: which node and port of one fabric is which of the other, and then what
 * differs. */
#pragma once

#include "analysis/diff/diff.h"

typedef struct {
    const IbfFabric *fabric;
    IbfPortId *far;  /* by port: its peer, if that link is compared */
    IbfPortId *mate; /* by port: the same port on the other side; set last */
    IbfNodeId *twin; /* by node */
    uint8_t *kind;   /* by node: an IbfMatchedBy; a node matched as a part of a box has no twin */
    uint8_t *degree; /* by node: its compared links */
    IbfSystemId *partner; /* by system */
    bool *namesake;       /* by system: the partner has its name */
} IbfSide;

typedef struct {
    IbfSide planned, found;
    IbfFindings *findings;
    uint32_t by_order;                /* servers whose adapters were paired by their order alone */
    bool guids_agree, names_agree[2]; /* for most nodes, and most servers and switches */
} IbfMatch;

static inline bool ibf_is_switch(const IbfSide *side, IbfNodeId node)
{
    return side->fabric->nodes[node].kind == IBF_NODE_SWITCH;
}

/* No dump can see an adapter that has no cable, so those take no part. */
static inline bool ibf_is_unmatched(const IbfSide *side, IbfNodeId node)
{
    return !side->kind[node] && (side->degree[node] || ibf_is_switch(side, node));
}

static inline IbfNodeId ibf_node_of(const IbfSide *side, IbfPortId port)
{
    return side->fabric->ports[port].node;
}

static inline IbfSystemId ibf_system_of(const IbfSide *side, IbfPortId port)
{
    return ibf_port_node(side->fabric, port)->system;
}

#define IBF_FOR_NODES(id, side, system)                                                            \
    for (IbfNodeId id = (side)->fabric->systems[system].first_node; (id) != IBF_NONE;              \
         (id) = (side)->fabric->nodes[id].next_in_system)

/* Over the ports of a node that have a compared link. */
#define IBF_FOR_LINKS(port, side, node)                                                            \
    for (IbfPortId port = (side)->fabric->nodes[node].port0 + 1,                                   \
                   port##_end = (port) + (side)->fabric->nodes[node].port_count;                   \
         (port) < port##_end; (port)++)                                                            \
        if ((side)->far[port] != IBF_NONE)

/* Here and below, a is of the planned fabric and b of the found one. */
void ibf_match_nodes(IbfMatch *match, IbfNodeId a, IbfNodeId b, IbfMatchedBy kind);
void ibf_match_systems(IbfMatch *match, IbfSystemId a, IbfSystemId b);

/* identity.c */

/* By anchors, GUIDs and names. */
bool ibf_match_identities(IbfMatch *match, const IbfDiffOptions *options, GError **error);

/* Pairs the unmatched adapters of two servers, as far as their names tell. */
void ibf_match_adapters(IbfMatch *match, IbfSystemId a, IbfSystemId b, IbfMatchedBy kind);

/* In systems of one name, pairs what the cabling did not. Is true if there was any. */
bool ibf_match_leftovers(IbfMatch *match);

/* Do the names of two nodes' systems say the same, or does one of them say nothing? */
bool ibf_names_fit(const IbfMatch *match, IbfNodeId a, IbfNodeId b);

/* cabling.c */

/* Matches the remaining nodes by where their cables lead. */
void ibf_match_cabling(IbfMatch *match);

/* plugs.c */

/* Has the system a node whose port numbers are made up? */
bool ibf_system_is_loose(const IbfSide *side, IbfSystemId system);

/* Pairs the plugs of two servers in their order, if they have equally many cables. */
void ibf_match_server_plugs(IbfMatch *match, IbfSystemId a, IbfSystemId b);

/* Sets each port's mate. */
void ibf_match_ports(IbfMatch *match);

/* boxes.c and cables.c */

void ibf_diff_boxes(const IbfMatch *match);
void ibf_diff_cables(const IbfMatch *match, IbfDiff *diff);

/* A found port under the plan's name, if it has one. The caller frees it. */
char *ibf_found_port_name(const IbfMatch *match, IbfPortId port);

/* Adds the link of a port to a finding's "planned" or "found", as the side is. */
void ibf_add_link_evidence(const IbfMatch *match, json_t *evidence, const IbfSide *side,
                           IbfPortId port);
