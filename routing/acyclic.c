/* Pearce and Kelly's dynamic topological order. A turn that goes against the order can only affect
 * the links placed between its ends, so only those are searched and moved. */
#include "routing/acyclic.h"

#include <stdlib.h>

void ibf_acyclic_init(IbfAcyclic *lane, const IbfPlane *plane)
{
    const unsigned words = ibf_plane_slot_words(plane);
    const size_t links = plane->link_count;
    *lane = (IbfAcyclic){
        .plane = plane,
        .words = words,
        .taken = g_new0(uint64_t, links * words),
        .barred = g_new0(uint64_t, links * words),
        .feeders = g_new0(uint64_t, links * words),
        .place = g_new(uint32_t, links),
        .seen = g_new0(bool, links),
        .found = g_new(uint64_t, links),
    };
    for (uint32_t link = 0; link < links; link++)
        lane->place[link] = link;
}

void ibf_acyclic_clear(IbfAcyclic *lane)
{
    g_free(lane->taken);
    g_free(lane->barred);
    g_free(lane->feeders);
    g_free(lane->place);
    g_free(lane->seen);
    g_free(lane->found);
}

static uint32_t awaited(const IbfPlane *plane, IbfTurn turn)
{
    return plane->switches[plane->links[turn.link].to].first_link + turn.slot;
}

static void flip(const IbfAcyclic *lane, uint64_t *sets, uint32_t link, unsigned slot)
{
    sets[(size_t)link * lane->words + slot / 64] ^= UINT64_C(1) << slot % 64;
}

static void flip_turn(IbfAcyclic *lane, IbfTurn turn)
{
    const IbfPlane *plane = lane->plane;
    const IbfLink *held = &plane->links[turn.link];
    flip(lane, lane->taken, turn.link, turn.slot);
    flip(lane, lane->feeders, awaited(plane, turn),
         held->back - plane->switches[held->to].first_link);
}

static void note(IbfAcyclic *lane, uint32_t link, uint32_t *count)
{
    lane->seen[link] = true;
    lane->found[(*count)++] = (uint64_t)lane->place[link] << 32 | link;
}

/* Adds to `found` the links that can be reached from start, along turns or against them, without
 * passing the place of goal. Is true as soon as it meets goal itself. */
static bool search(IbfAcyclic *lane, uint32_t start, uint32_t goal, bool forward, uint32_t *count)
{
    const IbfPlane *plane = lane->plane;
    const uint64_t *sets = forward ? lane->taken : lane->feeders;
    const uint32_t limit = lane->place[goal];
    uint32_t next = *count;
    for (note(lane, start, count); next < *count; next++) {
        const uint32_t link = (uint32_t)lane->found[next];
        const IbfSwitch *sw =
            &plane->switches[forward ? plane->links[link].to : plane->links[link].from];
        for (unsigned w = 0; w < lane->words; w++) {
            for (uint64_t rest = sets[(size_t)link * lane->words + w]; rest; rest &= rest - 1) {
                const uint32_t out = sw->first_link + 64 * w + (unsigned)__builtin_ctzll(rest);
                const uint32_t other = forward ? out : plane->links[out].back;
                if (other == goal)
                    return true;
                if ((lane->place[other] < limit) == forward && !lane->seen[other])
                    note(lane, other, count);
            }
        }
    }
    return false;
}

static int compare_words(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The first `ahead` of the links found swap places with the rest; each part keeps its own order. */
static void exchange(IbfAcyclic *lane, uint32_t ahead, uint32_t count)
{
    uint64_t *found = lane->found;
    qsort(found, ahead, sizeof *found, compare_words);
    qsort(found + ahead, count - ahead, sizeof *found, compare_words);
    for (uint32_t i = 0, a = 0, b = ahead; i < count; i++) {
        const bool from_ahead = b == count || (a < ahead && found[a] < found[b]);
        const uint64_t lowest = from_ahead ? found[a++] : found[b++];
        lane->place[(uint32_t)found[(i + ahead) % count]] = (uint32_t)(lowest >> 32);
    }
}

/* Puts one link before another, unless the other already waits for it. */
static bool put_before(IbfAcyclic *lane, uint32_t from, uint32_t to)
{
    if (lane->place[from] < lane->place[to])
        return true;
    uint32_t count = 0;
    const bool loops = search(lane, to, from, true, &count);
    if (!loops) {
        const uint32_t ahead = count;
        search(lane, from, to, false, &count);
        exchange(lane, ahead, count);
    }
    for (uint32_t i = 0; i < count; i++)
        lane->seen[(uint32_t)lane->found[i]] = false;
    return !loops;
}

bool ibf_acyclic_take(IbfAcyclic *lane, IbfTurn *turns, uint32_t count)
{
    uint32_t added = 0;
    for (uint32_t i = 0; i < count; i++) {
        const IbfTurn turn = turns[i];
        const IbfTurnState state = ibf_acyclic_state(lane, turn);
        if (state == IBF_TURN_TAKEN)
            continue;
        if (state == IBF_TURN_BARRED || !put_before(lane, turn.link, awaited(lane->plane, turn))) {
            /* A loop through turns that are now given back proves nothing for later. */
            if (state == IBF_TURN_UNTRIED && !added)
                flip(lane, lane->barred, turn.link, turn.slot);
            while (added)
                flip_turn(lane, turns[--added]);
            return false;
        }
        flip_turn(lane, turn);
        turns[i] = turns[added];
        turns[added++] = turn;
    }
    return true;
}
