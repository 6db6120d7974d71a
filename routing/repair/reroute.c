/* New entries for the detached switches of one column. First each switch with hosts gets a path, by
 * a depth-first search with iterative deepening: as short as the loop guard allows, by its old
 * entries where they do not raise the worst load, and else over the least loaded links. Then the
 * other switches are attached with as few changes as can be. */
#include <string.h>

#include "routing/repair/state.h"

enum {
    FAR = UINT16_MAX,
    OWN_SLS = -1,
    MAX_DETOUR = 2,  /* links that a path may grow by to keep its SL */
    MAX_DEPTH = 512, /* links of a new path that is searched for; it bounds the recursion */
};

/* The packets on a link: their SLs, and the lanes of each. */
typedef struct {
    uint32_t link; /* IBF_NONE: they are still in the hosts */
    uint16_t sls;
    uint16_t lanes[IBF_SL_COUNT];
} Packets;

typedef struct {
    IbfRepairer *repairer;
    const IbfPlane *plane;
    const IbfTables *tables;
    const IbfDestination *to;
    uint32_t column;
    const uint8_t *old;
    uint8_t *ports;
    IbfSwitchState *state;
    const uint16_t *detached;
    uint32_t count;
    uint32_t paths; /* of the switch that is being served */
    int sl;         /* that its hosts try, or OWN_SLS */
    bool cut_short; /* a longer search would try more */
} Search;

static void set_state(const Search *self, uint32_t sw, unsigned hops, bool open)
{
    self->state[sw] =
        (IbfSwitchState){.round = self->repairer->round, .hops = (uint16_t)hops, .open = open};
}

/* The path of a switch that is not detached meets none, but it may never have arrived. */
static void measure(const Search *self, uint32_t start)
{
    const uint32_t round = self->repairer->round;
    uint32_t sw = start, length = 0;
    for (; sw != IBF_NO_SWITCH && self->state[sw].round != round; length++) {
        set_state(self, sw, FAR, false);
        sw = self->plane->neighbour[sw][self->old[sw]];
    }
    if (sw == IBF_NO_SWITCH || self->state[sw].hops == FAR)
        return;
    const unsigned rest = self->state[sw].hops;
    for (sw = start; length > 0; length--, sw = self->plane->neighbour[sw][self->old[sw]])
        self->state[sw].hops = (uint16_t)(rest + length);
}

IBF_INLINE unsigned hops_of(const Search *self, uint32_t sw)
{
    if (self->state[sw].round != self->repairer->round)
        measure(self, sw);
    return self->state[sw].hops;
}

static uint32_t old_link(const Search *self, uint32_t sw)
{
    return ibf_plane_link(self->plane, sw, self->old[sw]);
}

/* The live link to the nearest switch that has its entry, or IBF_NONE. */
static uint32_t nearest_way(const Search *self, uint32_t sw)
{
    uint32_t best = IBF_NONE;
    unsigned least = FAR;
    IBF_EACH_LINK (link, self->plane, sw) {
        const uint32_t index = (uint32_t)(link - self->plane->links);
        if (!self->repairer->down[index] && hops_of(self, link->to) < least &&
            !self->state[link->to].open) {
            least = self->state[link->to].hops;
            best = index;
        }
    }
    return best;
}

/* The length that the path of each detached switch had, and the least that it can have now. */
static void find_distances(const Search *self)
{
    const IbfPlane *plane = self->plane;
    uint16_t *queue = self->repairer->queue;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t sw = queue[i] = self->detached[i], way = nearest_way(self, sw);
        IbfSwitchState *own = &self->state[sw];
        own->hops = (uint16_t)(way == IBF_NONE ? FAR : hops_of(self, plane->links[way].to) + 1);
        own->busy = true;
        if (self->repairer->down[old_link(self, sw)]) {
            for (uint32_t at = sw;
                 at != self->to->sw && at != IBF_NO_SWITCH && own->old_hops < MAX_DEPTH;
                 at = plane->neighbour[at][self->old[at]])
                own->old_hops++;
            own->old_hops = own->old_hops < MAX_DEPTH ? own->old_hops : 0;
        } else {
            own->old_hops = self->state[plane->neighbour[sw][self->old[sw]]].old_hops + 1;
        }
    }
    for (uint32_t next = 0, waiting = self->count; waiting > 0; waiting--) {
        IbfSwitchState *own = &self->state[queue[next]];
        own->busy = false;
        IBF_EACH_LINK (link, plane, queue[next]) {
            IbfSwitchState *other = &self->state[link->to];
            if (!other->open || other->hops <= own->hops + 1 ||
                other->round != self->repairer->round || self->repairer->down[link - plane->links])
                continue;
            other->hops = (uint16_t)(own->hops + 1);
            if (!other->busy)
                queue[(next + waiting++) % self->count] = link->to;
            other->busy = true;
        }
        next = next + 1 < self->count ? next + 1 : 0;
    }
}

