#include "routing/paths/groups.h"

#include <string.h>

enum {
    LOAD_BLOCKS = 16, /* sums are taken in fixed blocks, so that threads cannot change them */
};

struct IbfFanVisit {
    IbfSlots rest;
    uint16_t sw;
    uint16_t most; /* of the hops of the switches that it sends to; 0 while there is none */
};

void ibf_fan_init(IbfFan *fan, const IbfPlane *plane, const IbfTables *tables)
{
    *fan = (IbfFan){
        .plane = plane,
        .tables = tables,
        .hops = g_new(uint16_t, plane->switch_count),
        .order = g_new(uint16_t, plane->switch_count),
        .stack = g_new(struct IbfFanVisit, plane->switch_count),
    };
}

void ibf_fan_clear(IbfFan *fan)
{
    g_free(fan->hops);
    g_free(fan->order);
    g_free(fan->stack);
}

static const uint64_t *group_of(const IbfFan *fan, uint32_t sw)
{
    return ibf_port_group(fan->tables, fan->plane, sw, fan->target);
}

/* A switch counts as broken while it is on the stack, which makes every switch of a cycle so. */
IBF_INLINE void enter(IbfFan *fan, struct IbfFanVisit *visit, uint16_t sw, unsigned words)
{
    *visit = (struct IbfFanVisit){.sw = sw};
    for (unsigned w = 0; w < words; w++)
        visit->rest.word[w] = group_of(fan, sw)[w];
    fan->hops[sw] = IBF_TREE_BROKEN;
}

IBF_INLINE void follow_from(IbfFan *fan, uint16_t source, unsigned words)
{
    const IbfPlane *plane = fan->plane;
    struct IbfFanVisit *visit = fan->stack;
    enter(fan, visit, source, words);
    for (;;) {
        const IbfLink *links = &plane->links[plane->switches[visit->sw].first_link];
        IbfSlots rest = visit->rest;
        uint16_t most = visit->most, unseen = IBF_NO_SWITCH;
        while (unseen == IBF_NO_SWITCH && ibf_slots_any(rest, words)) {
            const uint16_t next = links[ibf_slots_take(&rest, words)].to;
            most = MAX(most, fan->hops[next]);
            if (fan->hops[next] == IBF_TREE_UNSEEN)
                unseen = next;
        }
        if (unseen != IBF_NO_SWITCH) {
            visit->rest = rest;
            visit->most = most;
            enter(fan, ++visit, unseen, words);
            continue;
        }
        const uint16_t sw = visit->sw;
        if (most && most != IBF_TREE_BROKEN) {
            fan->hops[sw] = (uint16_t)(most + 1);
            fan->order[fan->count++] = sw;
        }
        if (visit == fan->stack)
            return;
        visit--;
        visit->most = MAX(visit->most, fan->hops[sw]);
    }
}

void ibf_fan_follow(IbfFan *fan, uint32_t target, const uint16_t *sources, uint32_t source_count)
{
    const unsigned words = MIN(fan->tables->groups.words, IBF_SLOT_WORDS);
    memset(fan->hops, 0, fan->plane->switch_count * sizeof *fan->hops);
    fan->target = target;
    fan->hops[target] = 1;
    fan->order[0] = (uint16_t)target;
    fan->count = 1;
    for (uint32_t i = 0; i < source_count; i++) {
        if (fan->hops[sources[i]] != IBF_TREE_UNSEEN)
            continue;
        if (words == 1)
            follow_from(fan, sources[i], 1);
        else
            follow_from(fan, sources[i], words);
    }
}

/* flow holds what starts at each switch of the fan, and is left all zero. */
static void spread(const IbfFan *fan, const double *weight, double *flow, double *load)
{
    const IbfPlane *plane = fan->plane;
    const unsigned words = fan->tables->groups.words;
    for (uint32_t i = fan->count - 1; i > 0; i--) {
        const uint32_t sw = fan->order[i], first = plane->switches[sw].first_link;
        const uint64_t *group = group_of(fan, sw);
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
    flow[fan->target] = 0;
}

/* Each link of a group waits for all of the next switch's group. */
static void add_waits(const IbfFan *fan, uint64_t *waits)
{
    const IbfPlane *plane = fan->plane;
    const unsigned words = fan->tables->groups.words;
    for (uint32_t i = 1; i < fan->count; i++) {
        const uint32_t first = plane->switches[fan->order[i]].first_link;
        IBF_FOR_EACH_SLOT (slot, group_of(fan, fan->order[i]), words) {
            const uint32_t next = plane->links[first + slot].to;
            for (unsigned w = 0; next != fan->target && w < words; w++)
                waits[(size_t)(first + slot) * words + w] |= group_of(fan, next)[w];
        }
    }
}

static void add_target(IbfFan *fan, const IbfGroupDemand *demand, uint32_t target, double *flow,
                       double *load)
{
    ibf_fan_follow(fan, demand->leaves[target], demand->leaves, demand->leaf_count);
    for (uint32_t source = 0; source < demand->leaf_count; source++) {
        if (ibf_fan_arrives(fan, demand->leaves[source]))
            flow[demand->leaves[source]] =
                (double)demand->senders[source] * demand->receivers[target];
        else if (demand->lost)
            demand->lost(demand->data, source, target);
    }
    spread(fan, demand->weight, flow, load);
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
            g_auto(IbfFan) fan;
            ibf_fan_init(&fan, plane, tables);
            for (uint32_t target = block; target < demand->leaf_count; target += LOAD_BLOCKS) {
                add_target(&fan, demand, target, flow, load);
                if (waits)
                    add_waits(&fan, own_waits);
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
    uint64_t **waits = &dependencies->waits[0][0];
    if (!*waits)
        *waits = g_new0(uint64_t, (size_t)plane->link_count * dependencies->words + 1);
    verdict->load = survey(plane, tables, &demand, *waits, threads);
}

void ibf_group_verdict_clear(IbfGroupVerdict *verdict)
{
    g_free(verdict->load);
}
