/* Finding the cycles in the channel dependency graph. Tarjan's algorithm finds its strongly
 * connected components, and each that has more than one channel is an independent credit loop. To
 * show a loop briefly, a breadth-first search from each channel of the component then finds its
 * shortest cycle. A channel's id is lane * links + link. */
#include <string.h>

#include "ibsim/base/order.h"
#include "routing/deadlock/dependencies.h"

typedef struct {
    const IbfDependencies *dependencies;
    uint32_t links;
    unsigned lanes;
    uint32_t count; /* of channels */
} Channels;

static Channels list_channels(const IbfDependencies *dependencies)
{
    unsigned lanes = 0;
    for (unsigned from = 0; from < IBF_SL_COUNT; from++)
        for (unsigned to = 0; to < IBF_SL_COUNT; to++)
            if (dependencies->waits[from][to])
                lanes = MAX(lanes, MAX(from, to) + 1);
    const uint32_t links = dependencies->plane->link_count;
    return (Channels){dependencies, links, lanes, links * lanes};
}

/* The first channel that this one waits for, from a place in its list on, or IBF_NONE. A place is
 * lane * 256 + slot, and is moved past the result. */
static uint32_t next_wait(const Channels *channels, uint32_t channel, uint16_t *place)
{
    const IbfDependencies *all = channels->dependencies;
    const uint32_t link = channel % channels->links;
    for (unsigned at = *place; at < channels->lanes * 256; at = (at | 63) + 1) {
        const uint64_t *waits = all->waits[channel / channels->links][at / 256];
        const unsigned word = at % 256 / 64;
        const uint64_t rest =
            waits && word < all->words ? waits[(size_t)link * all->words + word] >> at % 64 : 0;
        if (rest) {
            at += (unsigned)__builtin_ctzll(rest);
            *place = (uint16_t)(at + 1);
            return at / 256 * channels->links +
                   all->plane->switches[all->plane->links[link].to].first_link + at % 256;
        }
    }
    return IBF_NONE;
}

typedef struct {
    uint32_t channel, number;
    uint16_t place;
} Frame;

/* Tarjan's strong components, without recursion. Returns those of two channels or more, each as
 * an array of uint32_t; a link from a switch to itself can wait for itself only in a forwarding
 * loop, whose paths never arrive. */
static GPtrArray *find_components(const Channels *channels)
{
    GPtrArray *components = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree uint32_t *low = g_new0(uint32_t, channels->count); /* IBF_NONE once placed */
    g_autofree uint32_t *stack = g_new(uint32_t, channels->count);
    g_autofree Frame *frames = g_new(Frame, channels->count);
    uint32_t height = 0, depth = 0;
    for (uint32_t start = 0; start < channels->count; start++) {
        for (uint32_t entered = low[start] ? IBF_NONE : start; entered != IBF_NONE || depth;) {
            if (entered != IBF_NONE) {
                stack[height++] = entered;
                frames[depth++] = (Frame){entered, low[entered] = height, 0};
            }
            Frame *frame = &frames[depth - 1];
            while ((entered = next_wait(channels, frame->channel, &frame->place)) != IBF_NONE &&
                   low[entered])
                low[frame->channel] = MIN(low[frame->channel], low[entered]);
            if (entered != IBF_NONE)
                continue;
            if (--depth)
                low[frame[-1].channel] = MIN(low[frame[-1].channel], low[frame->channel]);
            if (low[frame->channel] != frame->number)
                continue;
            const uint32_t first = frame->number - 1;
            if (height - first > 1)
                g_ptr_array_add(components,
                                g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                                    stack + first, height - first));
            while (height > first)
                low[stack[--height]] = IBF_NONE;
        }
    }
    return components;
}

bool ibf_dependencies_have_loop(const IbfDependencies *dependencies)
{
    const Channels channels = list_channels(dependencies);
    g_autoptr(GPtrArray) components = find_components(&channels);
    return components->len > 0;
}

typedef struct {
    IbfChannel channel;
    uint32_t parent; /* in the queue */
    uint32_t length;
} Visit;

/* Breadth-first search, a word of channels at a time. */
typedef struct {
    Channels channels;
    uint64_t *open; /* by lane, switch and word: channels of the component not yet visited */
    Visit *queue;
} Search;

static uint64_t *open_words(const Search *search, unsigned lane, uint32_t sw)
{
    const IbfDependencies *all = search->channels.dependencies;
    return &search->open[((size_t)lane * all->plane->switch_count + sw) * all->words];
}

