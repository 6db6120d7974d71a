/* Incremental rerouting. The entries for one LID form a tree, and a failed link detaches the
 * subtree behind it. Only the switches of such subtrees need a new entry. This file finds them, by
 * a search backwards along the old entries, and takes their paths off the links. reroute.c then
 * joins each subtree to its tree again, while the guard keeps the channel dependencies free of
 * cycles. Last, the mixtures of old and new entries go through the same guard, which judges the
 * change-over. */
#include <string.h>

#include "ibsim/base/keys.h"
#include "routing/repair/state.h"

enum {
    TILE = 64 /* columns that are turned into rows at a time */
};

static size_t entry_count(const IbfPlane *plane)
{
    return (size_t)plane->switch_count * plane->column_count;
}

static void transpose(IbfRepairBase *base, unsigned threads)
{
    const IbfPlane *plane = base->plane;
    IBF_PARALLEL (ibf_thread_count(threads, entry_count(plane))) {
#pragma omp for schedule(static)
        for (uint32_t first = 0; first < plane->column_count; first += TILE)
            for (uint32_t sw = 0; sw < plane->switch_count; sw++)
                for (size_t c = first; c < MIN(first + TILE, plane->column_count); c++)
                    base->ports[c * plane->switch_count + sw] = ibf_tables_row(base->tables, sw)[c];
    }
}

/* As long as the paths that make one loop stand, the tables still have a loop. A cycle that crosses
 * a link twice, on two lanes, cannot be listed by link; `loop_next` then names the link itself. */
static uint32_t *trace_loop(const IbfRepairBase *base)
{
    g_autoptr(GArray) loops = ibf_dependencies_find_loops(&base->order.dependencies);
    const GArray *cycle = g_array_index(loops, IbfCreditLoop, 0).cycle;
    uint32_t *next = g_new(uint32_t, base->plane->link_count);
    memset(next, 0xFF, base->plane->link_count * sizeof *next);
    for (guint i = 0; i < cycle->len; i++) {
        const uint32_t link = g_array_index(cycle, IbfChannel, i).link;
        next[link] = next[link] == IBF_NONE
                         ? g_array_index(cycle, IbfChannel, (i + 1) % cycle->len).link
                         : link;
    }
    return next;
}

IbfRepairBase *ibf_repair_base_new(const IbfPlane *plane, const IbfTables *tables, unsigned lanes,
                                   const uint64_t *load, unsigned threads, GError **error)
{
    uint8_t *ports = ibf_block_new(entry_count(plane), "a copy of the tables", error);
    if (!ports)
        return NULL;
    IbfRepairBase *base = g_new(IbfRepairBase, 1);
    *base = (IbfRepairBase){.plane = plane,
                            .tables = tables,
                            .ports = ports,
                            .owner = g_new(uint32_t, plane->column_count),
                            .far_port = g_new(uint8_t, plane->link_count + 1),
                            .load = g_new(uint32_t, plane->link_count + 1)};
    transpose(base, threads);
    for (uint32_t d = 0; d < plane->destination_count; d++)
        for (uint32_t i = 0; i < ibf_lid_count(&plane->destinations[d]); i++)
            base->owner[plane->destinations[d].column + i] = d;
    for (uint32_t link = 0; link < plane->link_count; link++) {
        base->far_port[link] = plane->links[plane->links[link].back].port;
        base->load[link] = (uint32_t)load[link];
        base->max_load = MAX(base->max_load, base->load[link]);
    }
    ibf_channel_order_init(&base->order, plane, tables, lanes, threads);
    if (!base->order.rank)
        base->loop_next = trace_loop(base);
    return base;
}

void ibf_repair_base_free(IbfRepairBase *base)
{
    if (!base)
        return;
    ibf_block_free(base->ports, entry_count(base->plane));
    ibf_channel_order_clear(&base->order);
    g_free(base->owner);
    g_free(base->far_port);
    g_free(base->load);
    g_free(base->loop_next);
    g_free(base);
}

static bool take_turn(void *guard, IbfChannel from, IbfChannel to)
{
    return ibf_guard_take(guard, from, to);
}

