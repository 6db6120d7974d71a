/* The fewest sets that together hold every element that any holds. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    GArray *chosen; /* of uint32_t: the sets of one smallest cover; earlier sets win ties */
    /* By set. A chosen set stands for itself. One that is in another cover of that size stands for
     * the chosen set that it overlaps most. Any other has UINT32_MAX. */
    uint32_t *stands_for;
    bool proven; /* false if the search ran out of budget, and a smaller cover may exist */
} IbfCover;

/* Each set is an array of uint32_t: its elements, in rising order and below element_count. */
void ibf_cover_init(IbfCover *cover, const GPtrArray *sets, uint32_t element_count);
void ibf_cover_clear(IbfCover *cover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfCover, ibf_cover_clear)
