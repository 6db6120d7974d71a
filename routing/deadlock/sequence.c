#include "routing/deadlock/sequence.h"

/* Spaces so many items evenly between two others. */
static void spread(IbfSequence *sequence, uint32_t low, uint32_t high, uint32_t items)
{
    const uint32_t gap = (sequence->label[high] - sequence->label[low]) / (items + 1);
    for (uint32_t item = low; sequence->next[item] != high; item = sequence->next[item])
        sequence->label[sequence->next[item]] = sequence->label[item] + gap;
}

void ibf_sequence_init(IbfSequence *sequence, uint32_t count, IbfArena *arena)
{
    const uint32_t head = count, tail = count + 1;
    *sequence =
        (IbfSequence){IBF_NEW0(arena, uint32_t, count + 2), IBF_NEW0(arena, uint32_t, count + 2),
                      IBF_NEW0(arena, uint32_t, count + 2), count};
    for (uint32_t i = 0; i <= count; i++) {
        const uint32_t earlier = i ? i - 1 : head, later = i < count ? i : tail;
        sequence->next[earlier] = later;
        sequence->previous[later] = earlier;
    }
    sequence->label[tail] = UINT32_MAX;
    spread(sequence, head, tail, count);
}

void ibf_sequence_move(IbfSequence *sequence, uint32_t item, uint32_t before)
{
    uint32_t *next = sequence->next, *previous = sequence->previous;
    next[previous[item]] = next[item];
    previous[next[item]] = previous[item];
    next[item] = before;
    previous[item] = previous[before];
    next[previous[before]] = item;
    previous[before] = item;
}

/* As Dietz and Sleator showed, little is relabelled on average if a stretch of n items is widened
 * until it spans n squared labels. */
void ibf_sequence_relabel(IbfSequence *sequence, uint32_t before, uint32_t moved)
{
    const uint32_t head = sequence->count, tail = head + 1;
    uint32_t low = sequence->previous[before], high = before, items = 0;
    for (; items < moved; items++)
        low = sequence->previous[low];
    while (items < sequence->count &&
           sequence->label[high] - sequence->label[low] <= (uint64_t)items * items) {
        items += (uint32_t)(low != head) + (high != tail);
        low = low == head ? low : sequence->previous[low];
        high = high == tail ? high : sequence->next[high];
    }
    spread(sequence, low, high, items);
}
