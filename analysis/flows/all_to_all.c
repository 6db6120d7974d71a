#include "analysis/flows/all_to_all.h"

#include <string.h>

#include "routing/paths/groups.h"

typedef struct {
    uint32_t egress;
    double flows;
} Load;

/* Some members, side by side. */
typedef struct {
    uint32_t first, end;
} Range;

struct IbfAllToAll {
    IbfArena *arena; /* with the struct itself */
    const IbfNetworkPlane *own;
    const IbfHostEnd *members;
    uint32_t count, leaf_count, target_count;
    uint16_t *leaves;
    uint32_t *leaf_start; /* of each leaf's members, and then the count */
    uint32_t *leaf_of;    /* by switch, or IBF_NONE */
    size_t words;         /* of a target's bits, one for each leaf */
    uint64_t *pathless;
    uint32_t *lost;     /* by member: its flows that have no path */
    IbfPortId *lost_to; /* by member: where one of them goes */
    GArray *loads;
    bool *passed; /* by switch, under static routing: do paths from other switches go through it? */
};

struct IbfAllToAllRun {
    IbfArena *arena; /* with the struct itself */
    const IbfAllToAll *all;
    IbfSpare *spare;
    IbfTransfer *transfers;
    uint32_t unsettled;
    uint64_t *stopped;
    bool *sender_stopped, *receiver_stopped;
    uint32_t *rising; /* by leaf: its senders that have not stopped */
    uint32_t *ended;  /* by leaf: flows of each of those that stop, and are not yet taken */
    IbfPaths path;
    uint16_t *queue;
    bool *queued;
    uint32_t *behind; /* by switch: flows that stop, and are not yet taken from its link onwards */

    uint32_t egress; /* of the call */
    double rate;
};

static Range leaf_range(const IbfAllToAll *all, uint32_t leaf)
{
    return (Range){all->leaf_start[leaf], all->leaf_start[leaf + 1]};
}

static Range target_range(const IbfAllToAll *all, uint32_t target)
{
    return ibf_plane_is_adaptive(all->own) ? leaf_range(all, target) : (Range){target, target + 1};
}

static bool holds(Range range, uint32_t member)
{
    return member >= range.first && member < range.end;
}

static bool has_bit(const IbfAllToAll *all, const uint64_t *bits, uint32_t leaf, uint32_t target)
{
    return bits[target * all->words + leaf / 64] >> leaf % 64 & 1;
}

static void set_bit(const IbfAllToAll *all, uint64_t *bits, uint32_t leaf, uint32_t target)
{
    bits[target * all->words + leaf / 64] |= UINT64_C(1) << leaf % 64;
}

static void mark_pathless(void *data, uint32_t leaf, uint32_t target)
{
    set_bit(data, ((IbfAllToAll *)data)->pathless, leaf, target);
}

static void load_tree(IbfAllToAll *all, IbfTree *tree, const uint32_t *senders, uint32_t target,
                      uint32_t *flow, double *load, bool *passed)
{
    const IbfHostEnd *end = &all->members[target];
    const IbfDestination to = {.sw = end->sw, .sw_port = end->sw_port};
    ibf_tree_follow(tree, all->own->tables, &to, end->column, all->leaves, all->leaf_count);
    for (uint32_t leaf = 0; leaf < all->leaf_count; leaf++) {
        if (ibf_tree_arrives(tree, all->leaves[leaf]))
            flow[all->leaves[leaf]] = senders[leaf];
        else
            mark_pathless(all, leaf, target);
    }
    for (uint32_t i = tree->count; i > 1; i--) {
        const IbfTreeStep step = tree->steps[i - 1];
        load[ibf_plane_link(tree->plane, step.sw, step.port)] += flow[step.sw];
        flow[step.next] += flow[step.sw];
        flow[step.sw] = 0;
        passed[step.next] |= step.next != end->sw;
    }
    flow[end->sw] = 0;
}