static uint32_t peak_from(const Search *self, uint32_t sw, unsigned depth);

/* The load of the busiest link on the best way that starts with this one. */
IBF_INLINE uint32_t peak_by(const Search *self, uint32_t link, unsigned depth)
{
    const uint32_t beyond = peak_from(self, self->plane->links[link].to, depth + 1);
    return MAX(self->repairer->load[link], beyond);
}

static uint32_t peak_from(const Search *self, uint32_t sw, unsigned depth)
{
    const IbfRepairer *repairer = self->repairer;
    IbfSwitchState *own = &self->state[sw];
    if (sw == self->to->sw || depth > MAX_DEPTH)
        return 0;
    if (own->look == repairer->look)
        return own->peak;
    uint32_t peak = UINT32_MAX;
    if (!own->open) {
        peak = peak_by(self, ibf_plane_link(self->plane, sw, self->ports[sw]), depth);
    } else {
        IBF_EACH_LINK (link, self->plane, sw) {
            const uint32_t index = (uint32_t)(link - self->plane->links);
            if (repairer->load[index] < peak && !repairer->down[index] &&
                hops_of(self, link->to) < own->hops) {
                const uint32_t by_this = peak_by(self, index, depth);
                peak = MIN(peak, by_this);
            }
        }
    }
    own->look = repairer->look;
    return own->peak = peak;
}

static void add_packets(Packets *packets, unsigned sl, unsigned lane)
{
    packets->lanes[sl] = (uint16_t)((packets->sls >> sl & 1 ? packets->lanes[sl] : 0) | 1U << lane);
    packets->sls |= (uint16_t)(1U << sl);
}

static bool load_hosts(const Search *self, const IbfLink *link, Packets *next)
{
    const IbfSwitch *sw = &self->plane->switches[link->from];
    const bool alike = !self->tables->lane_maps && self->tables->paths.row_count < 2;
    for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++) {
        if (self->repairer->gone[h])
            continue;
        const unsigned sl =
            self->sl == OWN_SLS ? ibf_path_sl(self->tables, h, self->column) : (unsigned)self->sl;
        const unsigned lane = ibf_lane_of(self->tables, self->plane, link->from,
                                          self->plane->destinations[h].sw_port, link->port, sl);
        if (lane >= self->repairer->base->order.lanes)
            return false;
        add_packets(next, sl, lane);
        if (alike)
            break;
    }
    return true;
}

/* Moves packets on to a link, or with IBF_NONE to the destination, if the guard allows it. */
static bool move(const Search *self, const Packets *held, uint32_t link, Packets *next)
{
    const IbfPlane *plane = self->plane;
    next->link = link;
    next->sls = 0;
    if (held->link == IBF_NONE)
        return load_hosts(self, &plane->links[link], next);
    const unsigned in = self->repairer->base->far_port[held->link];
    const unsigned out = link == IBF_NONE ? self->to->sw_port : plane->links[link].port;
    for (unsigned sls = held->sls; sls; sls &= sls - 1) {
        const unsigned sl = (unsigned)__builtin_ctz(sls);
        const unsigned lane =
            ibf_lane_of(self->tables, plane, plane->links[held->link].to, in, out, sl);
        if (lane == IBF_MAX_LANES)
            return false;
        for (unsigned lanes = held->lanes[sl]; lanes && link != IBF_NONE; lanes &= lanes - 1)
            if (!ibf_guard_take(&self->repairer->guard,
                                (IbfChannel){held->link, (uint8_t)__builtin_ctz(lanes)},
                                (IbfChannel){link, (uint8_t)lane}))
                return false;
        add_packets(next, sl, lane);
    }
    return true;
}

