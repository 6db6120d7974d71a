#include "routing/paths/candidates.h"

#include <string.h>

enum {
    TARGETS = 64, /* handled at once; the stride is a multiple */
    GROUP = 16,   /* links whose bits are gathered in elements as narrow as a distance */
};

void ibf_candidates_init(IbfCandidates *candidates, const IbfDistances *distances, IbfArena *arena)
{
    candidates->stride = distances->stride;
    candidates->bits = IBF_NEW(arena, uint64_t, IBF_SLOT_WORDS * distances->stride);
}

/* For each of a block of targets, a bit for each neighbour that is one link nearer to it. */
IBF_INLINE void gather(uint16_t *nearer, const uint16_t *own, const uint16_t *const *others,
                       unsigned count, size_t first)
{
    enum {
        VECTORS = TARGETS * sizeof(uint16_t) / sizeof(IbfLengths)
    };
    IbfLengths wanted[VECTORS], found[VECTORS] = {{0}};
#pragma GCC unroll 4
    for (unsigned v = 0; v < VECTORS; v++)
        wanted[v] = ((const IbfLengths *)own)[v] - 1;
    for (unsigned i = count; i-- > 0;) {
        /* A comparison gives -1 for true. */
#pragma GCC unroll 4
        for (unsigned v = 0; v < VECTORS; v++)
            found[v] +=
                found[v] - (IbfLengths)(((const IbfLengths *)(others[i] + first))[v] == wanted[v]);
    }
#pragma GCC unroll 4
    for (unsigned v = 0; v < VECTORS; v++)
        ((IbfLengths *)nearer)[v] = found[v];
}

IBF_VECTORISED void ibf_candidates_find_nearer(IbfCandidates *candidates, const IbfSwitch *self,
                                               const uint16_t *own, const uint16_t *const *others)
{
    const size_t stride = candidates->stride;
    memset(candidates->bits, 0, ibf_slot_words(self) * stride * sizeof(uint64_t));
    for (unsigned group = 0; group < self->link_count; group += GROUP) {
        uint64_t *bits = candidates->bits + group / 64 * stride;
        const unsigned count = MIN(GROUP, self->link_count - group);
        for (size_t first = 0; first < stride; first += TARGETS) {
            uint16_t nearer[TARGETS];
            gather(nearer, own + first, others + group, count, first);
#pragma omp simd
            for (size_t t = 0; t < TARGETS; t++)
                bits[first + t] |= (uint64_t)nearer[t] << group % 64;
        }
    }
}

void ibf_candidates_find_shortest(IbfCandidates *candidates, const IbfPlane *plane,
                                  const IbfDistances *distances, uint32_t sw)
{
    const IbfSwitch *self = &plane->switches[sw];
    const uint16_t *others[IBF_MAX_NODE_PORTS];
    for (unsigned slot = 0; slot < self->link_count; slot++)
        others[slot] = ibf_distances_from(distances, plane->links[self->first_link + slot].to);
    ibf_candidates_find_nearer(candidates, self, ibf_distances_from(distances, sw), others);
}

void ibf_neighbours_init(IbfNeighbours *neighbours, const IbfLink *links, const uint64_t *system,
                         unsigned count)
{
    for (unsigned a = 0; a < count; a++) {
        neighbours->same_system[a] = neighbours->same_node[a] = (IbfSlots){{0}};
        for (unsigned b = 0; b < count; b++) {
            if (system[a] == system[b])
                ibf_slots_add(&neighbours->same_system[a], b);
            if (links[a].to == links[b].to)
                ibf_slots_add(&neighbours->same_node[a], b);
        }
    }
}
