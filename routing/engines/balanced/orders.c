#include "routing/engines/balanced/orders.h"

#include "ibsim/base/random.h"
#include "routing/paths/up_down.h"

uint16_t *ibf_max_adjacency_order_new(const IbfBalanceInput *input, uint32_t variant)
{
    const IbfPlane *plane = input->plane;
    uint64_t random = ibf_mix((uint64_t)input->task->options->seed << 32 | variant);
    uint16_t *order = g_new0(uint16_t, plane->switch_count);
    g_autofree bool *placed = g_new0(bool, plane->switch_count);
    /* A switch waits in the queue for its number of links to placed ones. */
    g_autofree uint8_t *links = g_new0(uint8_t, plane->switch_count);
    g_autofree GList *entries = g_new0(GList, plane->switch_count);
    GQueue waiting[IBF_MAX_NODE_PORTS + 1] = {G_QUEUE_INIT};
    unsigned most = 0;
    g_queue_push_head_link(waiting, &entries[ibf_random_below(&random, plane->switch_count)]);
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        while (!waiting[most].length)
            most--;
        const uint16_t s = order[i] = (uint16_t)(g_queue_pop_head_link(&waiting[most]) - entries);
        const IbfSwitch *sw = &plane->switches[s];
        placed[s] = true;
        uint32_t slots[IBF_MAX_NODE_PORTS];
        ibf_random_order(&random, slots, sw->link_count);
        for (unsigned n = 0; n < sw->link_count; n++) {
            const uint16_t to = plane->links[sw->first_link + slots[n]].to;
            if (placed[to])
                continue;
            if (links[to]++)
                g_queue_unlink(&waiting[links[to] - 1], &entries[to]);
            (variant % 2 ? g_queue_push_head_link : g_queue_push_tail_link)(&waiting[links[to]],
                                                                            &entries[to]);
            most = MAX(most, links[to]);
        }
    }
    return order;
}

uint32_t *ibf_up_down_ranks_new(const IbfPlane *plane, const uint16_t *order, bool reversed)
{
    const uint32_t count = plane->switch_count;
    uint32_t *rank = g_new0(uint32_t, plane->link_count);
    g_autofree bool *placed = g_new0(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t s = order[reversed ? count - 1 - i : i];
        IBF_EACH_LINK (link, plane, s)
            rank[link - plane->links] = placed[link->to] ? count - i : count + 1 + i;
        placed[s] = true;
    }
    return rank;
}

/* The trees of a target go round the links that the switch may take. */
static void pick_links(const IbfForest *forest, uint32_t sw, uint32_t target, IbfSlots allowed)
{
    IbfSlots left = allowed;
    uint64_t random = (uint64_t)sw << 32 | target;
    for (unsigned skip = ibf_random_below(&random, ibf_slots_count(left, IBF_SLOT_WORDS)); skip--;)
        ibf_slots_take(&left, IBF_SLOT_WORDS);
    for (uint32_t tree = forest->first_tree[target]; tree < forest->first_tree[target + 1];
         tree++) {
        left = ibf_slots_any(left, IBF_SLOT_WORDS) ? left : allowed;
        ibf_forest_slots(forest, tree)[sw] = (uint8_t)ibf_slots_take(&left, IBF_SLOT_WORDS);
    }
}

IBF_VECTORISED static void fill_trees(const void *data, const IbfCandidates *candidates,
                                      uint32_t sw, uint32_t first)
{
    const IbfForest *forest = data;
    const IbfPlane *plane = forest->input->plane;
    const unsigned words = ibf_slot_words(&plane->switches[sw]);
    for (uint32_t t = first; t < MIN(first + IBF_UP_DOWN_TARGETS, plane->switch_count); t++)
        if (t != sw)
            pick_links(forest, sw, t, ibf_candidates_get(candidates, t - first, words));
}

IbfForest *ibf_up_down_forest_new(const IbfBalanceInput *input, const uint16_t *order)
{
    const IbfPlane *plane = input->plane;
    IbfForest *forest = ibf_forest_new(input, input->most_lids);
    ibf_up_down_visit(plane, order, ibf_forest_threads(forest), NULL, NULL, fill_trees, forest);
    ibf_forest_count_load(forest);
    ibf_forest_add_lane(forest, ibf_up_down_ranks_new(plane, order, false));
    return forest;
}
