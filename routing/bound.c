#include "routing/bound.h"

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

IbfLoadBound ibf_link_load_bound(const IbfPlane *plane, const IbfDistances *distances,
                                 uint64_t achieved)
{
    IbfLoadBound best = {0, "mean load"};
    if (plane->leaf_count < 2)
        return best;
    uint64_t crossings = 0;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const uint16_t *row = ibf_distances_from(distances, plane->leaves[i]);
        for (uint32_t j = 0; j < plane->leaf_count; j++)
            crossings += (uint64_t)plane->switches[plane->leaves[i]].host_count *
                         plane->switches[plane->leaves[j]].column_count * row[plane->leaves[j]];
    }
    best.load = divide_up(crossings, plane->link_count);
    for (uint32_t i = 0; i < plane->leaf_count && best.load != achieved; i++) {
        const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
        const uint64_t load =
            leaf->host_count *
            divide_up(plane->host_column_count - leaf->column_count, leaf->link_count);
        if (load > best.load)
            best = (IbfLoadBound){load, "leaf links"};
    }
    return best;
}
