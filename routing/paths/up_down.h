/* Up/down routing over a ladder: an order of a plane's switches in which each but the first has an
 * earlier neighbour. A path climbs to earlier switches and then descends to later ones. Such paths
 * join all switches, and on one lane they cannot make a credit loop. */
#pragma once

#include "routing/paths/candidates.h"

enum {
    IBF_LADDER_TARGETS = 64 /* switches that are aimed at in one go */
};

typedef struct {
    const IbfPlane *plane;
    const uint16_t *order;
    uint16_t *place; /* by switch: its index in the order */
    /* By switch and target: the links on its path; and the same if the path only descends. */
    uint16_t (*length)[IBF_LADDER_TARGETS];
    uint16_t (*descent)[IBF_LADDER_TARGETS];
    IbfCandidates candidates; /* of one switch, by target */
} IbfLadder;

/* order must outlive the ladder. */
void ibf_ladder_init(IbfLadder *ladder, const IbfPlane *plane, const uint16_t *order);
void ibf_ladder_clear(IbfLadder *ladder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfLadder, ibf_ladder_clear)

/* Makes the switches from `first` on the targets, counted from 0. O(links), in vectors. */
void ibf_ladder_aim(IbfLadder *ladder, uint32_t first);

/* Fills the candidates with the links that sw may take. Whichever of them each switch picks, all
 * paths keep the rule. */
void ibf_ladder_find_candidates(IbfLadder *ladder, uint32_t sw);