/* The sums are of whole numbers, so their order cannot change them. */
static double *static_load(IbfAllToAll *all, const uint32_t *senders, unsigned threads)
{
    const IbfPlane *plane = all->own->plane;
    double *sum = g_new0(double, plane->link_count + 1);
    IBF_PARALLEL (ibf_thread_count(threads, (uint64_t)all->count * all->leaf_count)) {
        g_autofree double *load = g_new0(double, plane->link_count + 1);
        g_autofree uint32_t *flow = g_new0(uint32_t, plane->switch_count);
        g_autofree bool *passed = g_new0(bool, plane->switch_count);
        g_auto(IbfTree) tree;
        ibf_tree_init(&tree, plane);
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t target = 0; target < all->count; target++)
            load_tree(all, &tree, senders, target, flow, load, passed);
#pragma omp critical
        for (uint32_t link = 0; link < plane->link_count; link++) {
            sum[link] += load[link];
            all->passed[plane->links[link].to] |= passed[plane->links[link].to];
        }
    }
    return sum;
}

static void add_load(IbfAllToAll *all, uint32_t egress, double flows)
{
    const Load load = {egress, flows};
    if (flows > 0)
        g_array_append_val(all->loads, load);
}

static void load_switch_links(IbfAllToAll *all, unsigned threads)
{
    const IbfNetworkPlane *own = all->own;
    g_autofree uint32_t *sizes = g_new(uint32_t, all->leaf_count);
    for (uint32_t leaf = 0; leaf < all->leaf_count; leaf++)
        sizes[leaf] = all->leaf_start[leaf + 1] - all->leaf_start[leaf];
    const IbfGroupDemand demand = {all->leaves, sizes,         sizes, all->leaf_count,
                                   own->gbps,   mark_pathless, all};
    g_autofree double *load = ibf_plane_is_adaptive(own)
                                  ? ibf_group_load_new(own->plane, own->tables, &demand, threads)
                                  : static_load(all, sizes, threads);
    for (uint32_t link = 0; link < own->plane->link_count; link++)
        add_load(all, ibf_link_egress(own, link), load[link]);
}

static void load_host_links(IbfAllToAll *all)
{
    g_autofree uint32_t *missed = g_new0(uint32_t, all->count);
    for (uint32_t target = 0; target < all->target_count; target++) {
        const Range to = target_range(all, target);
        IBF_FOR_EACH_SLOT (leaf, &all->pathless[target * all->words], all->words) {
            const Range from = leaf_range(all, leaf);
            for (uint32_t m = from.first; m < from.end; m++) {
                all->lost[m] += to.end - to.first - holds(to, m);
                if (!holds(to, m))
                    all->lost_to[m] = all->members[to.first].port;
            }
            for (uint32_t m = to.first; m < to.end; m++)
                missed[m] += from.end - from.first - holds(from, m);
        }
    }
    for (uint32_t m = 0; m < all->count; m++) {
        add_load(all, all->members[m].port, all->count - 1 - all->lost[m]);
        add_load(all, all->members[m].peer, all->count - 1 - missed[m]);
    }
}

