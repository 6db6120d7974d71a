/* New entries for the orphans of one column. First each switch with hosts gets a path: as short as
 * the loop guard allows, by its old entries where they do not raise the worst load, and else over
 * the least loaded links. Then the other orphans are tied on with as few changes as can be. */
#include <string.h>

#include "routing/repair/state.h"

enum {
    FAR = UINT16_MAX,
    OWN_SLS = -1,
    PATIENCE = 2,    /* links that a path may grow by to keep its SL */
    MAX_DEPTH = 512, /* links of a new path that is searched for; it bounds the recursion */
};

/* The packets on a link: their SLs, and the lanes of each. */
typedef struct {
    uint32_t link; /* IBF_NONE: they are still in the hosts */
    uint16_t sls;
    uint16_t lanes[IBF_SL_COUNT];
} Cargo;

typedef struct {
    IbfRepairer *repairer;
    const IbfPlane *plane;
    const IbfTables *tables;
    const IbfDestination *to;
    uint32_t column;
    const uint8_t *old;
    uint8_t *ports;
    IbfStanding *standing;
    const uint16_t *orphans;
    uint32_t count;
    uint32_t paths; /* of the switch that is being served */
    int sl;         /* that its hosts try, or OWN_LEVELS */
    bool cut_short; /* a longer search would try more */
} Mender;

static void set_standing(const Mender *self, uint32_t sw, unsigned hops, bool open)
{
    self->standing[sw] =
        (IbfStanding){.round = self->repairer->round, .hops = (uint16_t)hops, .open = open};
}

/* The path of a switch that is no orphan meets none, but it may never have arrived. */
static void measure(const Mender *self, uint32_t start)
{
    const uint32_t round = self->repairer->round;
    uint32_t sw = start, length = 0;
    for (; sw != IBF_NO_SWITCH && self->standing[sw].round != round; length++) {
        set_standing(self, sw, FAR, false);
        sw = self->plane->neighbour[sw][self->old[sw]];
    }
    if (sw == IBF_NO_SWITCH || self->standing[sw].hops == FAR)
        return;
    const unsigned rest = self->standing[sw].hops;
    for (sw = start; length > 0; length--, sw = self->plane->neighbour[sw][self->old[sw]])
        self->standing[sw].hops = (uint16_t)(rest + length);
}

IBF_INLINE unsigned hops_of(const Mender *self, uint32_t sw)
{
    if (self->standing[sw].round != self->repairer->round)
        measure(self, sw);
    return self->standing[sw].hops;
}

static uint32_t old_link(const Mender *self, uint32_t sw)
{
    return ibf_plane_link(self->plane, sw, self->old[sw]);
}

/* The live link to the nearest switch that has its entry, or IBF_NONE. */
static uint32_t nearest_way(const Mender *self, uint32_t sw)
{
    uint32_t best = IBF_NONE;
    unsigned least = FAR;
    IBF_EACH_LINK (link, self->plane, sw) {
        const uint32_t index = (uint32_t)(link - self->plane->links);
        if (!self->repairer->down[index] && hops_of(self, link->to) < least &&
            !self->standing[link->to].open) {
            least = self->standing[link->to].hops;
            best = index;
        }
    }
    return best;
}

