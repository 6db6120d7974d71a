/* The planes of a fabric, and the tiers of those that are trees. */
#pragma once

#include "routing/paths/distances.h"

typedef struct {
    IbfPortId at; /* its first switch, or a host if it has none */
    uint32_t switches, hosts, diameter;
    bool is_tree;
    uint32_t tiers; /* of a tree */
} IbfPlaneSummary;

/* Hosts' links count as leading down. Oversubscription is the rate down over the rate up, or the
 * same of the links where a rate is unknown; it is NAN without uplinks. */
typedef struct {
    uint32_t plane, tier; /* from 1, as users count them */
    uint32_t switches, hosts;
    uint32_t down_links, up_links;
    double oversubscription;
    double worst_oversubscription; /* of one switch; NAN if any has no uplinks */
} IbfTierSummary;

typedef struct {
    GArray *planes; /* of IbfPlaneSummary */
    GArray *tiers;  /* of IbfTierSummary, by plane and from the leaves up */
    GArray *roots;  /* of IbfNodeId */
} IbfStructure;

/* Adds a finding for each switch with fewer uplinks than most of its tier. roots may be NULL, and
 * are then found. */
void ibf_structure_init(IbfStructure *structure, const IbfFabric *fabric, const IbfMinHops *hops,
                        const IbfNodeId *roots, uint32_t root_count, IbfFindings *findings);
void ibf_structure_clear(IbfStructure *structure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfStructure, ibf_structure_clear)

/* Adds the warnings that go with a list of the roots for OpenSM. */
void ibf_structure_check_roots(const IbfStructure *structure, const IbfFabric *fabric,
                               IbfFindings *findings);
