/* The switches of a fat tree, which the tree families share. Tier 0 holds the leaves. Each higher
 * tier joins subtrees of the tier below; the last subtree of a tier may be incomplete. */
#pragma once

#include "ibsim/generate/family.h"

typedef struct {
    uint32_t down;     /* neighbours below each switch: hosts, for a leaf */
    uint32_t up;       /* neighbours in this tier of each switch below; 1 for a leaf */
    uint32_t parallel; /* cables to each neighbour below; 1 for a leaf */
} IbfTierDesign;

typedef struct {
    IbfTierDesign tiers[IBF_MAX_LIST];
    uint32_t height;
    uint32_t leaves;
} IbfTreeDesign;

/* The hosts on a leaf that keeps enough of its ports for uplinks. */
uint32_t ibf_leaf_hosts(unsigned radix, double blocking);

/* The most leaves under so many tiers of switches. */
double ibf_tree_design_capacity(unsigned radix, uint32_t height);

/* Lays out few switches over leaves of so many hosts, with full bandwidth above the leaves' uplinks
 * and with equal bundles of cables. A height of 0 is the least that will do. */
bool ibf_tree_design_plan(IbfTreeDesign *tree, unsigned radix, uint32_t hosts, double blocking,
                          uint32_t leaves, uint32_t height, GError **error);

void ibf_tree_design_measure(const IbfTreeDesign *tree, double hosts, IbfSize *size);

/* Adds the tiers above leaves with consecutive ids, with `prefix` before each name. */
void ibf_tree_design_build_above(const IbfTreeDesign *tree, IbfBuilder *builder,
                                 IbfNodeId first_leaf, const char *prefix);

/* Adds the whole tree, and fills its leaves in order with servers of one adapter. */
void ibf_tree_design_build(const IbfTreeDesign *tree, IbfBuilder *builder, uint32_t hosts);