/* The length that each orphan's path had, and the least that it can have now. */
static void find_distances(const Mender *self)
{
    const IbfPlane *plane = self->plane;
    uint16_t *queue = self->repairer->queue;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t sw = queue[i] = self->orphans[i], way = nearest_way(self, sw);
        IbfStanding *own = &self->standing[sw];
        own->hops = (uint16_t)(way == IBF_NONE ? FAR : hops_of(self, plane->links[way].to) + 1);
        own->busy = true;
        if (self->repairer->down[old_link(self, sw)]) {
            for (uint32_t at = sw;
                 at != self->to->sw && at != IBF_NO_SWITCH && own->old_hops < MAX_DEPTH;
                 at = plane->neighbour[at][self->old[at]])
                own->old_hops++;
            own->old_hops = own->old_hops < MAX_DEPTH ? own->old_hops : 0;
        } else {
            own->old_hops = self->standing[plane->neighbour[sw][self->old[sw]]].old_hops + 1;
        }
    }
    for (uint32_t next = 0, waiting = self->count; waiting > 0; waiting--) {
        IbfStanding *own = &self->standing[queue[next]];
        own->busy = false;
        IBF_EACH_LINK (link, plane, queue[next]) {
            IbfStanding *other = &self->standing[link->to];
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

static uint32_t peak_from(const Mender *self, uint32_t sw, unsigned depth);

/* The load of the busiest link on the best way that starts with this one. */
IBF_INLINE uint32_t peak_by(const Mender *self, uint32_t link, unsigned depth)
{
    const uint32_t beyond = peak_from(self, self->plane->links[link].to, depth + 1);
    return MAX(self->repairer->load[link], beyond);
}

static uint32_t peak_from(const Mender *self, uint32_t sw, unsigned depth)
{
    const IbfRepairer *repairer = self->repairer;
    IbfStanding *own = &self->standing[sw];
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

static void add_to_cargo(Cargo *cargo, unsigned sl, unsigned lane)
{
    cargo->lanes[sl] = (uint16_t)((cargo->sls >> sl & 1 ? cargo->lanes[sl] : 0) | 1U << lane);
    cargo->sls |= (uint16_t)(1U << sl);
}

static bool load_hosts(const Mender *self, const IbfLink *link, Cargo *next)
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
        if (lane >= self->repairer->base->ranking.lanes)
            return false;
        add_to_cargo(next, sl, lane);
        if (alike)
            break;
    }
    return true;
}

/* Moves a cargo on to a link, or with IBF_NONE to the destination, if the guard allows it. */
static bool move(const Mender *self, const Cargo *held, uint32_t link, Cargo *next)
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
        add_to_cargo(next, sl, lane);
    }
    return true;
}

/* Along entries that are settled. */
static bool deliver(const Mender *self, uint32_t sw, const Cargo *held)
{
    Cargo cargoes[2];
    for (unsigned turn = 0; sw != self->to->sw; turn ^= 1) {
        const uint32_t link = ibf_plane_link(self->plane, sw, self->ports[sw]);
        if (!move(self, held, link, &cargoes[turn]))
            return false;
        held = &cargoes[turn];
        sw = self->plane->links[link].to;
    }
    Cargo delivered;
    return move(self, held, IBF_NONE, &delivered);
}

static void settle(const Mender *self, uint32_t link, bool used)
{
    const IbfLink *way = &self->plane->links[link];
    self->standing[way->from].open = false;
    self->standing[way->from].hops = (uint16_t)(self->standing[way->to].hops + 1);
    self->ports[way->from] = way->port;
    const IbfNewEntry entry = {self->column, way->from, way->port, used};
    if (way->port != self->old[way->from])
        g_array_append_val(self->repairer->entries, entry);
}

IBF_INLINE bool is_candidate(Mender *self, uint32_t link, unsigned budget)
{
    const IbfRepairer *repairer = self->repairer;
    const uint32_t to = self->plane->links[link].to;
    if (repairer->down[link] || repairer->tried[link] == repairer->look)
        return false;
    const unsigned hops = hops_of(self, to);
    self->cut_short |= hops >= budget && hops != FAR;
    return hops < budget && !self->standing[to].busy;
}

/* The best link not yet tried for a path of at most so many links, or IBF_NONE. */
static uint32_t choose(Mender *self, uint32_t sw, unsigned budget)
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
        const unsigned hops = self->standing[link->to].hops;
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

