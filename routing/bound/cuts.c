/* A heuristic for the sparsest cut: a set of switches with many hosts and few links to the rest.
 * All paths that leave the set share those links, which bounds the worst load. Finding the best set
 * is NP-hard, so sets are grown one switch at a time, greedily or in a given order, and every set
 * on the way is offered as a proof. */
#include <string.h>

#include "ibsim/base/arena.h"
#include "routing/bound/proofs.h"

enum {
    BUCKETS = 2 * IBF_MAX_NODE_PORTS + 1,
    MOST_SEEDS = 64,
};

typedef struct {
    uint32_t next;
    uint16_t sw;
} Waiting;

typedef struct {
    IbfProofs *proofs;
    const IbfPlane *plane;
    int16_t *degree; /* by switch: its links to other switches */
    int16_t *growth; /* by switch: what it would add to the cut */
    bool *inside;
    uint64_t hosts, lids; /* inside */
    int64_t cut;

    /* The neighbours of the set, by growth. A switch is queued again each time that falls. */
    uint32_t heads[BUCKETS];
    Waiting *waiting;
    uint32_t waiting_count, lowest;
} Set;

static void empty(Set *set)
{
    memcpy(set->growth, set->degree, set->plane->switch_count * sizeof *set->growth);
    memset(set->inside, false, set->plane->switch_count);
    memset(set->heads, 0xFF, sizeof set->heads);
    set->hosts = set->lids = 0;
    set->cut = 0;
    set->waiting_count = 0;
    set->lowest = BUCKETS;
}

static void add(Set *set, uint32_t sw)
{
    const IbfPlane *plane = set->plane;
    const IbfSwitch *self = &plane->switches[sw];
    set->inside[sw] = true;
    set->cut += set->growth[sw];
    set->hosts += self->host_count;
    set->lids += self->column_count;
    for (uint32_t link = self->first_link; link < self->first_link + self->link_count; link++) {
        const uint16_t to = plane->links[link].to;
        if (set->inside[to])
            continue;
        set->growth[to] -= 2;
        const uint32_t bucket = (uint32_t)(set->growth[to] + IBF_MAX_NODE_PORTS);
        set->waiting[set->waiting_count] = (Waiting){set->heads[bucket], to};
        set->heads[bucket] = set->waiting_count++;
        set->lowest = MIN(set->lowest, bucket);
    }
    const uint64_t out = set->hosts * (plane->host_column_count - set->lids);
    const uint64_t in = (plane->host_count - set->hosts) * set->lids;
    if (set->cut > 0)
        ibf_proofs_offer(set->proofs, MAX(out, in), (uint64_t)set->cut, "cut");
}

static uint32_t cheapest_neighbour(Set *set)
{
    for (; set->lowest < BUCKETS; set->lowest++) {
        for (uint32_t *head = &set->heads[set->lowest]; *head != IBF_NONE;) {
            const Waiting first = set->waiting[*head];
            *head = first.next;
            if (!set->inside[first.sw])
                return first.sw;
        }
    }
    return IBF_NONE;
}

/* This finds pods, groups and whatever else hangs on few links. rank is by switch: the earliest
 * place at which any set so far took it. */
static void grow_greedily(Set *set, uint32_t seed, uint32_t *rank)
{
    empty(set);
    for (uint32_t sw = seed, place = 0; sw != IBF_NONE; sw = cheapest_neighbour(set), place++) {
        add(set, sw);
        rank[sw] = MIN(rank[sw], place);
    }
}

/* The switches nearer to one end of a link than to the other are half of a torus or a cube. */
static void grow_half(Set *set, const IbfLink *link)
{
    const uint16_t *near = ibf_distances_from(set->proofs->distances, link->from);
    const uint16_t *far = ibf_distances_from(set->proofs->distances, link->to);
    empty(set);
    for (int lead = 1; lead >= 0; lead--)
        for (uint32_t sw = 0; sw < set->plane->switch_count; sw++)
            if (far[sw] - near[sw] == lead)
                add(set, sw);
}

static void init_set(Set *set, IbfProofs *proofs, IbfArena *arena)
{
    const IbfPlane *plane = proofs->plane;
    *set = (Set){.proofs = proofs,
                 .plane = plane,
                 .degree = IBF_NEW0(arena, int16_t, plane->switch_count),
                 .growth = IBF_NEW(arena, int16_t, plane->switch_count),
                 .inside = IBF_NEW(arena, bool, plane->switch_count),
                 .waiting = IBF_NEW(arena, Waiting, plane->link_count)};
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        if (link->from != link->to)
            set->degree[link->from]++;
}

void ibf_search_order(IbfProofs *proofs, const uint16_t *order)
{
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Set set;
    init_set(&set, proofs, arena);
    empty(&set);
    for (uint32_t i = 0; i < proofs->plane->switch_count; i++)
        add(&set, order[i]);
}

void ibf_search_cuts(IbfProofs *proofs)
{
    const IbfPlane *plane = proofs->plane;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Set set;
    init_set(&set, proofs, arena);
    g_autofree uint32_t *rank = g_new(uint32_t, plane->switch_count);
    memset(rank, 0xFF, plane->switch_count * sizeof *rank);
    const uint64_t seeds = CLAMP(proofs->budget / 2 / plane->link_count, 1, MOST_SEEDS);
    for (uint32_t i = 0; i < MIN(seeds, plane->leaf_count) && !ibf_proofs_are_done(proofs); i++) {
        /* The leaf that is furthest from all earlier seeds is likely in another pod. */
        uint32_t seed = plane->leaves[0];
        for (uint32_t leaf = 1; leaf < plane->leaf_count; leaf++)
            if (rank[plane->leaves[leaf]] > rank[seed])
                seed = plane->leaves[leaf];
        grow_greedily(&set, seed, rank);
        const IbfSwitch *self = &plane->switches[seed];
        grow_half(&set, &plane->links[self->first_link + i % self->link_count]);
    }
}
