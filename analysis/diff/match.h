/* Which node, system and port of one fabric is which of the other. The steps of a diff fill this
 * in. The counterpart of a node is called its twin, that of a system its partner, and that of a
 * port its mate. */
#pragma once

#include "analysis/diff/diff.h"
#include "ibsim/base/arena.h"

typedef struct {
    const IbfFabric *fabric;
    IbfPortId *far;  /* by port: its peer, if that link is compared */
    IbfPortId *mate; /* by port: the same port on the other side; set last */
    IbfNodeId *twin; /* by node */
    uint8_t *kind;   /* by node: an IbfMatchedBy; a node matched as a part of a box has no twin */
    uint8_t *degree; /* by node: its compared links */
    IbfSystemId *partner; /* by system */
    bool *namesake;       /* by system: the partner has its name */
    GPtrArray *noted;     /* see ibf_note_link() */
} IbfSide;

/* Nothing is matched yet. Links of aggregation nodes are compared only on request. */
IbfSide ibf_side_new(IbfArena *arena, const IbfFabric *fabric, bool with_aggregation);

typedef struct {
    IbfSide planned, found;
    IbfDiff *diff;
    uint32_t by_order;                /* servers whose adapters were paired by their order alone */
    bool guids_agree, names_agree[2]; /* for most nodes, and most servers and switches */
} IbfMatch;

static inline void ibf_match_clear(IbfMatch *match)
{
    g_ptr_array_unref(match->planned.noted);
    g_ptr_array_unref(match->found.noted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfMatch, ibf_match_clear)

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

/* Is the port's compared link one between the chips of a box? */
static inline bool ibf_is_inside(const IbfSide *side, IbfPortId port)
{
    return !side->fabric->ports[port].plug &&
           ibf_system_of(side, port) == ibf_system_of(side, side->far[port]);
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
void ibf_match_port(IbfMatch *match, IbfPortId a, IbfPortId b);

/* Takes back the match of a planned node, if it is one and has a twin. */
static inline void ibf_unmatch(IbfMatch *match, IbfNodeId a)
{
    const IbfNodeId b = a == IBF_NONE ? IBF_NONE : match->planned.twin[a];
    if (b == IBF_NONE)
        return;
    match->planned.twin[a] = match->found.twin[b] = IBF_NONE;
    match->planned.kind[a] = match->found.kind[b] = IBF_UNMATCHED;
}

/* Are both nodes there, unmatched and of one kind? */
bool ibf_are_free(const IbfMatch *match, IbfNodeId a, IbfNodeId b);

/* Has the system a node whose port numbers are made up? */
bool ibf_system_is_loose(const IbfSide *side, IbfSystemId system);
uint32_t ibf_system_switches(const IbfSide *side, IbfSystemId system);

/* A system's cabled ports that have no mate, by chip and number. The caller unrefs the array. */
GArray *ibf_open_plugs(const IbfSide *side, IbfSystemId system);

static inline IbfPortId ibf_port_at(const GArray *ports, guint index)
{
    return g_array_index(ports, IbfPortId, index);
}

/* From now on the system's chips count as present, and what joins them is not compared. */
void ibf_take_whole(IbfSide *side, IbfSystemId system);
