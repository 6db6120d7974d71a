#include "analysis/path/histogram.h"

#include <string.h>

void ibf_histogram_grow(IbfHistogram *histogram, uint32_t size)
{
    if (size <= histogram->size)
        return;
    size = MAX(size, histogram->size + histogram->size / 2);
    histogram->count = g_renew(uint64_t, histogram->count, size);
    memset(histogram->count + histogram->size, 0, (size - histogram->size) * sizeof(uint64_t));
    histogram->size = size;
}

void ibf_histogram_merge(IbfHistogram *histogram, const IbfHistogram *other)
{
    ibf_histogram_grow(histogram, other->size);
    for (uint32_t bin = 0; bin < other->size; bin++)
        histogram->count[bin] += other->count[bin];
}

void ibf_histogram_add_tree(IbfHistogram *histogram, const IbfTree *tree, uint32_t destination)
{
    /* Neighbouring switches mostly agree, so they are added together. */
    const IbfPlane *plane = tree->plane;
    uint32_t hops = 1, hosts = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        const uint16_t sw = tree->steps[i].sw;
        if (tree->hops[sw] != hops) {
            ibf_histogram_add(histogram, hops, hosts);
            hops = tree->hops[sw];
            hosts = 0;
        }
        hosts += plane->switches[sw].host_count;
    }
    ibf_histogram_add(histogram, hops, hosts);
    if (tree->count)
        ibf_histogram_add(histogram, 1, ibf_senders(plane, tree->steps[0].sw, destination));
}

void ibf_histogram_add_batch(IbfHistogram *histogram, const IbfTreeBatch *batch, uint64_t columns)
{
    const uint64_t trees = (uint64_t)__builtin_popcountll(columns & batch->shortest);
    for (uint32_t away = 0; trees && away < batch->reach; away++)
        if (batch->hosts_at[away])
            ibf_histogram_add(histogram, away + 1, trees * (batch->hosts_at[away] - !away));
}

void ibf_histogram_clear(IbfHistogram *histogram)
{
    g_free(histogram->count);
    *histogram = (IbfHistogram){0};
}

uint64_t ibf_histogram_get(const IbfHistogram *histogram, uint32_t bin)
{
    return bin < histogram->size ? histogram->count[bin] : 0;
}

uint64_t ibf_histogram_total(const IbfHistogram *histogram)
{
    uint64_t total = 0;
    for (uint32_t bin = 0; bin < histogram->size; bin++)
        total += histogram->count[bin];
    return total;
}