IbfRepairer *ibf_repairer_new(const IbfRepairBase *base)
{
    const IbfPlane *plane = base->plane;
    IbfRepairer *self = g_new(IbfRepairer, 1);
    IbfArena *arena = ibf_arena_new();
    *self = (IbfRepairer){
        .base = base,
        .arena = arena,
        .cut_links = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .cut_ends = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .down = IBF_NEW0(arena, bool, plane->link_count + 1),
        .gone = IBF_NEW0(arena, bool, plane->destination_count),
        .senders = IBF_NEW(arena, uint8_t, plane->switch_count),
        .part = IBF_NEW(arena, uint16_t, plane->switch_count),
        .load = IBF_NEW(arena, uint32_t, plane->link_count + 1),
        .heads = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .subtrees = g_array_new(FALSE, FALSE, sizeof(IbfSubtree)),
        .detached = g_array_new(FALSE, FALSE, sizeof(uint16_t)),
        .entries = g_array_new(FALSE, FALSE, sizeof(IbfNewEntry)),
        .sls = g_array_new(FALSE, FALSE, sizeof(IbfNewSl)),
        .ports = IBF_NEW(arena, uint8_t, plane->switch_count),
        .more_sls = IBF_NEW0(arena, uint16_t, plane->switch_count),
        .state = IBF_NEW0(arena, IbfSwitchState, plane->switch_count),
        .tried = IBF_NEW0(arena, uint32_t, plane->link_count + 1),
        .flow = IBF_NEW(arena, uint32_t, plane->switch_count),
        .counted = IBF_NEW(arena, uint32_t, plane->switch_count),
        .queue = IBF_NEW(arena, uint16_t, plane->switch_count),
    };
    ibf_guard_init(&self->guard, &base->order, self->down);
    self->mixture = (IbfMixture){.plane = plane,
                                 .tables = {base->tables, base->tables},
                                 .down = self->down,
                                 .gone = self->gone,
                                 .more_sls = self->more_sls,
                                 .take = take_turn,
                                 .data = &self->guard};
    ibf_mixture_start(&self->mixture);
    return self;
}

void ibf_repairer_free(IbfRepairer *self)
{
    if (!self)
        return;
    GArray *const arrays[] = {self->cut_links, self->cut_ends, self->heads, self->subtrees,
                              self->detached,  self->entries,  self->sls};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    ibf_arena_free(self->arena);
    ibf_guard_clear(&self->guard);
    ibf_mixture_clear(&self->mixture);
    g_free(self);
}

static void mark(bool *flags, GArray *list, uint32_t index)
{
    if (!flags[index])
        g_array_append_val(list, index);
    flags[index] = true;
}

void ibf_repairer_cut(IbfRepairer *self, uint32_t sw, unsigned port)
{
    const IbfPlane *plane = self->base->plane;
    if (plane->neighbour[sw][port] != IBF_NO_SWITCH) {
        const uint32_t link = ibf_plane_link(plane, sw, port);
        mark(self->down, self->cut_links, link);
        mark(self->down, self->cut_links, plane->links[link].back);
        return;
    }
    const IbfSwitch *owner = &plane->switches[sw];
    for (uint32_t d = owner->first_host; d < owner->first_host + owner->host_count; d++) {
        if (plane->destinations[d].sw_port == port) {
            mark(self->gone, self->cut_ends, d);
            return;
        }
    }
    for (uint32_t d = plane->host_count; d < plane->switches[0].self; d++)
        if (plane->destinations[d].sw == sw && plane->destinations[d].sw_port == port)
            mark(self->gone, self->cut_ends, d);
}

static void find_parts(IbfRepairer *self, IbfRepair *repair)
{
    const IbfPlane *plane = self->base->plane;
    memset(self->part, 0xFF, plane->switch_count * sizeof *self->part);
    repair->parted_pairs = (uint64_t)plane->host_count * (plane->host_count - 1);
    uint32_t end = 0;
    for (uint32_t start = 0; end < plane->switch_count; start++) {
        if (self->part[start] != IBF_NO_SWITCH)
            continue;
        repair->split |= start > 0;
        uint64_t hosts = 0;
        self->queue[end] = self->part[start] = (uint16_t)start;
        for (uint32_t i = end++; i < end; i++) {
            hosts += self->senders[self->queue[i]];
            if (end == plane->switch_count)
                continue;
            IBF_EACH_LINK (link, plane, self->queue[i]) {
                if (self->part[link->to] == IBF_NO_SWITCH && !self->down[link - plane->links]) {
                    self->part[link->to] = (uint16_t)start;
                    self->queue[end++] = link->to;
                }
            }
        }
        repair->parted_pairs -= hosts * (hosts - 1);
    }
}

/* Takes paths off the link by which a switch sent them, and returns the next switch. */
static uint32_t unload(IbfRepairer *self, const uint8_t *ports, uint32_t sw, uint32_t paths)
{
    const IbfPlane *plane = self->base->plane;
    const uint32_t link = ibf_plane_link(plane, sw, ports[sw]), next = plane->links[link].to;
    const uint32_t *loop = self->base->loop_next;
    self->load[link] -= paths;
    if (loop && loop[link] != IBF_NONE)
        self->loop_touched |= loop[link] == link || plane->links[loop[link]].port == ports[next];
    return next;
}