IbfAllToAll *ibf_all_to_all_new(const IbfNetwork *network, const IbfHostEnd *members,
                                uint32_t count, unsigned threads)
{
    const IbfNetworkPlane *own = &network->planes[members[0].plane];
    IbfArena *arena = ibf_arena_new();
    IbfAllToAll *all = IBF_NEW(arena, IbfAllToAll, 1);
    *all = (IbfAllToAll){
        .arena = arena,
        .own = own,
        .members = members,
        .count = count,
        .leaves = IBF_NEW(arena, uint16_t, count),
        .leaf_start = IBF_NEW(arena, uint32_t, count + 1),
        .leaf_of = IBF_NEW(arena, uint32_t, own->plane->switch_count),
        .lost = IBF_NEW0(arena, uint32_t, count),
        .lost_to = IBF_NEW0(arena, IbfPortId, count),
        .passed = IBF_NEW0(arena, bool, own->plane->switch_count),
        .loads = g_array_new(FALSE, FALSE, sizeof(Load)),
    };
    memset(all->leaf_of, 0xFF, own->plane->switch_count * sizeof *all->leaf_of);
    for (uint32_t m = 0; m < count; m++) {
        if (m == 0 || members[m].sw != members[m - 1].sw) {
            all->leaves[all->leaf_count] = members[m].sw;
            all->leaf_start[all->leaf_count] = m;
            all->leaf_of[members[m].sw] = all->leaf_count++;
        }
    }
    all->leaf_start[all->leaf_count] = count;
    all->target_count = ibf_plane_is_adaptive(own) ? all->leaf_count : count;
    all->words = (all->leaf_count + 63) / 64;
    all->pathless = IBF_NEW0(arena, uint64_t, all->target_count * all->words);
    load_switch_links(all, threads);
    load_host_links(all);
    return all;
}

void ibf_all_to_all_free(IbfAllToAll *all)
{
    g_array_unref(all->loads);
    ibf_arena_free(all->arena);
}

void ibf_all_to_all_add(const IbfAllToAll *all, IbfStage *stage, uint32_t outsiders,
                        IbfPortId outsider)
{
    const IbfStageAllToAll entry = {all, stage->transfer_count};
    g_array_append_val(stage->all_to_alls, entry);
    for (uint32_t m = 0; m < all->count; m++) {
        ibf_stage_begin(stage, &all->members[m])->sends = all->count - 1 - all->lost[m];
        ibf_stage_lose(stage, all->lost[m], all->lost_to[m]);
        ibf_stage_lose(stage, outsiders, outsider);
    }
    IBF_EACH (const Load *, load, all->loads)
        stage->load[load->egress] += load->flows;
}

IbfAllToAllRun *ibf_all_to_all_run_new(IbfStage *stage, const IbfStageAllToAll *all,
                                       IbfSpare *spare)
{
    const IbfAllToAll *own = all->all;
    IbfArena *arena = ibf_arena_new();
    IbfAllToAllRun *run = IBF_NEW(arena, IbfAllToAllRun, 1);
    *run = (IbfAllToAllRun){
        .arena = arena,
        .all = own,
        .spare = spare,
        .transfers = &stage->transfers[all->first_transfer],
        .stopped = ibf_arena_keep(
            arena, g_memdup2(own->pathless, own->target_count * own->words * sizeof(uint64_t))),
        .sender_stopped = IBF_NEW0(arena, bool, own->count),
        .receiver_stopped = IBF_NEW0(arena, bool, own->count),
        .rising = IBF_NEW(arena, uint32_t, own->leaf_count),
        .ended = IBF_NEW0(arena, uint32_t, own->leaf_count),
        .queue = IBF_NEW(arena, uint16_t, own->own->plane->switch_count),
        .behind = IBF_NEW0(arena, uint32_t, own->own->plane->switch_count),
        .queued = IBF_NEW0(arena, bool, own->own->plane->switch_count),
    };
    for (uint32_t leaf = 0; leaf < own->leaf_count; leaf++)
        run->rising[leaf] = own->leaf_start[leaf + 1] - own->leaf_start[leaf];
    ibf_paths_init(&run->path, stage->network, true);
    for (uint32_t m = 0; m < own->count; m++)
        run->unsettled += run->transfers[m].sends > 0;
    return run;
}

void ibf_all_to_all_run_free(IbfAllToAllRun *run)
{
    ibf_paths_clear(&run->path);
    ibf_arena_free(run->arena);
}

bool ibf_all_to_all_run_settled(const IbfAllToAllRun *run)
{
    return run->unsettled == 0;
}

