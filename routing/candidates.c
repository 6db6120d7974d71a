#include "routing/candidates.h"

#include <string.h>

enum {
    TARGETS = 64, /* handled at once; the stride is a multiple */
    GROUP = 16,   /* links whose bits are gathered in lanes as narrow as a distance */
};

void ibf_candidates_init(IbfCandidates *candidates, const IbfDistances *distances)
{
    candidates->stride = distances->stride;
    candidates->bits = g_new(uint64_t, IBF_SLOT_WORDS * distances->stride);
}

void ibf_candidates_clear(IbfCandidates *candidates)
{
    g_free(candidates->bits);
}

IBF_VECTORISED void ibf_candidates_find_shortest(IbfCandidates *candidates, const IbfPlane *plane,
                                                 const IbfDistances *distances, uint32_t sw)
{
    const IbfSwitch *self = &plane->switches[sw];
    const IbfLink *links = &plane->links[self->first_link];
    const size_t stride = candidates->stride;
    const uint16_t *own = ibf_distances_from(distances, sw);
    memset(candidates->bits, 0, ibf_slot_words(self) * stride * sizeof(uint64_t));
    for (unsigned group = 0; group < self->link_count; group += GROUP) {
        uint64_t *bits = candidates->bits + group / 64 * stride;
        const unsigned count = MIN(GROUP, self->link_count - group);
        for (size_t first = 0; first < stride; first += TARGETS) {
            uint16_t nearer[TARGETS] = {0};
            for (unsigned i = 0; i < count; i++) {
                const uint16_t *other = ibf_distances_from(distances, links[group + i].to);
                const uint16_t bit = (uint16_t)(1U << i);
#pragma omp simd
                for (size_t t = 0; t < TARGETS; t++)
                    nearer[t] |= (uint16_t)(other[first + t] < own[first + t] ? bit : 0);
            }
#pragma omp simd
            for (size_t t = 0; t < TARGETS; t++)
                bits[first + t] |= (uint64_t)nearer[t] << group % 64;
        }
    }
}