/* Along entries that are settled. */
static bool deliver(const Search *self, uint32_t sw, const Packets *held)
{
    Packets on_link[2];
    for (unsigned turn = 0; sw != self->to->sw; turn ^= 1) {
        const uint32_t link = ibf_plane_link(self->plane, sw, self->ports[sw]);
        if (!move(self, held, link, &on_link[turn]))
            return false;
        held = &on_link[turn];
        sw = self->plane->links[link].to;
    }
    Packets delivered;
    return move(self, held, IBF_NONE, &delivered);
}

static void settle(const Search *self, uint32_t link, bool used)
{
    const IbfLink *way = &self->plane->links[link];
    self->state[way->from].open = false;
    self->state[way->from].hops = (uint16_t)(self->state[way->to].hops + 1);
    self->ports[way->from] = way->port;
    const IbfNewEntry entry = {self->column, way->from, way->port, used};
    if (way->port != self->old[way->from])
        g_array_append_val(self->repairer->entries, entry);
}

IBF_INLINE bool is_candidate(Search *self, uint32_t link, unsigned budget)
{
    const IbfRepairer *repairer = self->repairer;
    const uint32_t to = self->plane->links[link].to;
    if (repairer->down[link] || repairer->tried[link] == repairer->look)
        return false;
    const unsigned hops = hops_of(self, to);
    self->cut_short |= hops >= budget && hops != FAR;
    return hops < budget && !self->state[to].busy;
}

/* The best link not yet tried for a path of at most so many links, or IBF_NONE. */
static uint32_t choose(Search *self, uint32_t sw, unsigned budget)
{
    const IbfRepairer *repairer = self->repairer;
    const uint32_t old = old_link(self, sw);
    const bool may_keep = is_candidate(self, old, budget);
    const uint32_t old_peak = may_keep ? peak_by(self, old, 0) : UINT32_MAX;
    if (may_keep && (uint64_t)old_peak + self->paths <= repairer->ceiling)
        return old;
    uint32_t best = IBF_NONE;
    uint64_t least = UINT64_MAX;
    unsigned nearest = FAR;
    IBF_EACH_LINK (link, self->plane, sw) {
        const uint32_t index = (uint32_t)(link - self->plane->links);
        if (!is_candidate(self, index, budget))
            continue;
        const unsigned hops = self->state[link->to].hops;
        if (hops > nearest || (hops == nearest && repairer->load[index] > least >> 32))
            continue;
        const uint64_t cost = (uint64_t)peak_by(self, index, 0) << 32 | repairer->load[index];
        if (hops < nearest || cost < least) {
            best = index;
            least = cost;
            nearest = hops;
        }
    }
    return may_keep && old_peak <= least >> 32 ? old : best;
}

/* Depth first. Each link is tried once, so a search costs no more than the links of the subtree. */
static bool find_path(Search *self, uint32_t sw, const Packets *held, unsigned budget)
{
    if (!self->state[sw].open)
        return deliver(self, sw, held);
    IbfRepairer *repairer = self->repairer;
    const uint32_t kept = repairer->guard.added->len;
    bool refused[256] = {false};
    uint32_t link;
    self->state[sw].busy = true;
    while ((link = choose(self, sw, budget)) != IBF_NONE) {
        Packets next;
        const bool allowed = move(self, held, link, &next);
        if (allowed && find_path(self, self->plane->links[link].to, &next, budget - 1))
            break;
        ibf_guard_undo(&repairer->guard, kept);
        repairer->tried[link] = repairer->look;
        refused[link - self->plane->switches[sw].first_link] = !allowed;
    }
    self->state[sw].busy = false;
    if (link != IBF_NONE) {
        settle(self, link, true);
        return true;
    }
    /* A turn that is barred from here may be free for a packet that enters by another link. */
    for (unsigned slot = 0; slot < self->plane->switches[sw].link_count; slot++)
        if (refused[slot])
            repairer->tried[self->plane->switches[sw].first_link + slot] = 0;
    return false;
}

