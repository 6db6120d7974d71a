/* Colour refinement, also known as the Weisfeiler-Leman test. A switch's colour at depth d is a
 * hash of its cabled ports, the ports that they reach, and the colours of its neighbours at depth d
 * - 1. At depth 0 all switches have one colour. A colour that is rare in the found fabric at a
 * great depth makes a good seed. */
#include "analysis/diff/seeds.h"

#include "ibsim/base/keys.h"
#include "ibsim/base/numbers.h"

enum {
    DEPTHS = 4
};

/* The unmatched found switches of one colour, as a list from this one on. */
typedef struct {
    IbfNodeId next;
    uint32_t count;
} Alike;

struct IbfSeeds {
    const IbfMatch *match;
    uint64_t *colours[DEPTHS];  /* by planned node */
    GHashTable *firsts[DEPTHS]; /* by colour: where its list starts */
    Alike *alike[DEPTHS];       /* by found node */
    uint64_t *order;            /* planned switches, each with its rank above its id */
    uint32_t count, next;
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

/* Lower for a switch whose colour is found at a greater depth, and there on fewer switches. */
static uint64_t rank(const IbfSeeds *seeds, IbfNodeId id)
{
    for (unsigned depth = DEPTHS - 1; depth > 0; depth--) {
        const IbfNodeId first =
            ibf_number_index_get(seeds->firsts[depth], seeds->colours[depth][id]);
        if (first != IBF_NONE)
            return (DEPTHS - depth) << 28 | seeds->alike[depth][first].count;
    }
    return UINT32_MAX;
}

IbfSeeds *ibf_seeds_new(const IbfMatch *match)
{
    const uint32_t count = match->planned.fabric->node_count,
                   found_count = match->found.fabric->node_count;
    IbfSeeds *seeds = g_new(IbfSeeds, 1);
    *seeds = (IbfSeeds){.match = match, .order = g_new(uint64_t, count + 1)};
    g_autofree uint64_t *colours = NULL;
    for (int depth = 0; depth < DEPTHS; depth++) {
        seeds->colours[depth] =
            new_colours(&match->planned, depth ? seeds->colours[depth - 1] : NULL);
        g_autofree uint64_t *nearer = colours;
        colours = new_colours(&match->found, nearer);
        seeds->firsts[depth] = ibf_number_table_new();
        Alike *alike = seeds->alike[depth] = g_new0(Alike, found_count);
        for (IbfNodeId id = found_count; id-- > 0;) {
            if (!ibf_is_switch(&match->found, id) || match->found.kind[id])
                continue;
            const IbfNodeId next = ibf_number_index_get(seeds->firsts[depth], colours[id]);
            alike[id] = (Alike){next, next == IBF_NONE ? 1 : alike[next].count + 1};
            ibf_number_index_put(seeds->firsts[depth], colours[id], id);
        }
    }
    for (IbfNodeId id = 0; id < count; id++)
        if (ibf_is_switch(&match->planned, id) && !match->planned.kind[id])
            seeds->order[seeds->count++] = rank(seeds, id) << 32 | id;
    ibf_sort_keys(seeds->order, seeds->count);
    return seeds;
}

void ibf_seeds_free(IbfSeeds *seeds)
{
    for (int depth = 0; depth < DEPTHS; depth++) {
        g_free(seeds->colours[depth]);
        g_hash_table_unref(seeds->firsts[depth]);
        g_free(seeds->alike[depth]);
    }
    g_free(seeds->order);
    g_free(seeds);
}

IbfNodeId ibf_seeds_next(IbfSeeds *seeds)
{
    while (seeds->next < seeds->count) {
        const IbfNodeId id = (IbfNodeId)seeds->order[seeds->next++];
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
        IbfNodeId id = ibf_number_index_get(seeds->firsts[depth], seeds->colours[depth][planned]);
        for (; id != IBF_NONE && count < room; id = seeds->alike[depth][id].next) {
            bool usable = !seeds->match->found.kind[id];
            for (uint32_t k = 0; k < count && usable; k++)
                usable = found[k] != id;
            if (usable)
                found[count++] = id;
        }
    }
    return count;
}
