#include "routing/paths/up_down.h"

enum {
    TARGETS = IBF_LADDER_TARGETS,
    FAR = UINT16_MAX - 2, /* no path; one more, or all bits set, equals no length */
    GROUP = 16,           /* links whose bits are gathered in lanes as narrow as a length */
};

void ibf_ladder_init(IbfLadder *ladder, const IbfPlane *plane, const uint16_t *order)
{
    *ladder = (IbfLadder){
        .plane = plane,
        .order = order,
        .place = g_new(uint16_t, plane->switch_count),
        .length = g_malloc_n(plane->switch_count, sizeof *ladder->length),
        .descent = g_malloc_n(plane->switch_count, sizeof *ladder->descent),
        .candidates = {g_new(uint64_t, (size_t)IBF_SLOT_WORDS * TARGETS), TARGETS},
    };
    for (uint32_t i = 0; i < plane->switch_count; i++)
        ladder->place[order[i]] = (uint16_t)i;
}

void ibf_ladder_clear(IbfLadder *ladder)
{
    g_free(ladder->place);
    g_free(ladder->length);
    g_free(ladder->descent);
    ibf_candidates_clear(&ladder->candidates);
}

enum {
    VECTORS = TARGETS * sizeof(uint16_t) / sizeof(IbfLengths)
};

/* Unrolled, these loops keep their small arrays in registers. A comparison gives -1 for true. */
#define EACH_VECTOR _Pragma("GCC unroll 4") for (size_t v = 0; v < VECTORS; v++)
#define CHOOSE(mask, yes, no) (((IbfLengths)(mask) & ((yes) ^ (no))) ^ (no))

IBF_INLINE void measure_descent(const IbfLadder *ladder, uint32_t sw, uint32_t first)
{
    const IbfLengths zero = {0};
    IbfLengths least[VECTORS];
    EACH_VECTOR
        least[v] = zero + (FAR - 1);
    IBF_EACH_LINK (link, ladder->plane, sw) {
        const IbfLengths *descent = (const IbfLengths *)ladder->descent[link->to];
        if (ladder->place[link->to] > ladder->place[sw])
            EACH_VECTOR
                least[v] = CHOOSE(descent[v] < least[v], descent[v], least[v]);
    }
    EACH_VECTOR ((IbfLengths *)ladder->descent[sw])
        [v] = least[v] + 1;
    if (sw - first < TARGETS)
        ladder->descent[sw][sw - first] = 0;
}

/* A table cannot tell where a packet came from, so a switch that others descend through must not
 * climb. It is held to that only if descending is shorter, or an earlier switch counts on it. */
IBF_INLINE void settle(const IbfLadder *ladder, uint32_t sw)
{
    IbfLengths *length = (IbfLengths *)ladder->length[sw];
    IbfLengths *descent = (IbfLengths *)ladder->descent[sw];
    const IbfLengths zero = {0}, far = zero + FAR;
    IbfLengths climb[VECTORS], farther[VECTORS], needed[VECTORS];
    EACH_VECTOR {
        climb[v] = far;
        farther[v] = descent[v] + 1;
        needed[v] = zero;
    }
    IBF_EACH_LINK (link, ladder->plane, sw) {
        const IbfLengths *theirs = (const IbfLengths *)ladder->length[link->to];
        const IbfLengths *down = (const IbfLengths *)ladder->descent[link->to];
        if (ladder->place[link->to] < ladder->place[sw])
            EACH_VECTOR {
                climb[v] = CHOOSE(theirs[v] < climb[v], theirs[v], climb[v]);
                needed[v] |= (IbfLengths)(down[v] == farther[v]);
            }
    }
    EACH_VECTOR {
        const IbfLengths descends = needed[v] | (IbfLengths)(descent[v] <= climb[v]);
        length[v] = CHOOSE(descends, descent[v], climb[v] + 1);
        descent[v] = CHOOSE(descends, descent[v], far);
    }
}

IBF_VECTORISED void ibf_ladder_aim(IbfLadder *ladder, uint32_t first)
{
    for (uint32_t i = ladder->plane->switch_count; i-- > 0;)
        measure_descent(ladder, ladder->order[i], first);
    for (uint32_t i = 0; i < ladder->plane->switch_count; i++)
        settle(ladder, ladder->order[i]);
}

/* For each target, a bit for each of a group of links that the switch may take. */
IBF_INLINE void gather(const IbfLadder *ladder, uint32_t sw, const IbfLink *links, unsigned count,
                       IbfLengths *gathered)
{
    IbfLengths below[VECTORS], above[VECTORS], found[VECTORS];
    EACH_VECTOR {
        below[v] = ((const IbfLengths *)ladder->length[sw])[v] - 1;
        above[v] = below[v] | (IbfLengths)(((const IbfLengths *)ladder->descent[sw])[v] != FAR);
        found[v] = (IbfLengths){0};
    }
    while (count--) {
        const uint16_t to = links[count].to;
        if (ladder->place[to] < ladder->place[sw])
            EACH_VECTOR
                found[v] += found[v] -
                            (IbfLengths)(((const IbfLengths *)ladder->length[to])[v] == above[v]);
        else
            EACH_VECTOR
                found[v] += found[v] -
                            (IbfLengths)(((const IbfLengths *)ladder->descent[to])[v] == below[v]);
    }
    EACH_VECTOR
        gathered[v] = found[v];
}

IBF_VECTORISED void ibf_ladder_find_candidates(IbfLadder *ladder, uint32_t sw)
{
    const IbfSwitch *self = &ladder->plane->switches[sw];
    const IbfLink *links = &ladder->plane->links[self->first_link];
    for (unsigned word = 0; word < ibf_slot_words(self); word++) {
        uint16_t found[64 / GROUP][TARGETS];
        for (unsigned group = 0; group < 64 / GROUP; group++) {
            const unsigned first = MIN(64 * word + GROUP * group, self->link_count);
            gather(ladder, sw, links + first, MIN(GROUP, self->link_count - first),
                   (IbfLengths *)found[group]);
        }
        uint64_t *bits = ladder->candidates.bits + (size_t)word * TARGETS;
#pragma omp simd
        for (size_t t = 0; t < TARGETS; t++)
            bits[t] = (found[0][t] | (uint32_t)found[1][t] << GROUP) |
                      (uint64_t)(found[2][t] | (uint32_t)found[3][t] << GROUP) << 2 * GROUP;
    }
}
