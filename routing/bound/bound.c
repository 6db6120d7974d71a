#include "routing/bound/proofs.h"

enum {
    LEAST_BUDGET = 1 << 20,
    ENTRIES_PER_VISIT = 8,
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void offer_mean(IbfProofs *proofs)
{
    const IbfPlane *plane = proofs->plane;
    uint64_t crossings = 0;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const uint16_t *row = ibf_distances_from(proofs->distances, plane->leaves[i]);
        uint64_t sum = 0;
        for (uint32_t j = 0; j < plane->leaf_count; j++)
            sum += (uint64_t)plane->switches[plane->leaves[j]].column_count * row[plane->leaves[j]];
        crossings += sum * plane->switches[plane->leaves[i]].host_count;
    }
    ibf_proofs_offer(proofs, crossings, plane->link_count, "mean load");
}

/* A leaf sends each LID by one link, for all of its hosts at once. If it has only one neighbour,
 * that does the same for all other hosts. */
static void offer_leaves(IbfProofs *proofs)
{
    const IbfPlane *plane = proofs->plane;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const uint16_t sw = plane->leaves[i];
        const IbfSwitch *leaf = &plane->switches[sw];
        uint64_t links = 0;
        uint16_t neighbour = IBF_NO_SWITCH;
        bool only_one = true;
        for (uint32_t slot = 0; slot < leaf->link_count; slot++) {
            const uint16_t to = plane->links[leaf->first_link + slot].to;
            if (to == sw)
                continue;
            only_one &= !links++ || to == neighbour;
            neighbour = to;
        }
        if (!links)
            continue;
        const uint64_t lids = plane->host_column_count - leaf->column_count;
        ibf_proofs_offer(proofs, leaf->host_count * ((lids + links - 1) / links), 1, "leaf links");
        const uint64_t others = plane->host_count - leaf->host_count;
        const uint64_t shares =
            only_one ? (leaf->column_count + links - 1) / links * links : leaf->column_count;
        ibf_proofs_offer(proofs, others * shares, links, "leaf links");
    }
}

IbfLoadBound ibf_link_load_bound(const IbfPlane *plane, const IbfDistances *distances,
                                 uint64_t achieved)
{
    const uint64_t entries = (uint64_t)plane->switch_count * plane->host_column_count;
    IbfProofs proofs = {plane,    distances, {0, "mean load"},
                        achieved, 0,         LEAST_BUDGET + entries / ENTRIES_PER_VISIT};
    if (plane->leaf_count < 2)
        return proofs.best;
    for (uint32_t i = 0; i < plane->leaf_count; i++)
        proofs.load_unit =
            common_divisor(proofs.load_unit, plane->switches[plane->leaves[i]].host_count);
    offer_mean(&proofs);
    offer_leaves(&proofs);
    if (!ibf_proofs_are_done(&proofs))
        ibf_search_cuts(&proofs);
    if (!ibf_proofs_are_done(&proofs))
        ibf_search_weights(&proofs);
    return proofs.best;
}