static uint32_t count_rising(const bool *stopped, Range range)
{
    uint32_t count = 0;
    for (uint32_t m = range.first; m < range.end; m++)
        count += !stopped[m];
    return count;
}

static void take_from_sender(IbfAllToAllRun *run, uint32_t member, uint32_t flows)
{
    if (run->sender_stopped[member] || !flows)
        return;
    ibf_spare_take(&run->spare[run->all->members[member].port], flows, run->rate);
    if (run->transfers[member].limit == IBF_NONE) {
        run->transfers[member].limit = run->egress;
        run->transfers[member].rate = run->rate;
        run->unsettled--;
    }
}

/* Stops the rising flows from members on one leaf to members of one target, and takes them from the
 * hosts' links. Returns their number. */
static uint32_t stop_at_hosts(IbfAllToAllRun *run, Range from, Range to)
{
    const IbfHostEnd *members = run->all->members;
    const uint32_t senders = count_rising(run->sender_stopped, from);
    const uint32_t receivers = count_rising(run->receiver_stopped, to);
    if (!senders || !receivers)
        return 0;
    for (uint32_t m = from.first; m < from.end; m++)
        take_from_sender(run, m, receivers - (holds(to, m) && !run->receiver_stopped[m]));
    for (uint32_t m = to.first; m < to.end; m++)
        if (!run->receiver_stopped[m])
            ibf_spare_take(&run->spare[members[m].peer],
                           senders - (holds(from, m) && !run->sender_stopped[m]), run->rate);
    return senders * receivers;
}

static void take_path(IbfAllToAllRun *run, uint32_t sw, Range to, uint32_t flows)
{
    run->path.count = 0;
    if (flows)
        ibf_paths_add_between(&run->path, sw, &run->all->members[to.first]);
    for (size_t i = 0; i < run->path.count; i++)
        ibf_spare_take(&run->spare[run->path.egress[i]], run->path.part[i] * flows, run->rate);
}

static void stop_between(IbfAllToAllRun *run, Range from, Range to)
{
    take_path(run, run->all->members[from.first].sw, to, stop_at_hosts(run, from, to));
}

/* Static paths merge, so the flows of the queued switches are taken from each link just once. */
static void take_tree(IbfAllToAllRun *run, uint32_t count, Range to)
{
    const IbfNetworkPlane *own = run->all->own;
    for (uint32_t i = count - 1; i > 0; i--) {
        const uint16_t sw = run->queue[i];
        if (!run->behind[sw])
            continue;
        const uint8_t port = ibf_tables_row(own->tables, sw)[run->all->members[to.first].column];
        ibf_spare_take(&run->spare[own->port0[sw] + port], run->behind[sw], run->rate);
        run->behind[own->plane->neighbour[sw][port]] += run->behind[sw];
        run->behind[sw] = 0;
    }
    take_path(run, run->queue[0], to, run->behind[run->queue[0]]);
    run->behind[run->queue[0]] = 0;
}

static bool leads_to(const IbfAllToAll *all, uint32_t link, const IbfHostEnd *to)
{
    const IbfPlane *plane = all->own->plane;
    const IbfLink *self = &plane->links[link];
    if (self->from == to->sw)
        return false;
    if (!ibf_plane_is_adaptive(all->own))
        return ibf_tables_row(all->own->tables, self->from)[to->column] == self->port;
    const uint32_t slot = link - plane->switches[self->from].first_link;
    return ibf_port_group(all->own->tables, plane, self->from, to->sw)[slot / 64] >> slot % 64 & 1;
}

