/* For each target, a depth-first search follows the groups from all sources. It lists the switches
 * in topological order, and finds those from which some choice ends nowhere or goes round a cycle.
 * Traffic then flows along that order, and each switch divides what it has among its group. */
#include "routing/paths/groups.h"

#include <string.h>

#include "ibsim/base/arena.h"

enum {
    LOAD_BLOCKS = 16, /* sums are taken in fixed blocks, so that threads cannot change them */
};

typedef struct {
    IbfSlots rest;
    uint16_t sw;
    uint16_t most; /* of the hops of the switches that it sends to; 0 while there is none */
} Visit;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    uint32_t target;
    /* By switch: the most switches crossed from there on, IBF_TREE_UNSEEN or IBF_TREE_BROKEN. */
    uint16_t *hops;
    /* The switches whose packets arrive, each after all that it sends to. The target is first. */
    uint16_t *order;
    uint32_t count;
    Visit *stack;
} Walk;

static const uint64_t *group_of(const Walk *walk, uint32_t sw)
{
    return ibf_port_group(walk->tables, walk->plane, sw, walk->target);
}

/* A switch counts as broken while it is on the stack, which makes every switch of a cycle so. */
IBF_INLINE void enter(Walk *walk, Visit *visit, uint16_t sw, unsigned words)
{
    *visit = (Visit){.sw = sw};
    for (unsigned w = 0; w < words; w++)
        visit->rest.word[w] = group_of(walk, sw)[w];
    walk->hops[sw] = IBF_TREE_BROKEN;
}

IBF_INLINE void follow_from(Walk *walk, uint16_t source, unsigned words)
{
    const IbfPlane *plane = walk->plane;
    Visit *visit = walk->stack;
    enter(walk, visit, source, words);
    for (;;) {
        const IbfLink *links = &plane->links[plane->switches[visit->sw].first_link];
        IbfSlots rest = visit->rest;
        uint16_t most = visit->most, unseen = IBF_NO_SWITCH;
        while (unseen == IBF_NO_SWITCH && ibf_slots_any(rest, words)) {
            const uint16_t next = links[ibf_slots_take(&rest, words)].to;
            most = MAX(most, walk->hops[next]);
            if (walk->hops[next] == IBF_TREE_UNSEEN)
                unseen = next;
        }
        if (unseen != IBF_NO_SWITCH) {
            visit->rest = rest;
            visit->most = most;
            enter(walk, ++visit, unseen, words);
            continue;
        }
        const uint16_t sw = visit->sw;
        if (most && most != IBF_TREE_BROKEN) {
            walk->hops[sw] = (uint16_t)(most + 1);
            walk->order[walk->count++] = sw;
        }
        if (visit == walk->stack)
            return;
        visit--;
        visit->most = MAX(visit->most, walk->hops[sw]);
    }
}

static void follow(Walk *walk, uint32_t target, const uint16_t *sources, uint32_t source_count)
{
    const unsigned words = MIN(walk->tables->groups.words, IBF_SLOT_WORDS);
    memset(walk->hops, 0, walk->plane->switch_count * sizeof *walk->hops);
    walk->target = target;
    walk->hops[target] = 1;
    walk->order[0] = (uint16_t)target;
    walk->count = 1;
    for (uint32_t i = 0; i < source_count; i++) {
        if (walk->hops[sources[i]] != IBF_TREE_UNSEEN)
            continue;
        if (words == 1)
            follow_from(walk, sources[i], 1);
        else
            follow_from(walk, sources[i], words);
    }
}

/* flow holds what starts at each switch of the walk, and is left all zero. */
static void spread(const Walk *walk, const double *weight, double *flow, double *load)
{
    const IbfPlane *plane = walk->plane;
    const unsigned words = walk->tables->groups.words;
    for (uint32_t i = walk->count - 1; i > 0; i--) {
        const uint32_t sw = walk->order[i], first = plane->switches[sw].first_link;
        const uint64_t *group = group_of(walk, sw);
        double total = 0;
        IBF_FOR_EACH_SLOT (slot, group, words)
            total += weight ? weight[first + slot] : 1;
        const double unit = flow[sw] / total;
        IBF_FOR_EACH_SLOT (slot, group, words) {
            const double part = weight ? unit * weight[first + slot] : unit;
            load[first + slot] += part;
            flow[plane->links[first + slot].to] += part;
        }
        flow[sw] = 0;
    }
    flow[walk->target] = 0;
}

