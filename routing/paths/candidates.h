/* The links that one switch may use towards each switch of its plane. */
#pragma once

#include "ibsim/base/arena.h"
#include "routing/paths/distances.h"
#include "routing/paths/slots.h"

/* A vector of distances, over any array of them. */
typedef uint16_t IbfLengths __attribute__((vector_size(32), aligned(2), may_alias));

typedef struct {
    uint64_t *bits; /* word w for a target is at [w * stride + target] */
    size_t stride;
} IbfCandidates;

/* Makes room for any switch of the plane. */
void ibf_candidates_init(IbfCandidates *candidates, const IbfDistances *distances, IbfArena *arena);

/* Takes the links of sw that lie on shortest paths. O(its links x switches), in vectors. */
void ibf_candidates_find_shortest(IbfCandidates *candidates, const IbfPlane *plane,
                                  const IbfDistances *distances, uint32_t sw);

/* The same for any measure of distance. `own` and, by slot, `others` are rows like those of the
 * distances; a link is taken where its row holds one less than the switch's own. */
void ibf_candidates_find_nearer(IbfCandidates *candidates, const IbfSwitch *self,
                                const uint16_t *own, const uint16_t *const *others);

IBF_INLINE IbfSlots ibf_candidates_get(const IbfCandidates *candidates, uint32_t target,
                                       unsigned words)
{
    IbfSlots set = {{0}};
    for (unsigned w = 0; w < words; w++)
        set.word[w] = candidates->bits[w * candidates->stride + target];
    return set;
}

/* By slot, the links of a switch that lead where that one does. */
typedef struct {
    IbfSlots same_system[256], same_node[256];
} IbfNeighbours;

/* For the `count` links of one switch. `system` is by slot, and tells the far ends' systems apart.
 */
void ibf_neighbours_init(IbfNeighbours *neighbours, const IbfLink *links, const uint64_t *system,
                         unsigned count);
