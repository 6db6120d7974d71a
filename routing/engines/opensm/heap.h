/* A 4-ary min-heap that settles ties as OpenSM's does, since they decide sssp's paths. */
#pragma once

#include <string.h>

#include "ibsim/base/machine.h"

/* An element is a key in the high 48 bits and an item in the low 16. */
#define IBF_HEAP_ITEM UINT64_C(0xFFFF)
#define IBF_HEAP_INFINITE ((UINT64_C(1) << 48) - 2)

enum {
    IBF_HEAP_ARITY = 4
};

typedef struct {
    /* With room for IBF_HEAP_ARITY more, which have all bits set and so are never the least. */
    uint64_t *elements;
    uint16_t *places; /* by item */
    uint32_t count;
} IbfHeap;

IBF_INLINE void ibf_heap_put(IbfHeap *heap, size_t place, uint64_t element)
{
    heap->elements[place] = element;
    heap->places[element & IBF_HEAP_ITEM] = (uint16_t)place;
}

/* Puts in the items, in this order, with infinite keys. */
IBF_INLINE void ibf_heap_fill(IbfHeap *heap, const uint16_t *items, uint32_t count)
{
    heap->count = count;
    for (uint32_t place = 0; place < count; place++)
        ibf_heap_put(heap, place, IBF_HEAP_INFINITE << 16 | items[place]);
    memset(heap->elements + count, 0xFF, IBF_HEAP_ARITY * sizeof *heap->elements);
}

/* The item rises only past greater keys. */
IBF_INLINE void ibf_heap_lower(IbfHeap *heap, uint16_t item, uint64_t key)
{
    size_t place = heap->places[item];
    while (place > 0) {
        const size_t parent = (place - 1) / IBF_HEAP_ARITY;
        if (heap->elements[parent] >> 16 <= key)
            break;
        ibf_heap_put(heap, place, heap->elements[parent]);
        place = parent;
    }
    ibf_heap_put(heap, place, key << 16 | item);
}

/* Removes the top item. The last one takes its place, and sinks while it is greater than its least
 * child, which on ties is the last. */
IBF_INLINE uint16_t ibf_heap_take(IbfHeap *heap)
{
    uint64_t *elements = heap->elements;
    const uint64_t top = elements[0], last = elements[--heap->count];
    const size_t count = heap->count;
    size_t place = 0;
    elements[count] = UINT64_MAX;
    for (size_t first = 1; first < count; first = place * IBF_HEAP_ARITY + 1) {
        /* In place of its item each child gets a number that falls, so one minimum finds it. */
        const uint64_t a = elements[first] | IBF_HEAP_ITEM;
        const uint64_t b = (elements[first + 1] | IBF_HEAP_ITEM) - 1;
        const uint64_t c = (elements[first + 2] | IBF_HEAP_ITEM) - 2;
        const uint64_t d = (elements[first + 3] | IBF_HEAP_ITEM) - 3;
        const uint64_t left = MIN(a, b), right = MIN(c, d), least = MIN(left, right);
        if (least >> 16 >= last >> 16)
            break;
        const size_t child = first + (~least & (IBF_HEAP_ARITY - 1));
        ibf_heap_put(heap, place, elements[child]);
        place = child;
    }
    ibf_heap_put(heap, place, last);
    return (uint16_t)top;
}
