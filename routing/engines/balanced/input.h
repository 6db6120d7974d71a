/* What the balanced engine needs to know of a plane, worked out once. */
#pragma once

#include "ibsim/base/arena.h"
#include "routing/engine.h"

typedef struct {
    const IbfRouteTask *task;
    const IbfPlane *plane;
    /* By link: the fastest link's rate over its own. Its load times this is its scaled load, which
     * the engine balances. The "worst load" of a routing is its highest scaled load. */
    double *slowness;
    bool one_rate;

    /* An adapter has one lane for a LID, whichever port it sends from. So the paths to a LID from
     * switches that share an adapter need a lane in common, and those switches share a row of SLs.
     */
    uint16_t *next_in_row; /* by switch: the next with its row, in a ring; for most, itself */
    uint16_t *sl_row;      /* by switch */
    uint32_t sl_row_count;

    uint32_t most_lids; /* of one host */
} IbfBalanceInput;

void ibf_input_init(IbfBalanceInput *input, const IbfRouteTask *task, IbfArena *arena);

/* Has the user asked to stop? Every step of the search then returns at once. */
bool ibf_input_is_stopped(const IbfBalanceInput *input);

/* The load of the task's tables, by link. Sets `worst` to the highest scaled load. O(switches x
 * LIDs). The caller frees the result. */
uint64_t *ibf_input_load_new(const IbfBalanceInput *input, double *worst);

/* A worst load that no routing can stay below. `achieved` is that of some routing, or 0. */
double ibf_input_load_bound(const IbfBalanceInput *input, double achieved);
