/* Order maintenance: a list of the numbers below a count, in which items can move and any two
 * compare in O(1). Each item has a label, and labels rise along the list with gaps between them.
 * Moved items take labels from a gap; where that is too narrow, their neighbours are spaced out
 * too. */
#pragma once

#include "ibsim/base/arena.h"

/* Each array is by item. The head and the tail of the list are the items count and count + 1. */
typedef struct {
    uint32_t *label; /* rises along the list */
    uint32_t *next, *previous;
    uint32_t count;
} IbfSequence;

/* It starts in rising order. */
void ibf_sequence_init(IbfSequence *sequence, uint32_t count, IbfArena *arena);

/* Puts an item just before another, or before the tail. It keeps its old label for now. */
void ibf_sequence_move(IbfSequence *sequence, uint32_t item, uint32_t before);

/* Gives new labels to the items that were moved before this one, and to as many of their
 * neighbours as it takes to leave room. */
void ibf_sequence_relabel(IbfSequence *sequence, uint32_t before, uint32_t moved);
