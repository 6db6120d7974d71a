/* Colour refinement, also known as the Weisfeiler-Leman test. A switch's colour at depth d is a
 * hash of its cabled ports, the ports that they reach, and the colours of its neighbours at depth d
 * - 1. At depth 0 all switches have one colour. A colour that is rare in the found fabric at a
 * great depth makes a good seed. */
#include "analysis/diff/seeds.h"

enum {
    DEPTHS = 4
};

typedef struct {
    uint64_t colour;
    IbfNodeId node;
} Entry;

struct IbfSeeds {
    const IbfMatch *match;
    uint64_t *colours[DEPTHS]; /* by planned node */
    GArray *found[DEPTHS];     /* entries, sorted */
    GArray *order;             /* entries of planned switches, whose colour is here their rank */
    guint next;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

/* `nearer` is NULL for depth 0. */
static uint64_t *new_colours(const IbfSide *side, const uint64_t *nearer)
{
    const IbfFabric *fabric = side->fabric;
    uint64_t *colours = g_new(uint64_t, fabric->node_count + 1);
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        colours[id] = fabric->nodes[id].kind + 1U;
        if (!nearer || !ibf_is_switch(side, id))
            continue;
        IBF_FOR_LINKS (port, side, id) {
            const IbfPort *far = &fabric->ports[side->far[port]];
            const unsigned number = ibf_is_switch(side, far->node) ? far->number : 0;
            colours[id] = mix(mix(colours[id], fabric->ports[port].number * 256U + number),
                              nearer[far->node]);
        }
    }
    return colours;
}

static int compare_entries(gconstpointer first, gconstpointer second)
{
    const Entry *a = first, *b = second;
    return a->colour != b->colour ? (a->colour > b->colour) - (a->colour < b->colour)
                                  : (a->node > b->node) - (a->node < b->node);
}

/* The first entry that does not come before this one. */
static guint seek(const GArray *entries, Entry entry)
{
    guint low = 0, high = entries->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (compare_entries(&g_array_index(entries, Entry, middle), &entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Lower for a switch whose colour is found at a greater depth, and there on fewer switches. */
static uint64_t rank(const IbfSeeds *seeds, IbfNodeId id)
{
    for (int depth = DEPTHS - 1; depth > 0; depth--) {
        const uint64_t colour = seeds->colours[depth][id];
        const guint count = seek(seeds->found[depth], (Entry){colour, IBF_NONE}) -
                            seek(seeds->found[depth], (Entry){colour, 0});
        if (count)
            return (uint64_t)(DEPTHS - depth) << 32 | count;
    }
    return UINT64_MAX;
}

IbfSeeds *ibf_seeds_new(const IbfMatch *match)
{
    IbfSeeds *seeds = g_new(IbfSeeds, 1);
    *seeds = (IbfSeeds){.match = match, .order = g_array_new(FALSE, FALSE, sizeof(Entry))};
    uint64_t *colours = NULL;
    for (int depth = 0; depth < DEPTHS; depth++) {
        seeds->colours[depth] =
            new_colours(&match->planned, depth ? seeds->colours[depth - 1] : NULL);
        g_autofree uint64_t *nearer = colours;
        colours = new_colours(&match->found, nearer);
        seeds->found[depth] = g_array_new(FALSE, FALSE, sizeof(Entry));
        for (IbfNodeId id = 0; id < match->found.fabric->node_count; id++)
            if (ibf_is_switch(&match->found, id) && !match->found.kind[id])
                g_array_append_val(seeds->found[depth], ((Entry){colours[id], id}));
        g_array_sort(seeds->found[depth], compare_entries);
    }
    g_free(colours);
    for (IbfNodeId id = 0; id < match->planned.fabric->node_count; id++)
        if (ibf_is_switch(&match->planned, id) && !match->planned.kind[id])
            g_array_append_val(seeds->order, ((Entry){rank(seeds, id), id}));
    g_array_sort(seeds->order, compare_entries);
    return seeds;
}

void ibf_seeds_free(IbfSeeds *seeds)
{
    for (int depth = 0; depth < DEPTHS; depth++) {
        g_free(seeds->colours[depth]);
        g_array_unref(seeds->found[depth]);
    }
    g_array_unref(seeds->order);
    g_free(seeds);
}

IbfNodeId ibf_seeds_next(IbfSeeds *seeds)
{
    while (seeds->next < seeds->order->len) {
        const IbfNodeId id = g_array_index(seeds->order, Entry, seeds->next++).node;
        if (!seeds->match->planned.kind[id])
            return id;
    }
    return IBF_NONE;
}

uint32_t ibf_seeds_candidates(const IbfSeeds *seeds, IbfNodeId planned, IbfNodeId *found,
                              uint32_t room)
{
    uint32_t count = 0;
    for (int depth = DEPTHS - 1; depth >= 0; depth--) {
        const GArray *entries = seeds->found[depth];
        const uint64_t colour = seeds->colours[depth][planned];
        for (guint i = seek(entries, (Entry){colour, 0}); i < entries->len && count < room; i++) {
            const Entry entry = g_array_index(entries, Entry, i);
            if (entry.colour != colour)
                break;
            bool usable = !seeds->match->found.kind[entry.node];
            for (uint32_t k = 0; k < count && usable; k++)
                usable = found[k] != entry.node;
            if (usable)
                found[count++] = entry.node;
        }
    }
    return count;
}
