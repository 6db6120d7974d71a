#include "routing/paths/tree.h"

#include <string.h>

enum {
    ON_TRAIL = IBF_TREE_BROKEN - 1
};

void ibf_tree_init(IbfTree *tree, const IbfPlane *plane)
{
    *tree = (IbfTree){
        .plane = plane,
        .hops = g_new(uint16_t, plane->switch_count),
        .steps = g_new(IbfTreeStep, plane->switch_count),
        .culprit = g_new(uint16_t, plane->switch_count),
        .trail = g_new(IbfTreeStep, plane->switch_count),
    };
}

void ibf_tree_clear(IbfTree *tree)
{
    g_free(tree->hops);
    g_free(tree->steps);
    g_free(tree->culprit);
    g_free(tree->trail);
}

/* The trail ends in nothing, in a switch known to be broken, or in itself. */
static void break_trail(IbfTree *tree, uint32_t length)
{
    const IbfTreeStep *last = &tree->trail[length - 1];
    uint16_t culprit = last->sw;
    if (last->next != IBF_NO_SWITCH && tree->hops[last->next] == IBF_TREE_BROKEN)
        culprit = tree->culprit[last->next];
    else if (last->next != IBF_NO_SWITCH)
        for (const IbfTreeStep *step = last; step->sw != last->next; step--)
            culprit = MIN(culprit, step[-1].sw);
    for (uint32_t i = 0; i < length; i++) {
        tree->hops[tree->trail[i].sw] = IBF_TREE_BROKEN;
        tree->culprit[tree->trail[i].sw] = culprit;
    }
    tree->broken = true;
}

/* Walks until it meets a switch whose fate is known, and hands that fate back along the way. */
static void follow_trail(IbfTree *tree, const uint8_t *entries, size_t stride, uint16_t sw)
{
    uint32_t length = 0;
    do {
        const uint8_t port = entries[sw * stride];
        const uint16_t next = tree->plane->neighbour[sw][port];
        tree->hops[sw] = ON_TRAIL;
        tree->trail[length++] = (IbfTreeStep){sw, next, port};
        sw = next;
    } while (sw != IBF_NO_SWITCH && tree->hops[sw] == IBF_TREE_UNSEEN);
    if (sw == IBF_NO_SWITCH || !ibf_tree_arrives(tree, sw)) {
        break_trail(tree, length);
        return;
    }
    for (uint16_t hops = tree->hops[sw]; length > 0;) {
        const IbfTreeStep step = tree->trail[--length];
        tree->hops[step.sw] = ++hops;
        tree->steps[tree->count++] = step;
    }
}

void ibf_tree_follow(IbfTree *tree, const IbfTables *tables, const IbfDestination *destination,
                     uint32_t column, const uint16_t *sources, uint32_t source_count)
{
    const uint8_t *entries = tables->entries + column;
    const size_t stride = tables->stride;
    const IbfPlane plane = *tree->plane;
    uint16_t *hops = tree->hops;
    IbfTreeStep *steps = tree->steps;
    memset(hops, 0, tree->plane->switch_count * sizeof *hops);
    tree->broken = false;
    uint32_t count = 0;
    if (entries[destination->sw * stride] == destination->sw_port) {
        hops[destination->sw] = 1;
        steps[count++] = (IbfTreeStep){destination->sw, IBF_NO_SWITCH, destination->sw_port};
    }
    for (uint32_t i = 0; i < source_count; i++) {
        const uint16_t sw = sources[i];
        if (hops[sw] != IBF_TREE_UNSEEN)
            continue;
        /* Most sources join the tree in one step. */
        const uint8_t port = entries[sw * stride];
        const uint16_t next = plane.neighbour[sw][port];
        if (next != IBF_NO_SWITCH && (uint16_t)(hops[next] - 1) < ON_TRAIL - 1) {
            hops[sw] = (uint16_t)(hops[next] + 1);
            steps[count++] = (IbfTreeStep){sw, next, port};
        } else {
            tree->count = count;
            follow_trail(tree, entries, stride, sw);
            count = tree->count;
        }
    }
    tree->count = count;
}