static void toggle(const Search *search, IbfChannel channel)
{
    const IbfPlane *plane = search->channels.dependencies->plane;
    const uint32_t sw = plane->links[channel.link].from;
    const unsigned slot = channel.link - plane->switches[sw].first_link;
    open_words(search, channel.lane, sw)[slot / 64] ^= UINT64_C(1) << slot % 64;
}

static bool waits_for(const IbfDependencies *all, IbfChannel from, IbfChannel to)
{
    const uint64_t *waits = all->waits[from.lane][to.lane];
    const uint32_t sw = all->plane->links[to.link].from;
    const unsigned slot = to.link - all->plane->switches[sw].first_link;
    return all->plane->links[from.link].to == sw && waits &&
           waits[(size_t)from.link * all->words + slot / 64] >> slot % 64 & 1;
}

static uint32_t expand(const Search *search, uint32_t index, uint32_t end)
{
    const IbfDependencies *all = search->channels.dependencies;
    const Visit visit = search->queue[index];
    const uint32_t sw = all->plane->links[visit.channel.link].to;
    for (unsigned lane = 0; lane < search->channels.lanes; lane++) {
        const uint64_t *waits = all->waits[visit.channel.lane][lane];
        uint64_t *open = open_words(search, lane, sw);
        for (unsigned w = 0; waits && w < all->words; w++) {
            uint64_t found = waits[(size_t)visit.channel.link * all->words + w] & open[w];
            for (open[w] ^= found; found; found &= found - 1) {
                const uint32_t link =
                    all->plane->switches[sw].first_link + 64 * w + (uint32_t)__builtin_ctzll(found);
                search->queue[end++] = (Visit){{link, (uint8_t)lane}, index, visit.length + 1};
            }
        }
    }
    return end;
}

/* Replaces the cycle if a shorter one passes through start, which then stays closed: no later
 * search needs it. */
static void search_from(const Search *search, IbfChannel start, GArray *cycle)
{
    toggle(search, start);
    search->queue[0] = (Visit){start, 0, 1};
    uint32_t end = 1;
    for (uint32_t index = 0; index < end; index++) {
        const Visit *visit = &search->queue[index];
        if (waits_for(search->channels.dependencies, visit->channel, start)) {
            g_array_set_size(cycle, visit->length);
            for (uint32_t i = cycle->len; i > 0; i--, visit = &search->queue[visit->parent])
                g_array_index(cycle, IbfChannel, i - 1) = visit->channel;
            break;
        }
        if (!cycle->len || visit->length + 1 < cycle->len)
            end = expand(search, index, end);
    }
    for (uint32_t index = 1; index < end; index++)
        toggle(search, search->queue[index].channel);
}

static IbfCreditLoop shortest_cycle(const Search *search, GArray *members)
{
    const IbfCreditLoop loop = {g_array_new(FALSE, FALSE, sizeof(IbfChannel)), members->len};
    g_array_sort(members, ibf_order_uint32);
    for (unsigned searching = 0; searching < 2; searching++) {
        IBF_EACH_VALUE (uint32_t, id, members) {
            const IbfChannel channel = {id % search->channels.links,
                                        (uint8_t)(id / search->channels.links)};
            if (searching)
                search_from(search, channel, loop.cycle);
            else
                toggle(search, channel);
        }
    }
    return loop;
}

static void clear_loop(void *data)
{
    g_array_unref(((IbfCreditLoop *)data)->cycle);
}

static int compare_loops(const void *a, const void *b)
{
    return (int)((const IbfCreditLoop *)a)->cycle->len -
           (int)((const IbfCreditLoop *)b)->cycle->len;
}

GArray *ibf_dependencies_find_loops(const IbfDependencies *dependencies)
{
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(IbfCreditLoop));
    g_array_set_clear_func(loops, clear_loop);
    const Channels channels = list_channels(dependencies);
    g_autoptr(GPtrArray) components = find_components(&channels);
    if (!components->len)
        return loops;
    g_autofree uint64_t *open = g_new0(
        uint64_t, (size_t)channels.lanes * dependencies->plane->switch_count * dependencies->words);
    g_autofree Visit *queue = g_new(Visit, channels.count);
    const Search search = {channels, open, queue};
    for (guint i = 0; i < components->len; i++) {
        const IbfCreditLoop loop = shortest_cycle(&search, components->pdata[i]);
        g_array_append_val(loops, loop);
    }
    g_array_sort(loops, compare_loops);
    return loops;
}