static void unload_path(IbfRepairer *self, uint32_t column, uint32_t sw, uint32_t paths)
{
    const IbfRepairBase *base = self->base;
    while (sw != base->plane->destinations[base->owner[column]].sw)
        sw = unload(self, ibf_old_ports(base, column), sw, paths);
}

/* Takes away all that hosts without a link sent and received. */
static void drop_hosts(IbfRepairer *self, IbfRepair *repair)
{
    const IbfPlane *plane = self->base->plane;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        self->senders[sw] = plane->switches[sw].host_count;
    IBF_EACH_VALUE (uint32_t, d, self->cut_ends) {
        const IbfDestination *host = &plane->destinations[d];
        if (d >= plane->host_count)
            continue;
        self->senders[host->sw]--;
        repair->split = true;
        for (uint32_t column = host->column; column < host->column + ibf_lid_count(host); column++)
            for (const uint16_t *sw = plane->leaves; sw < plane->leaves + plane->leaf_count; sw++)
                unload_path(self, column, *sw, plane->switches[*sw].host_count);
    }
    for (const uint16_t *sw = plane->leaves; sw < plane->leaves + plane->leaf_count; sw++) {
        const uint32_t lost = (uint32_t)(plane->switches[*sw].host_count - self->senders[*sw]);
        for (uint32_t column = 0; lost && column < plane->host_column_count; column++)
            if (!self->gone[self->base->owner[column]])
                unload_path(self, column, *sw, lost);
    }
}

/* A head is the root of a detached subtree: a column, and a switch whose entry for it names a
 * failed link. */
static void find_heads(IbfRepairer *self)
{
    const IbfPlane *plane = self->base->plane;
    self->heads->len = 0;
    for (guint i = 0; i < self->cut_links->len; i++) {
        const IbfLink *link = &plane->links[g_array_index(self->cut_links, uint32_t, i)];
        const uint8_t *row = ibf_tables_row(self->base->tables, link->from);
        const uint8_t *end = row + plane->column_count;
        for (const uint8_t *at = row; (at = memchr(at, link->port, (size_t)(end - at))); at++) {
            const uint64_t head = (uint64_t)(at - row) << 16 | link->from;
            const uint32_t owner = self->base->owner[at - row];
            if (!self->gone[owner] && plane->destinations[owner].sw != link->from)
                g_array_append_val(self->heads, head);
        }
    }
    ibf_sort_keys((uint64_t *)self->heads->data, self->heads->len);
}

/* Adds to the heads at the start of the queue all switches that send through them. */
static uint32_t list_detached(IbfRepairer *self, uint32_t column, uint32_t count)
{
    const IbfRepairBase *base = self->base;
    const IbfPlane *plane = base->plane;
    const uint8_t *ports = ibf_old_ports(base, column);
    const uint32_t target = plane->destinations[base->owner[column]].sw;
    for (uint32_t i = 0; i < count; i++) {
        const IbfSwitch *sw = &plane->switches[self->queue[i]];
        for (uint32_t l = sw->first_link, end = l + sw->link_count; l < end; l++) {
            const uint16_t other = plane->links[l].to;
            if (ports[other] == base->far_port[l] && !self->down[l] && other != target)
                self->queue[count++] = other;
        }
    }
    return count;
}

static void detach_subtree(IbfRepairer *self, uint32_t column, uint32_t heads, IbfRepair *repair)
{
    const IbfRepairBase *base = self->base;
    const uint32_t owner = base->owner[column], count = list_detached(self, column, heads);
    const uint16_t part = self->part[base->plane->destinations[owner].sw];
    const bool to_host = owner < base->plane->host_count;
    IbfSubtree subtree = {.column = column, .first = self->detached->len};
    for (uint32_t i = 0; i < count; i++)
        self->flow[self->queue[i]] = to_host ? self->senders[self->queue[i]] : 0;
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t sw = self->queue[i], flow = self->flow[sw];
        if (flow && i < heads)
            unload_path(self, column, sw, flow);
        else if (flow)
            self->flow[unload(self, ibf_old_ports(base, column), sw, flow)] += flow;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t sw = self->queue[i];
        if (self->part[sw] != part)
            continue;
        self->queue[subtree.count++] = sw;
        subtree.carries |= to_host && self->senders[sw];
        /* A pair is lost once, however many of its LIDs are. */
        if (to_host && self->counted[sw] != owner)
            repair->broken_pairs += self->senders[sw];
        self->counted[sw] = owner;
    }
    g_array_append_vals(self->detached, self->queue, subtree.count);
    if (subtree.count)
        g_array_append_val(self->subtrees, subtree);
}