/* Depth first. Each link is tried once, so a search costs no more than the links of the orphans. */
static bool find_path(Mender *self, uint32_t sw, const Cargo *held, unsigned budget)
{
    if (!self->standing[sw].open)
        return deliver(self, sw, held);
    IbfRepairer *repairer = self->repairer;
    const uint32_t kept = repairer->guard.added->len;
    bool refused[256] = {false};
    uint32_t link;
    self->standing[sw].busy = true;
    while ((link = choose(self, sw, budget)) != IBF_NONE) {
        Cargo next;
        const bool allowed = move(self, held, link, &next);
        if (allowed && find_path(self, self->plane->links[link].to, &next, budget - 1))
            break;
        ibf_guard_undo(&repairer->guard, kept);
        repairer->tried[link] = repairer->look;
        refused[link - self->plane->switches[sw].first_link] = !allowed;
    }
    self->standing[sw].busy = false;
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
static bool search(Mender *self, uint32_t sw, unsigned most_slack, int sls)
{
    const Cargo hosts = {.link = IBF_NONE};
    const unsigned least = MAX(self->standing[sw].hops, self->standing[sw].old_hops);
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

static void move_sl(const Mender *self, uint32_t sw)
{
    const IbfSwitch *owner = &self->plane->switches[sw];
    const IbfNewSl change = {self->column, (uint16_t)sw, (uint8_t)self->sl};
    g_array_append_val(self->repairer->sls, change);
    for (uint32_t h = owner->first_host; h < owner->first_host + owner->host_count; h++)
        self->repairer->moved_paths +=
            !self->repairer->gone[h] && ibf_path_sl(self->tables, h, self->column) != change.sl;
}

static bool serve(Mender *self, uint32_t sw)
{
    IbfRepairer *repairer = self->repairer;
    const int sls = !self->tables->paths.sls  ? 0
                    : self->tables->lane_maps ? IBF_SL_COUNT
                                              : (int)repairer->base->ranking.lanes;
    self->paths = repairer->senders[sw];
    if (!search(self, sw, PATIENCE, 0) && !search(self, sw, MAX_DEPTH, sls))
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
static bool tie_on(const Mender *self, uint32_t sw)
{
    bool tied = false;
    while (self->standing[sw].open) {
        const uint32_t old = old_link(self, sw), next = self->plane->links[old].to;
        const bool live = !self->repairer->down[old];
        const uint32_t link = live && !self->standing[next].open ? old : nearest_way(self, sw);
        if (link == IBF_NONE)
            break;
        settle(self, link, false);
        tied = true;
        sw = live ? next : sw;
    }
    return tied;
}

static void start_round(IbfRepairer *repairer)
{
    const IbfPlane *plane = repairer->base->plane;
    if (MAX(repairer->round, repairer->look) > UINT32_MAX / 2) {
        memset(repairer->standing, 0, plane->switch_count * sizeof *repairer->standing);
        memset(repairer->tried, 0, plane->link_count * sizeof *repairer->tried);
        repairer->round = repairer->look = 0;
    }
    repairer->round++;
}

bool ibf_repairer_mend(IbfRepairer *repairer, IbfWound *wound)
{
    const IbfRepairBase *base = repairer->base;
    Mender self = {
        .repairer = repairer,
        .plane = base->plane,
        .tables = base->tables,
        .to = &base->plane->destinations[base->owner[wound->column]],
        .column = wound->column,
        .old = ibf_old_ports(base, wound->column),
        .ports = repairer->ports,
        .standing = repairer->standing,
        .orphans = &g_array_index(repairer->orphans, uint16_t, wound->first),
        .count = wound->count,
    };
    start_round(repairer);
    set_standing(&self, self.to->sw, 0, false);
    for (uint32_t i = 0; i < self.count; i++)
        set_standing(&self, self.orphans[i], FAR, true);
    wound->first_entry = repairer->entries->len;
    wound->first_sl = repairer->sls->len;
    if (wound->carries) {
        memcpy(self.ports, self.old, self.plane->switch_count);
        find_distances(&self);
    }
    for (uint32_t i = 0; wound->carries && i < self.count; i++)
        if (repairer->senders[self.orphans[i]] && !serve(&self, self.orphans[i]))
            return false;
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < self.count; i++)
            progress |= tie_on(&self, self.orphans[i]);
    }
    wound->entry_count = repairer->entries->len - wound->first_entry;
    wound->sl_count = repairer->sls->len - wound->first_sl;
    return true;
}
