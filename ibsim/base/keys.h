/* Sorting by packed keys, and merging sets of small numbers. */
#pragma once

#include <ibfab/base.h>

/* In rising order. A key usually carries its item in its low bits. O(count). */
void ibf_sort_keys(uint64_t *keys, size_t count);

/* `count` sets of one number each, as each number's parent. The caller frees it. */
uint32_t *ibf_sets_new(uint32_t count);

/* The lowest member of a number's set. */
static inline uint32_t ibf_sets_find(uint32_t *sets, uint32_t member)
{
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

static inline void ibf_sets_join(uint32_t *sets, uint32_t a, uint32_t b)
{
    a = ibf_sets_find(sets, a);
    b = ibf_sets_find(sets, b);
    sets[MAX(a, b)] = MIN(a, b);
}