/* Walks a target's paths backwards from a switch, to the leaves whose flows cross it. */
static void stop_behind(IbfAllToAllRun *run, uint16_t start, uint32_t target)
{
    const IbfAllToAll *all = run->all;
    const IbfPlane *plane = all->own->plane;
    const Range to = target_range(all, target);
    uint32_t count = 0, received = 0;
    run->queue[count++] = start;
    run->queued[start] = true;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t leaf = all->leaf_of[run->queue[i]];
        if (leaf != IBF_NONE && !has_bit(all, run->stopped, leaf, target)) {
            set_bit(all, run->stopped, leaf, target);
            if (ibf_plane_is_adaptive(all->own)) {
                stop_between(run, leaf_range(all, leaf), to);
            } else if (!run->receiver_stopped[target]) {
                run->ended[leaf]++;
                received += run->behind[run->queue[i]] = run->rising[leaf];
            }
        }
        if (!ibf_plane_is_adaptive(all->own) && !all->passed[run->queue[i]])
            continue;
        const IbfSwitch *sw = &plane->switches[run->queue[i]];
        for (uint32_t link = sw->first_link; link < sw->first_link + sw->link_count; link++) {
            const IbfLink *out = &plane->links[link];
            if (!run->queued[out->to] && leads_to(all, out->back, &all->members[to.first])) {
                run->queued[out->to] = true;
                run->queue[count++] = out->to;
            }
        }
    }
    ibf_spare_take(&run->spare[all->members[to.first].peer], received, run->rate);
    take_tree(run, count, to);
    for (uint32_t i = 0; i < count; i++)
        run->queued[run->queue[i]] = false;
}

static void stop_on_link(IbfAllToAllRun *run, uint16_t sw, unsigned port)
{
    const IbfAllToAll *all = run->all;
    const uint32_t link = ibf_plane_link(all->own->plane, sw, port);
    for (uint32_t target = 0; target < all->target_count; target++)
        if (leads_to(all, link, &all->members[target_range(all, target).first]))
            stop_behind(run, sw, target);
    for (uint32_t leaf = 0; leaf < all->leaf_count; leaf++) {
        const Range from = leaf_range(all, leaf);
        for (uint32_t m = from.first; run->ended[leaf] && m < from.end; m++)
            take_from_sender(run, m, run->ended[leaf]);
        run->ended[leaf] = 0;
    }
}

static void stop_sender(IbfAllToAllRun *run, uint32_t leaf, uint32_t member)
{
    for (uint32_t target = 0; target < run->all->target_count; target++)
        if (!has_bit(run->all, run->stopped, leaf, target))
            stop_between(run, (Range){member, member + 1}, target_range(run->all, target));
    run->rising[leaf] -= !run->sender_stopped[member];
    run->sender_stopped[member] = true;
}

static void stop_receiver(IbfAllToAllRun *run, uint32_t own_leaf, uint32_t member)
{
    const uint32_t target = ibf_plane_is_adaptive(run->all->own) ? own_leaf : member;
    for (uint32_t leaf = 0; leaf < run->all->leaf_count; leaf++)
        if (!has_bit(run->all, run->stopped, leaf, target))
            stop_between(run, leaf_range(run->all, leaf), (Range){member, member + 1});
    run->receiver_stopped[member] = true;
}

void ibf_all_to_all_run_stop(IbfAllToAllRun *run, uint32_t egress, double rate)
{
    const IbfAllToAll *all = run->all;
    const IbfNetwork *network = run->path.network;
    if (network->graph->places[egress].plane != all->members[0].plane)
        return;
    run->egress = egress;
    run->rate = rate;
    const IbfDestination *at = ibf_graph_destination(network->graph, egress);
    const unsigned port = network->fabric->ports[egress].number;
    if (at->sw_port == 0 && all->own->plane->neighbour[at->sw][port] != IBF_NO_SWITCH) {
        stop_on_link(run, at->sw, port);
        return;
    }
    const uint32_t leaf = all->leaf_of[at->sw];
    const Range near = leaf == IBF_NONE ? (Range){0} : leaf_range(all, leaf);
    for (uint32_t m = near.first; m < near.end; m++) {
        if (all->members[m].port == egress)
            stop_sender(run, leaf, m);
        else if (all->members[m].peer == egress)
            stop_receiver(run, leaf, m);
    }
}