/* Tries ever longer paths, each on the hosts' own SLs and then on the first so many. */
static bool search(Search *self, uint32_t sw, unsigned most_slack, int sls)
{
    const Packets hosts = {.link = IBF_NONE};
    const unsigned least = MAX(self->state[sw].hops, self->state[sw].old_hops);
    const uint32_t kept = self->repairer->guard.added->len;
    self->cut_short = true;
    for (unsigned slack = 0; self->cut_short && slack <= most_slack && least + slack <= MAX_DEPTH;
         slack += 1 + slack / 2) {
        self->cut_short = false;
        for (self->sl = OWN_SLS; self->sl < sls; self->sl++) {
            self->repairer->look++;
            if (find_path(self, sw, &hosts, least + slack))
                return true;
            ibf_guard_undo(&self->repairer->guard, kept);
        }
    }
    return false;
}

static void move_sl(const Search *self, uint32_t sw)
{
    const IbfSwitch *owner = &self->plane->switches[sw];
    const IbfNewSl change = {self->column, (uint16_t)sw, (uint8_t)self->sl};
    g_array_append_val(self->repairer->sls, change);
    for (uint32_t h = owner->first_host; h < owner->first_host + owner->host_count; h++)
        self->repairer->moved_paths +=
            !self->repairer->gone[h] && ibf_path_sl(self->tables, h, self->column) != change.sl;
}

static bool serve(Search *self, uint32_t sw)
{
    IbfRepairer *repairer = self->repairer;
    const int sls = !self->tables->paths.sls  ? 0
                    : self->tables->lane_maps ? IBF_SL_COUNT
                                              : (int)repairer->base->order.lanes;
    self->paths = repairer->senders[sw];
    if (!search(self, sw, MAX_DETOUR, 0) && !search(self, sw, MAX_DEPTH, sls))
        return false;
    if (self->sl != OWN_SLS)
        move_sl(self, sw);
    while (sw != self->to->sw) {
        const uint32_t link = ibf_plane_link(self->plane, sw, self->ports[sw]);
        repairer->load[link] += self->paths;
        repairer->ceiling = MAX(repairer->ceiling, repairer->load[link]);
        sw = self->plane->links[link].to;
    }
    return true;
}

/* Once a switch has found another way, the one that it sent to can turn round and follow it. */
static bool attach(const Search *self, uint32_t sw)
{
    bool attached = false;
    while (self->state[sw].open) {
        const uint32_t old = old_link(self, sw), next = self->plane->links[old].to;
        const bool live = !self->repairer->down[old];
        const uint32_t link = live && !self->state[next].open ? old : nearest_way(self, sw);
        if (link == IBF_NONE)
            break;
        settle(self, link, false);
        attached = true;
        sw = live ? next : sw;
    }
    return attached;
}

static void start_round(IbfRepairer *repairer)
{
    const IbfPlane *plane = repairer->base->plane;
    if (MAX(repairer->round, repairer->look) > UINT32_MAX / 2) {
        memset(repairer->state, 0, plane->switch_count * sizeof *repairer->state);
        memset(repairer->tried, 0, plane->link_count * sizeof *repairer->tried);
        repairer->round = repairer->look = 0;
    }
    repairer->round++;
}

bool ibf_repairer_reroute(IbfRepairer *repairer, IbfSubtree *subtree)
{
    const IbfRepairBase *base = repairer->base;
    Search self = {
        .repairer = repairer,
        .plane = base->plane,
        .tables = base->tables,
        .to = &base->plane->destinations[base->owner[subtree->column]],
        .column = subtree->column,
        .old = ibf_old_ports(base, subtree->column),
        .ports = repairer->ports,
        .state = repairer->state,
        .detached = &g_array_index(repairer->detached, uint16_t, subtree->first),
        .count = subtree->count,
    };
    start_round(repairer);
    set_state(&self, self.to->sw, 0, false);
    for (uint32_t i = 0; i < self.count; i++)
        set_state(&self, self.detached[i], FAR, true);
    subtree->first_entry = repairer->entries->len;
    subtree->first_sl = repairer->sls->len;
    if (subtree->carries) {
        memcpy(self.ports, self.old, self.plane->switch_count);
        find_distances(&self);
    }
    for (uint32_t i = 0; subtree->carries && i < self.count; i++)
        if (repairer->senders[self.detached[i]] && !serve(&self, self.detached[i]))
            return false;
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < self.count; i++)
            progress |= attach(&self, self.detached[i]);
    }
    subtree->entry_count = repairer->entries->len - subtree->first_entry;
    subtree->sl_count = repairer->sls->len - subtree->first_sl;
    return true;
}
