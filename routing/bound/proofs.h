/* The searches behind bound.h. */
#pragma once

#include "routing/bound/bound.h"

typedef struct {
    const IbfPlane *plane; /* with two leaves or more */
    const IbfDistances *distances;
    IbfLoadBound best;
    uint64_t achieved;
    uint64_t
        load_unit;   /* every load is a multiple of it, since the hosts of a switch share paths */
    uint64_t budget; /* of each search, in visits to a link */
} IbfProofs;

/* Offers the proof that some link carries at least `paths` / `links`. */
static inline void ibf_proofs_offer(IbfProofs *proofs, uint64_t paths, uint64_t links,
                                    const char *proof)
{
    const uint64_t step = links * proofs->load_unit,
                   load = (paths + step - 1) / step * proofs->load_unit;
    if (load > proofs->best.load)
        proofs->best = (IbfLoadBound){load, proof};
}

static inline bool ibf_proofs_are_done(const IbfProofs *proofs)
{
    return proofs->best.load == proofs->achieved;
}

void ibf_search_cuts(IbfProofs *proofs);

/* The cuts after each switch of an order of them all. */
void ibf_search_order(IbfProofs *proofs, const uint16_t *order);

void ibf_search_weights(IbfProofs *proofs);
