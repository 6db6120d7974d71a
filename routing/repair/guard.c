/* Incremental cycle detection in the channel dependency graph, which by Dally and Seitz must have
 * no cycle. A topological sort ranks the channels once. A new dependency that goes up in rank, and
 * above all those that were added against the ranks, cannot close a cycle. For any other, a
 * breadth-first search looks for a way back, and stops at the ranks from which none can lead. The
 * ranks are never updated, so threads share them and an addition is undone by clearing one bit. */
#include "routing/repair/guard.h"

#include "routing/paths/groups.h"

typedef struct {
    uint64_t *word, bit;
    uint32_t reach; /* the guard's, before this was added */
} Added;

static uint32_t index_of(const IbfPlane *plane, IbfChannel channel)
{
    return channel.lane * plane->link_count + channel.link;
}

static uint32_t list_awaited(const IbfChannelOrder *order, uint32_t channel, uint32_t *awaited)
{
    const IbfDependencies *all = &order->dependencies;
    const IbfPlane *plane = all->plane;
    const uint32_t link = channel % plane->link_count;
    const uint32_t first = plane->switches[plane->links[link].to].first_link;
    uint32_t count = 0;
    for (unsigned lane = 0; lane < order->lanes; lane++) {
        const uint64_t *waits = all->waits[channel / plane->link_count][lane];
        if (waits)
            IBF_FOR_EACH_SLOT (slot, waits + (size_t)link * all->words, all->words)
                awaited[count++] = lane * plane->link_count + first + slot;
    }
    return count;
}

/* A rank is the longest chain that leads to the channel. In a fat tree that follows its tier, so
 * that any turn of an up-and-down path agrees with the ranks, even one that no path took so far. */
static uint32_t *rank_channels(const IbfChannelOrder *order)
{
    const uint32_t count = order->lanes * order->dependencies.plane->link_count;
    g_autofree uint32_t *rank = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *feeders = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *queue = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *awaited = g_new0(uint32_t, (size_t)IBF_SL_COUNT * 256);
    for (uint32_t channel = 0; channel < count; channel++)
        for (uint32_t n = list_awaited(order, channel, awaited); n > 0; n--)
            feeders[awaited[n - 1]]++;
    uint32_t end = 0;
    for (uint32_t channel = 0; channel < count; channel++)
        if (!feeders[channel])
            queue[end++] = channel;
    for (uint32_t i = 0; i < end; i++) {
        for (uint32_t n = list_awaited(order, queue[i], awaited); n > 0; n--) {
            rank[awaited[n - 1]] = rank[queue[i]] + 1;
            if (!--feeders[awaited[n - 1]])
                queue[end++] = awaited[n - 1];
        }
    }
    return end == count ? g_steal_pointer(&rank) : NULL;
}

void ibf_channel_order_init(IbfChannelOrder *order, const IbfPlane *plane, const IbfTables *tables,
                            unsigned lanes, unsigned threads)
{
    ibf_dependencies_init(&order->dependencies, plane);
    ibf_dependencies_add_tables(&order->dependencies, tables, threads);
    for (unsigned from = 0; from < IBF_SL_COUNT; from++)
        for (unsigned to = 0; to < IBF_SL_COUNT; to++)
            if (order->dependencies.waits[from][to])
                lanes = MAX(lanes, MAX(from, to) + 1);
    order->lanes = lanes;
    order->rank = rank_channels(order);
}

void ibf_channel_order_clear(IbfChannelOrder *order)
{
    ibf_dependencies_clear(&order->dependencies);
    g_free(order->rank);
}

void ibf_guard_init(IbfGuard *guard, const IbfChannelOrder *order, const bool *down)
{
    const IbfDependencies *base = &order->dependencies;
    const size_t lanes = order->lanes;
    *guard = (IbfGuard){
        .order = order,
        .down = down,
        .added = g_array_new(FALSE, FALSE, sizeof(Added)),
        .seen = g_new0(uint64_t, lanes * base->plane->switch_count * base->words),
        .queue = g_new(IbfChannel, lanes * base->plane->link_count),
    };
    ibf_dependencies_init(&guard->all, base->plane);
    ibf_dependencies_merge(&guard->all, base);
}

