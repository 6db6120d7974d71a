/* The channel dependencies of one lane, kept free of loops while they are added one by one. */
#pragma once

#include "ibsim/graph.h"
#include "routing/deadlock/sequence.h"

/* A packet that holds this link waits for the link in this slot of the switch that it enters. */
typedef struct {
    uint32_t link;
    uint8_t slot;
} IbfTurn;

typedef enum {
    IBF_TURN_UNTRIED,
    IBF_TURN_TAKEN,
    IBF_TURN_BARRED, /* known to close a loop */
} IbfTurnState;

typedef struct {
    const IbfPlane *plane;
    unsigned words;
    /* Sets of slots, at [link * words]. Those of `feeders` are of the switch that the link leaves,
     * and stand for the links that enter it there. */
    uint64_t *taken, *barred, *feeders;
    IbfSequence order; /* of links: each comes before those that it waits for */

    uint8_t *met;         /* scratch, by link */
    uint64_t *scratch[2]; /* for each side of a search */
} IbfAcyclic;

void ibf_acyclic_init(IbfAcyclic *lane, const IbfPlane *plane, IbfArena *arena);

/* Takes all the turns, or none if they would close a loop. It may reorder them. O(1) for a turn
 * that was tried before or that agrees with the order so far, and O(dependencies) at worst. */
bool ibf_acyclic_take(IbfAcyclic *lane, IbfTurn *turns, uint32_t count);

static inline IbfTurnState ibf_acyclic_state(const IbfAcyclic *lane, IbfTurn turn)
{
    const size_t word = (size_t)turn.link * lane->words + turn.slot / 64;
    return (IbfTurnState)((lane->taken[word] >> turn.slot % 64 & 1) * IBF_TURN_TAKEN +
                          (lane->barred[word] >> turn.slot % 64 & 1) * IBF_TURN_BARRED);
}
