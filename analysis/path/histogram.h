/* Histograms that grow as they are filled. All zero is an empty one. */
#pragma once

#include <ibfab/stat.h>

#include "routing/paths/tree.h"
#include "routing/paths/tree_batch.h"

void ibf_histogram_grow(IbfHistogram *histogram, uint32_t size);
void ibf_histogram_merge(IbfHistogram *histogram, const IbfHistogram *other);
void ibf_histogram_clear(IbfHistogram *histogram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfHistogram, ibf_histogram_clear)

static inline void ibf_histogram_add(IbfHistogram *histogram, uint32_t bin, uint64_t count)
{
    if (G_UNLIKELY(bin >= histogram->size))
        ibf_histogram_grow(histogram, bin + 1);
    histogram->count[bin] += count;
}

/* Adds the hosts whose paths arrive by a tree, by their hops. */
void ibf_histogram_add_tree(IbfHistogram *histogram, const IbfTree *tree, uint32_t destination);

/* The same for those of a batch's shortest columns that have a bit here. */
void ibf_histogram_add_batch(IbfHistogram *histogram, const IbfTreeBatch *batch, uint64_t columns);

uint64_t ibf_histogram_total(const IbfHistogram *histogram);