/* Each link of a group waits for all of the next switch's group. */
static void add_waits(const Walk *walk, uint64_t *waits)
{
    const IbfPlane *plane = walk->plane;
    const unsigned words = walk->tables->groups.words;
    for (uint32_t i = 1; i < walk->count; i++) {
        const uint32_t first = plane->switches[walk->order[i]].first_link;
        IBF_FOR_EACH_SLOT (slot, group_of(walk, walk->order[i]), words) {
            const uint32_t next = plane->links[first + slot].to;
            for (unsigned w = 0; next != walk->target && w < words; w++)
                waits[(size_t)(first + slot) * words + w] |= group_of(walk, next)[w];
        }
    }
}

static void add_target(Walk *walk, const IbfGroupDemand *demand, uint32_t target, double *flow,
                       double *load)
{
    follow(walk, demand->leaves[target], demand->leaves, demand->leaf_count);
    for (uint32_t source = 0; source < demand->leaf_count; source++) {
        if (walk->hops[demand->leaves[source]] != IBF_TREE_BROKEN)
            flow[demand->leaves[source]] =
                (double)demand->senders[source] * demand->receivers[target];
        else if (demand->lost)
            demand->lost(demand->data, source, target);
    }
    spread(walk, demand->weight, flow, load);
}

/* waits may be NULL. */
static double *survey(const IbfPlane *plane, const IbfTables *tables, const IbfGroupDemand *demand,
                      uint64_t *waits, unsigned threads)
{
    double *sum = g_new0(double, plane->link_count + 1);
    const size_t wait_count = waits ? (size_t)plane->link_count * tables->groups.words : 0;
    const int workers = ibf_thread_count(threads, (uint64_t)demand->leaf_count * plane->link_count);
    IBF_PARALLEL (MIN(workers, LOAD_BLOCKS), for ordered schedule(dynamic))
        for (uint32_t block = 0; block < LOAD_BLOCKS; block++) {
            g_autofree double *load = g_new0(double, plane->link_count + 1);
            g_autofree double *flow = g_new0(double, plane->switch_count);
            g_autofree uint64_t *own_waits = g_new0(uint64_t, wait_count + 1);
            g_autoptr(IbfArena) arena = ibf_arena_new();
            Walk walk = {plane, tables, .hops = IBF_NEW(arena, uint16_t, plane->switch_count),
                         .order = IBF_NEW(arena, uint16_t, plane->switch_count),
                         .stack = IBF_NEW(arena, Visit, plane->switch_count)};
            for (uint32_t target = block; target < demand->leaf_count; target += LOAD_BLOCKS) {
                add_target(&walk, demand, target, flow, load);
                if (waits)
                    add_waits(&walk, own_waits);
            }
#pragma omp ordered
            {
                for (uint32_t link = 0; link < plane->link_count; link++)
                    sum[link] += load[link];
                for (size_t i = 0; i < wait_count; i++)
                    waits[i] |= own_waits[i];
            }
        }
    return sum;
}

double *ibf_group_load_new(const IbfPlane *plane, const IbfTables *tables,
                           const IbfGroupDemand *demand, unsigned threads)
{
    return survey(plane, tables, demand, NULL, threads);
}

typedef struct {
    const IbfPlane *plane;
    IbfGroupVerdict *verdict;
} Losses;

static void count_loss(void *data, uint32_t source, uint32_t target)
{
    const IbfPlane *plane = ((Losses *)data)->plane;
    IbfGroupVerdict *verdict = ((Losses *)data)->verdict;
    const uint32_t from = plane->leaves[source], to = plane->leaves[target];
#pragma omp critical(group_losses)
    {
        if (!verdict->unreachable || to < verdict->to) {
            verdict->from = from;
            verdict->to = to;
        }
        verdict->unreachable +=
            (uint64_t)plane->switches[from].host_count * plane->switches[to].host_count;
    }
}

void ibf_group_verdict_init(IbfGroupVerdict *verdict, IbfDependencies *dependencies,
                            const IbfTables *tables, unsigned threads)
{
    const IbfPlane *plane = dependencies->plane;
    g_autofree uint32_t *senders = g_new(uint32_t, plane->leaf_count);
    g_autofree uint32_t *receivers = g_new(uint32_t, plane->leaf_count);
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        senders[i] = plane->switches[plane->leaves[i]].host_count;
        receivers[i] = plane->switches[plane->leaves[i]].column_count;
    }
    *verdict = (IbfGroupVerdict){0};
    Losses losses = {plane, verdict};
    const IbfGroupDemand demand = {plane->leaves, senders,    receivers, plane->leaf_count,
                                   NULL,          count_loss, &losses};
    verdict->load =
        survey(plane, tables, &demand, ibf_dependencies_waits(dependencies, 0, 0), threads);
}

void ibf_group_verdict_clear(IbfGroupVerdict *verdict)
{
    g_free(verdict->load);
}
