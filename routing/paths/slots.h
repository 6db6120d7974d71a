/* Sets of a switch's links, a bit for each slot. `words` is how many words are in use. Hot loops
 * are compiled twice, with the constants 1 and IBF_SLOT_WORDS; see ibf_slot_words(). */
#pragma once

#include "ibsim/base/machine.h"
#include "ibsim/graph.h"

enum {
    IBF_SLOT_WORDS = 4
};

typedef struct {
    uint64_t word[IBF_SLOT_WORDS];
} IbfSlots;

static inline unsigned ibf_slot_words(const IbfSwitch *sw)
{
    return sw->link_count <= 64 ? 1 : IBF_SLOT_WORDS;
}

IBF_INLINE void ibf_slots_add(IbfSlots *set, unsigned slot)
{
    set->word[slot / 64] |= UINT64_C(1) << slot % 64;
}

IBF_INLINE void ibf_slots_remove(IbfSlots *set, unsigned slot, unsigned words)
{
    set->word[words == 1 ? 0 : slot / 64] &= ~(UINT64_C(1) << slot % 64);
}

IBF_INLINE bool ibf_slots_has(IbfSlots set, unsigned slot, unsigned words)
{
    return set.word[words == 1 ? 0 : slot / 64] >> slot % 64 & 1;
}

IBF_INLINE bool ibf_slots_any(IbfSlots set, unsigned words)
{
    uint64_t any = 0;
    for (unsigned w = 0; w < words; w++)
        any |= set.word[w];
    return any != 0;
}

IBF_INLINE bool ibf_slots_equal(IbfSlots a, IbfSlots b, unsigned words)
{
    uint64_t differ = 0;
    for (unsigned w = 0; w < words; w++)
        differ |= a.word[w] ^ b.word[w];
    return differ == 0;
}

IBF_INLINE unsigned ibf_slots_count(IbfSlots set, unsigned words)
{
    int count = 0;
    for (unsigned w = 0; w < words; w++)
        count += __builtin_popcountll(set.word[w]);
    return (unsigned)count;
}

IBF_INLINE IbfSlots ibf_slots_and(IbfSlots a, IbfSlots b, unsigned words)
{
    for (unsigned w = 0; w < words; w++)
        a.word[w] &= b.word[w];
    return a;
}

IBF_INLINE IbfSlots ibf_slots_without(IbfSlots a, IbfSlots b, unsigned words)
{
    for (unsigned w = 0; w < words; w++)
        a.word[w] &= ~b.word[w];
    return a;
}

/* Removes the lowest slot of a set that is not empty, and returns it. */
IBF_INLINE unsigned ibf_slots_take(IbfSlots *set, unsigned words)
{
    unsigned w = 0;
    while (w + 1 < words && !set->word[w])
        w++;
    const unsigned slot = 64 * w + (unsigned)__builtin_ctzll(set->word[w]);
    set->word[w] &= set->word[w] - 1;
    return slot;
}

IBF_INLINE unsigned ibf_slots_first(IbfSlots set, unsigned words)
{
    return ibf_slots_take(&set, words);
}
