/* Choosing the least loaded of a switch's candidate links, the lowest on ties.
 *
 * The candidates seldom change from one LID to the next, so the chooser keeps the set of those at
 * the least load and hands them out in turn. Loads are compared again only when that set runs out.
 */
#pragma once

#include <string.h>

#include "routing/paths/slots.h"

typedef struct {
    IbfSlots among; /* the candidates */
    IbfSlots least; /* those at the least load; empty when that is not known */
    bool even;      /* the other candidates have just one more, so all are next at the least */
    uint32_t load[256];
    uint8_t port[256]; /* by slot */
} IbfChooser;

static inline void ibf_chooser_init(IbfChooser *chooser, const IbfPlane *plane, uint32_t sw)
{
    const IbfSwitch *self = &plane->switches[sw];
    *chooser = (IbfChooser){0};
    for (unsigned slot = 0; slot < self->link_count; slot++)
        chooser->port[slot] = plane->links[self->first_link + slot].port;
}

/* The members of a set that have its least load. */
IBF_INLINE IbfSlots ibf_chooser_lightest(const IbfChooser *chooser, IbfSlots set, unsigned words)
{
    uint32_t least = UINT32_MAX, most = 0;
    for (unsigned w = 0; w < words; w++)
        for (uint64_t rest = set.word[w]; rest; rest &= rest - 1) {
            const uint32_t load = chooser->load[64 * w + (unsigned)__builtin_ctzll(rest)];
            least = MIN(least, load);
            most = MAX(most, load);
        }
    for (unsigned w = 0; least != most && w < words; w++)
        for (uint64_t rest = set.word[w]; rest; rest &= rest - 1)
            if (chooser->load[64 * w + (unsigned)__builtin_ctzll(rest)] != least)
                set.word[w] ^= rest & -rest;
    return set;
}

IBF_INLINE void ibf_chooser_offer(IbfChooser *chooser, IbfSlots candidates, unsigned words)
{
    if (!ibf_slots_equal(candidates, chooser->among, words)) {
        chooser->among = candidates;
        chooser->least = (IbfSlots){{0}};
        chooser->even = false;
    }
}

IBF_INLINE IbfSlots ibf_chooser_next_round(IbfChooser *chooser, unsigned words)
{
    if (chooser->even)
        return chooser->among;
    const IbfSlots least = ibf_chooser_lightest(chooser, chooser->among, words);
    chooser->even = ibf_slots_equal(least, chooser->among, words);
    return least;
}

/* The lightest members of a part of the candidates, which must not be empty. */
IBF_INLINE IbfSlots ibf_chooser_best(IbfChooser *chooser, IbfSlots part, unsigned words)
{
    if (!ibf_slots_any(chooser->least, words))
        chooser->least = ibf_chooser_next_round(chooser, words);
    const IbfSlots best = ibf_slots_and(chooser->least, part, words);
    return ibf_slots_any(best, words) ? best : ibf_chooser_lightest(chooser, part, words);
}

IBF_INLINE void ibf_chooser_load(IbfChooser *chooser, unsigned slot, unsigned words)
{
    chooser->load[slot]++;
    chooser->even &= ibf_slots_has(chooser->least, slot, words);
    ibf_slots_remove(&chooser->least, slot, words);
}

/* Adds so many LIDs to a link that need not be among the candidates. */
IBF_INLINE void ibf_chooser_load_by(IbfChooser *chooser, unsigned slot, uint32_t count,
                                    unsigned words)
{
    chooser->load[slot] += count;
    /* Without a branch, which on an irregular fabric would go either way. */
    const bool apart = !ibf_slots_has(chooser->among, slot, words);
    for (unsigned w = 0; w < words; w++)
        chooser->least.word[w] &= -(uint64_t)apart;
    chooser->even &= apart;
}

/* Once all candidates have the same load, each round is like the last. Routes as many whole rounds
 * as fit in `count` LIDs, at least one, and returns how many LIDs that was. */
IBF_INLINE uint32_t ibf_chooser_repeat(IbfChooser *chooser, uint8_t *entries, uint32_t count,
                                       unsigned words)
{
    const uint32_t rounds = count / ibf_slots_count(chooser->among, words);
    uint32_t done = 0;
    for (IbfSlots rest = chooser->among; ibf_slots_any(rest, words);) {
        const unsigned slot = ibf_slots_take(&rest, words);
        chooser->load[slot] += rounds;
        entries[done++] = chooser->port[slot];
    }
    const uint32_t total = rounds * done;
    for (; done < total; done *= 2)
        memcpy(entries + done, entries, MIN(done, total - done));
    return total;
}

/* Routes `count` LIDs in turn over the candidates, of which there must be some. Each adds to the
 * load of its link if `loads` is true. */
IBF_INLINE void ibf_chooser_spread(IbfChooser *chooser, uint8_t *restrict entries, uint32_t count,
                                   bool loads, unsigned words)
{
    if (!loads || ibf_slots_count(chooser->among, words) == 1) {
        const unsigned slot =
            ibf_slots_first(ibf_chooser_best(chooser, chooser->among, words), words);
        chooser->load[slot] += loads ? count : 0;
        memset(entries, chooser->port[slot], count);
        return;
    }
    IbfSlots least = chooser->least;
    for (uint32_t i = 0; i < count; i++) {
        if (!ibf_slots_any(least, words)) {
            least = ibf_chooser_next_round(chooser, words);
            /* One LID is left over, for the rest of this step. */
            if (chooser->even && count - i > 2 * ibf_slots_count(least, words))
                i += ibf_chooser_repeat(chooser, entries + i, count - i - 1, words);
        }
        const unsigned slot = ibf_slots_take(&least, words);
        chooser->load[slot]++;
        entries[i] = chooser->port[slot];
    }
    chooser->least = least;
}
