/* Cycle detection by an incremental topological order. The links are kept in an order in which each
 * comes before those that it waits for, which is possible just as long as there is no cycle. A new
 * turn that agrees with the order needs no work. For one that goes against it, the ordered two-way
 * search of Haeupler, Kavitha, Mathew, Sen and Tarjan runs: one side searches forward from the
 * awaited link and one backward from the held link, each nearest first. If they meet there is a
 * loop. Once they have passed each other there is none, and only what they saw has to move. */
#include "routing/deadlock/acyclic.h"

#include "ibsim/base/machine.h"

enum {
    FORWARD,
    BACKWARD,
    SIDES
};

void ibf_acyclic_init(IbfAcyclic *lane, const IbfPlane *plane, IbfArena *arena)
{
    const unsigned words = ibf_plane_slot_words(plane);
    const size_t links = plane->link_count;
    *lane = (IbfAcyclic){
        .plane = plane,
        .words = words,
        .taken = IBF_NEW0(arena, uint64_t, links * words),
        .barred = IBF_NEW0(arena, uint64_t, links * words),
        .feeders = IBF_NEW0(arena, uint64_t, links * words),
        .met = IBF_NEW0(arena, uint8_t, links),
        .scratch = {IBF_NEW(arena, uint64_t, links), IBF_NEW(arena, uint64_t, links)},
    };
    ibf_sequence_init(&lane->order, plane->link_count, arena);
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

/* One side of a search. An entry is a link in the low half and how far on it is in the high half.
 * Links wait in a heap at the start of the room, and are then listed from its end downward. */
typedef struct {
    uint64_t *heap, *done;
    uint32_t waiting;
} Side;

static void push(Side *side, uint64_t entry)
{
    uint32_t at = side->waiting++;
    for (; at && side->heap[(at - 1) / 2] > entry; at = (at - 1) / 2)
        side->heap[at] = side->heap[(at - 1) / 2];
    side->heap[at] = entry;
}

static uint32_t pop(Side *side)
{
    const uint64_t top = side->heap[0], last = side->heap[--side->waiting];
    uint32_t at = 0;
    for (uint32_t child = 1; child < side->waiting; at = child, child = 2 * at + 1) {
        child += side->heap[child + 1] < side->heap[child];
        if (side->heap[child] >= last)
            break;
        side->heap[at] = side->heap[child];
    }
    side->heap[at] = last;
    *--side->done = top;
    return (uint32_t)top;
}

IBF_INLINE uint64_t entry_for(const IbfAcyclic *lane, uint32_t link, unsigned way)
{
    const uint32_t label = lane->order.label[link];
    return (uint64_t)(way == FORWARD ? label : ~label) << 32 | link;
}

IBF_INLINE void meet(IbfAcyclic *lane, Side *side, uint32_t link, unsigned way)
{
    lane->met[link] = (uint8_t)(1U << way);
    push(side, entry_for(lane, link, way));
}

/* Follows the turns of a side's nearest link, as far as goal. Is true if it meets the other side.
 */
IBF_INLINE bool advance(IbfAcyclic *lane, Side *side, uint32_t goal, unsigned way)
{
    const IbfLink *links = lane->plane->links;
    const uint32_t link = pop(side);
    const uint32_t first =
        lane->plane->switches[way == FORWARD ? links[link].to : links[link].from].first_link;
    const uint64_t *set =
        (way == FORWARD ? lane->taken : lane->feeders) + (size_t)link * lane->words;
    const uint64_t limit = entry_for(lane, goal, way);
    for (unsigned w = 0; w < lane->words; w++) {
        for (uint64_t rest = set[w]; rest; rest &= rest - 1) {
            const uint32_t out = first + 64 * w + (unsigned)__builtin_ctzll(rest);
            const uint32_t other = way == FORWARD ? out : links[out].back;
            if (lane->met[other] & ~(1U << way))
                return true;
            if (!lane->met[other] & (entry_for(lane, other, way) < limit))
                meet(lane, side, other, way);
        }
    }
    return false;
}

/* Where the forward side stopped go first the links behind the turn that lay beyond that point, and
 * then those ahead of it, each in their old order. */
static void mend(IbfAcyclic *lane, const Side *sides, uint32_t from)
{
    IbfSequence *order = &lane->order;
    const Side *forward = &sides[FORWARD], *backward = &sides[BACKWARD];
    const uint32_t stop = forward->waiting ? (uint32_t)forward->heap[0] : order->next[from];
    uint32_t moved = 0;
    for (const uint64_t *entry = backward->done; entry < backward->heap + order->count; entry++) {
        if (order->label[(uint32_t)*entry] > order->label[stop]) {
            ibf_sequence_move(order, (uint32_t)*entry, stop);
            moved++;
        }
    }
    for (const uint64_t *entry = forward->heap + order->count; entry > forward->done; moved++)
        ibf_sequence_move(order, (uint32_t)(*--entry), stop);
    ibf_sequence_relabel(order, stop, moved);
}

static void forget(IbfAcyclic *lane, const Side *side)
{
    for (uint32_t i = 0; i < side->waiting; i++)
        lane->met[(uint32_t)side->heap[i]] = 0;
    for (const uint64_t *entry = side->done; entry < side->heap + lane->order.count; entry++)
        lane->met[(uint32_t)*entry] = 0;
}

/* Puts one link before another, unless the other already waits for it. */
static bool put_before(IbfAcyclic *lane, uint32_t from, uint32_t to)
{
    const uint32_t *label = lane->order.label;
    if (label[from] < label[to])
        return true;
    Side sides[SIDES];
    for (unsigned way = 0; way < SIDES; way++)
        sides[way] = (Side){lane->scratch[way], lane->scratch[way] + lane->order.count, 0};
    Side *forward = &sides[FORWARD], *backward = &sides[BACKWARD];
    meet(lane, forward, to, FORWARD);
    meet(lane, backward, from, BACKWARD);
    bool loops = from == to;
    while (!loops && forward->waiting && backward->waiting &&
           label[(uint32_t)forward->heap[0]] < label[(uint32_t)backward->heap[0]])
        loops = advance(lane, forward, from, FORWARD) || advance(lane, backward, to, BACKWARD);
    if (!loops)
        mend(lane, sides, from);
    forget(lane, forward);
    forget(lane, backward);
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
