/* The tree pass. The entries for one LID form a tree, so following each switch once gives the
 * paths of all sources. Dead ends and cycles go through the same pass. */
#pragma once

#include "ibsim/routing.h"

enum {
    IBF_TREE_UNSEEN = 0,      /* no source's path comes here */
    IBF_TREE_BROKEN = 0xFFFF, /* packets from here never arrive */
};

typedef struct {
    uint16_t sw;
    uint16_t next; /* IBF_NO_SWITCH at the root, which is the destination's switch */
    uint8_t port;
} IbfTreeStep;

typedef struct {
    const IbfPlane *plane;
    uint16_t *hops; /* by switch: switches crossed from there on, or one of the marks above */

    /* The switches whose packets arrive, each after the one that it sends to. The root is first. */
    IbfTreeStep *steps;
    uint32_t count;

    bool broken; /* for some source */
    /* By broken switch: the switch at fault, whose entry leads nowhere or to the wrong place, or
     * which is the lowest-numbered of a cycle. */
    uint16_t *culprit;
    IbfTreeStep *trail;
} IbfTree;

void ibf_tree_init(IbfTree *tree, const IbfPlane *plane);
void ibf_tree_clear(IbfTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTree, ibf_tree_clear)

/* Follows one of a destination's columns from the given switches. O(switches). Neighbouring
 * columns share cache lines, so a thread should take runs of them. */
void ibf_tree_follow(IbfTree *tree, const IbfTables *tables, const IbfDestination *destination,
                     uint32_t column, const uint16_t *sources, uint32_t source_count);

/* The same, from each switch that has hosts. */
static inline void ibf_tree_follow_hosts(IbfTree *tree, const IbfTables *tables,
                                         const IbfDestination *destination, uint32_t column)
{
    ibf_tree_follow(tree, tables, destination, column, tree->plane->leaves,
                    tree->plane->leaf_count);
}

static inline bool ibf_tree_arrives(const IbfTree *tree, uint32_t sw)
{
    return (uint16_t)(tree->hops[sw] - 1) < IBF_TREE_BROKEN - 2;
}

/* The hosts of a switch that send to the destination with this index: all but itself. */
static inline uint32_t ibf_senders(const IbfPlane *plane, uint32_t sw, uint32_t destination)
{
    const IbfSwitch *self = &plane->switches[sw];
    return self->host_count - (uint32_t)(destination - self->first_host < self->host_count);
}