void ibf_guard_clear(IbfGuard *guard)
{
    ibf_dependencies_clear(&guard->all);
    g_array_unref(guard->added);
    g_free(guard->seen);
    g_free(guard->queue);
}

static uint64_t *seen_at(const IbfGuard *guard, unsigned lane, uint32_t sw)
{
    return &guard->seen[((size_t)lane * guard->all.plane->switch_count + sw) * guard->all.words];
}

/* Does one channel wait for another, through any others? Ranks fall only along added dependencies,
 * so nothing above `limit` leads back. */
static bool leads_to(const IbfGuard *guard, IbfChannel start, IbfChannel goal, uint32_t limit)
{
    const IbfPlane *plane = guard->all.plane;
    const unsigned words = guard->all.words, lanes = guard->order->lanes;
    uint32_t end = 1, done = 0;
    bool found = start.link == goal.link && start.lane == goal.lane;
    for (guard->queue[0] = start; done < end && !found; done++) {
        const IbfChannel held = guard->queue[done];
        const uint32_t sw = plane->links[held.link].to;
        for (unsigned lane = 0; lane < lanes; lane++) {
            const uint64_t *waits = guard->all.waits[held.lane][lane];
            uint64_t *seen = seen_at(guard, lane, sw);
            for (unsigned w = 0; waits && w < words; w++) {
                uint64_t fresh = waits[(size_t)held.link * words + w] & ~seen[w];
                for (seen[w] |= fresh; fresh; fresh &= fresh - 1) {
                    const IbfChannel next = {plane->switches[sw].first_link + 64 * w +
                                                 (uint32_t)__builtin_ctzll(fresh),
                                             (uint8_t)lane};
                    found |= next.link == goal.link && next.lane == goal.lane;
                    if (!found && !guard->down[next.link] &&
                        guard->order->rank[index_of(plane, next)] <= limit)
                        guard->queue[end++] = next;
                }
            }
        }
    }
    for (uint32_t i = 0; i < done; i++)
        for (unsigned lane = 0; lane < lanes; lane++)
            for (unsigned w = 0; w < words; w++)
                seen_at(guard, lane, plane->links[guard->queue[i].link].to)[w] = 0;
    return found;
}

bool ibf_guard_take(IbfGuard *guard, IbfChannel from, IbfChannel to)
{
    const IbfPlane *plane = guard->all.plane;
    const uint32_t *rank = guard->order->rank;
    if (MAX(from.lane, to.lane) >= guard->order->lanes)
        return false;
    const unsigned slot = to.link - plane->switches[plane->links[to.link].from].first_link;
    const size_t word = (size_t)from.link * guard->all.words + slot / 64;
    const uint64_t bit = UINT64_C(1) << slot % 64, *waits = guard->all.waits[from.lane][to.lane];
    if (!rank || (waits && waits[word] & bit))
        return true;
    const uint32_t held = rank[index_of(plane, from)], awaited = rank[index_of(plane, to)];
    const uint32_t limit = MAX(held, guard->reach);
    if (awaited <= limit && leads_to(guard, to, from, limit))
        return false;
    ibf_dependencies_add(&guard->all, from, to);
    const Added added = {&guard->all.waits[from.lane][to.lane][word], bit, guard->reach};
    g_array_append_val(guard->added, added);
    if (awaited <= held)
        guard->reach = limit;
    return true;
}

void ibf_guard_undo(IbfGuard *guard, uint32_t kept)
{
    while (guard->added->len > kept) {
        const Added *last = &g_array_index(guard->added, Added, --guard->added->len);
        *last->word &= ~last->bit;
        guard->reach = last->reach;
    }
}