static void detach_subtrees(IbfRepairer *self, IbfRepair *repair)
{
    find_heads(self);
    self->subtrees->len = self->detached->len = self->entries->len = self->sls->len = 0;
    self->moved_paths = 0;
    memset(self->counted, 0xFF, self->base->plane->switch_count * sizeof *self->counted);
    const uint64_t *heads = (const uint64_t *)self->heads->data;
    for (guint i = 0; i < self->heads->len;) {
        const uint32_t column = (uint32_t)(heads[i] >> 16);
        uint32_t count = 0;
        for (; i < self->heads->len && heads[i] >> 16 == column; i++)
            self->queue[count++] = (uint16_t)heads[i];
        detach_subtree(self, column, count, repair);
    }
}

IBF_VECTORISED static uint32_t highest(const uint32_t *load, uint32_t count)
{
    uint32_t most = 0;
#pragma omp simd reduction(max : most)
    for (uint32_t i = 0; i < count; i++)
        most = MAX(most, load[i]);
    return most;
}

static void offer_sls(IbfRepairer *self, const IbfSubtree *subtree, bool offered)
{
    for (uint32_t i = subtree->first_sl; i < subtree->first_sl + subtree->sl_count; i++) {
        const IbfNewSl *change = &g_array_index(self->sls, IbfNewSl, i);
        self->more_sls[change->sw] = (uint16_t)((unsigned)offered << change->sl);
    }
}

/* Only packets from detached switches can meet an entry that changes. */
static bool mixes_safely(IbfRepairer *self, bool staged)
{
    const IbfRepairBase *base = self->base;
    IBF_EACH (const IbfSubtree *, subtree, self->subtrees) {
        if (!subtree->carries)
            continue;
        self->mixture.ports[0] = ibf_old_ports(base, subtree->column);
        self->mixture.ports[1] =
            memcpy(self->ports, self->mixture.ports[0], base->plane->switch_count);
        bool more = staged;
        for (uint32_t i = subtree->first_entry; i < subtree->first_entry + subtree->entry_count;
             i++) {
            const IbfNewEntry *entry = &g_array_index(self->entries, IbfNewEntry, i);
            if (entry->used || !staged)
                self->ports[entry->sw] = entry->port;
            more |= !entry->used;
        }
        if (!more)
            continue;
        offer_sls(self, subtree, true);
        const bool safe = ibf_mixture_follow(
            &self->mixture, base->plane->destinations[base->owner[subtree->column]].sw,
            subtree->column, &g_array_index(self->detached, uint16_t, subtree->first),
            subtree->count);
        offer_sls(self, subtree, false);
        if (!safe)
            return false;
    }
    return true;
}

/* The guard still holds dependencies of paths that are gone, so a loop that it finds may be none.
 */
static void judge(IbfRepairer *self, IbfRepair *repair)
{
    repair->credit_loop = self->base->loop_next != NULL;
    if (repair->credit_loop) {
        repair->changeover = IBF_CHANGEOVER_UNSAFE;
        repair->certain = !self->loop_touched;
        return;
    }
    repair->changeover = !mixes_safely(self, true)    ? IBF_CHANGEOVER_UNSAFE
                         : !mixes_safely(self, false) ? IBF_CHANGEOVER_STAGED
                                                      : IBF_CHANGEOVER_SAFE;
    repair->certain = repair->changeover == IBF_CHANGEOVER_SAFE || self->mixture.bounced;
}

static void unmark(bool *flags, GArray *list)
{
    while (list->len)
        flags[g_array_index(list, uint32_t, --list->len)] = false;
}

IbfRepair ibf_repairer_run(IbfRepairer *self)
{
    const IbfPlane *plane = self->base->plane;
    IbfRepair repair = {.repaired = true};
    memcpy(self->load, self->base->load, plane->link_count * sizeof *self->load);
    self->ceiling = self->base->max_load;
    self->loop_touched = false;
    drop_hosts(self, &repair);
    find_parts(self, &repair);
    detach_subtrees(self, &repair);
    repair.stale_load = highest(self->load, plane->link_count);
    for (guint w = 0; repair.repaired && w < self->subtrees->len; w++)
        repair.repaired = ibf_repairer_reroute(self, &g_array_index(self->subtrees, IbfSubtree, w));
    if (repair.repaired) {
        repair.load = highest(self->load, plane->link_count);
        repair.entries = (const IbfNewEntry *)self->entries->data;
        repair.entry_count = self->entries->len;
        repair.sls = (const IbfNewSl *)self->sls->data;
        repair.sl_count = self->sls->len;
        repair.moved_paths = self->moved_paths;
        judge(self, &repair);
    }
    ibf_guard_undo(&self->guard, 0);
    unmark(self->down, self->cut_links);
    unmark(self->gone, self->cut_ends);
    return repair;
}
