#include "routing/ladder.h"

#include <string.h>

enum {
    TARGETS = IBF_LADDER_TARGETS,
    FAR = UINT16_MAX - 2, /* no path; there is room to add one */
    NEVER = UINT16_MAX,   /* equals no length */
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

/* Unrolled, these loops keep their small arrays in vector registers. */
#define EACH_TARGET _Pragma("GCC unroll 4") for (size_t t = 0; t < TARGETS; t++)

IBF_INLINE void measure_descent(const IbfLadder *ladder, uint32_t sw, uint32_t first)
{
    uint16_t least[TARGETS];
    EACH_TARGET
        least[t] = FAR - 1;
    IBF_EACH_LINK (link, ladder->plane, sw) {
        const uint16_t *descent = ladder->descent[link->to];
        if (ladder->place[link->to] > ladder->place[sw])
            EACH_TARGET
                least[t] = MIN(least[t], descent[t]);
    }
    EACH_TARGET
        ladder->descent[sw][t] = (uint16_t)(least[t] + 1);
    if (sw - first < TARGETS)
        ladder->descent[sw][sw - first] = 0;
}

/* A table cannot tell where a packet came from, so a switch that others descend through must not
 * climb. It is held to that only if descending is shorter, or an earlier switch counts on it. */
IBF_INLINE void settle(const IbfLadder *ladder, uint32_t sw)
{
    uint16_t climb[TARGETS], farther[TARGETS], needed[TARGETS];
    EACH_TARGET {
        climb[t] = FAR;
        farther[t] = (uint16_t)(ladder->descent[sw][t] + 1);
        needed[t] = 0;
    }
    IBF_EACH_LINK (link, ladder->plane, sw) {
        const uint16_t *length = ladder->length[link->to], *descent = ladder->descent[link->to];
        if (ladder->place[link->to] < ladder->place[sw])
            EACH_TARGET {
                climb[t] = MIN(climb[t], length[t]);
                needed[t] |= descent[t] == farther[t] ? UINT16_MAX : 0;
            }
    }
    uint16_t *restrict length = ladder->length[sw], *restrict descent = ladder->descent[sw];
    EACH_TARGET {
        const uint16_t own = (uint16_t)(farther[t] - 1), limit = climb[t] | needed[t];
        length[t] = own <= limit ? own : (uint16_t)(climb[t] + 1);
        descent[t] = own <= limit ? own : FAR;
    }
}

IBF_VECTORISED void ibf_ladder_aim(IbfLadder *ladder, uint32_t first)
{
    for (uint32_t i = ladder->plane->switch_count; i-- > 0;)
        measure_descent(ladder, ladder->order[i], first);
    for (uint32_t i = 0; i < ladder->plane->switch_count; i++)
        settle(ladder, ladder->order[i]);
}

IBF_VECTORISED void ibf_ladder_find_candidates(IbfLadder *ladder, uint32_t sw)
{
    const IbfSwitch *self = &ladder->plane->switches[sw];
    const IbfLink *links = &ladder->plane->links[self->first_link];
    uint16_t below[TARGETS], above[TARGETS];
    EACH_TARGET {
        below[t] = (uint16_t)(ladder->length[sw][t] - 1);
        above[t] = ladder->descent[sw][t] == FAR ? below[t] : NEVER;
    }
    memset(ladder->candidates.bits, 0, ibf_slot_words(self) * sizeof(uint64_t[TARGETS]));
    for (unsigned group = 0; group < self->link_count; group += GROUP) {
        uint16_t found[TARGETS] = {0};
        for (unsigned slot = MIN(group + GROUP, self->link_count); slot-- > group;) {
            const uint16_t to = links[slot].to;
            const bool climbs = ladder->place[to] < ladder->place[sw];
            const uint16_t *theirs = climbs ? ladder->length[to] : ladder->descent[to];
            const uint16_t *wanted = climbs ? above : below;
            EACH_TARGET
                found[t] = (uint16_t)(2 * found[t] + (theirs[t] == wanted[t]));
        }
        uint64_t *bits = ladder->candidates.bits + (size_t)group / 64 * TARGETS;
        EACH_TARGET
            bits[t] |= (uint64_t)found[t] << group % 64;
    }
}
