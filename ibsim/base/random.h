/* SplitMix64: random numbers that are the same on every machine, and cost nothing to seed. */
#pragma once

#include <ibfab/base.h>

/* Scatters the bits of a number, for a hash or a seed. */
static inline uint64_t ibf_mix(uint64_t value)
{
    value += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

/* The state is any number. */
static inline uint64_t ibf_random_next(uint64_t *state)
{
    const uint64_t value = ibf_mix(*state);
    *state += UINT64_C(0x9E3779B97F4A7C15);
    return value;
}

/* From 0 to end - 1. */
static inline uint32_t ibf_random_below(uint64_t *state, uint32_t end)
{
    return (uint32_t)((ibf_random_next(state) >> 32) * end >> 32);
}

/* Fills order with 0 to count - 1, shuffled. */
static inline void ibf_random_order(uint64_t *state, uint32_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = ibf_random_below(state, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}
