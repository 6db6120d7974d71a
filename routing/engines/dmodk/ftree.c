/* Each strand deals the LIDs that come up to it round its positions. Every switch of a tier then
 * sends a LID up the position that it was dealt there, so all its paths meet at one root and come
 * down together. Where a cable is missing, the LIDs that want it are spread over the others. */
#include "routing/engines/dmodk/ftree.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"
#include "routing/engines/dmodk/strands.h"
#include "routing/paths/up_down.h"

enum {
    DEALT_TIERS = 8, /* higher ones reuse the deal of the last */
    NO_SLOT = UINT8_MAX,
    SHUFFLED = 32, /* positions that one vector of ports can be looked up for */
};

typedef struct {
    uint8_t slot[256], port[256]; /* by any position, wrapped round to the strand's width */
    IbfSlots slots;
    bool whole; /* it has positions, and no gap among them */
} Uplinks;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    const uint16_t *tier;
    IbfStrands strands;
    Uplinks *uplinks;      /* by switch */
    uint32_t *first_other; /* by switch, and one more: its aggregation nodes and routers */
    /* By tier and host column: how many LIDs reached its strand before it, and its position. */
    uint16_t *arrival[DEALT_TIERS];
    uint8_t *position[DEALT_TIERS];
    IbfCableEnd *came_by[DEALT_TIERS]; /* likewise: where it came up from */
    uint8_t highest_position[DEALT_TIERS];
    uint32_t tiers;
} Deal;

static uint32_t *host_order_new(const IbfPlane *plane, const IbfStrands *strands)
{
    uint32_t *order = g_new0(uint32_t, plane->host_count + 1);
    for (uint32_t i = 0, count = 0; i < plane->switch_count; i++) {
        const IbfSwitch *sw = &plane->switches[strands->by_pod[i]];
        for (uint32_t h = 0; h < sw->host_count; h++)
            order[count++] = sw->first_host + h;
    }
    return order;
}

uint32_t *ibf_ftree_host_order_new(const IbfPlane *plane, const IbfNodeId *roots,
                                   uint32_t root_count)
{
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, roots, root_count);
    if (!tiers.is_tree)
        return NULL;
    g_auto(IbfStrands) strands;
    ibf_strands_init(&strands, plane, &tiers);
    return host_order_new(plane, &strands);
}

/* A host's LIDs are dealt apart, each offset a step further on, so that their paths differ. */
static void deal_column(Deal *deal, uint16_t *arrived, uint32_t column, uint32_t offset)
{
    uint32_t strand = 0, arrival = arrived[0]++ + offset;
    IbfCableEnd below = {IBF_NO_SWITCH, 0};
    for (uint32_t tier = 0; tier < deal->tiers; tier++) {
        const uint32_t width = ibf_strand_width(&deal->strands, strand);
        const uint32_t position = arrival % (width ? width : IBF_NO_POSITION);
        deal->arrival[tier][column] = (uint16_t)arrival;
        deal->position[tier][column] = (uint8_t)position;
        deal->highest_position[tier] = (uint8_t)MAX(deal->highest_position[tier], position);
        deal->came_by[tier][column] = below;
        if (width) {
            const IbfCableEnd above = deal->strands.above[deal->strands.first[strand] + position];
            below = (IbfCableEnd){(uint16_t)strand, above.cable};
            strand = above.strand;
            offset /= width;
            arrival = arrived[strand]++ + offset;
        }
    }
}

static void deal_columns(Deal *deal)
{
    const IbfPlane *plane = deal->plane;
    g_autofree uint32_t *order = host_order_new(plane, &deal->strands);
    for (uint32_t offset = 0, lids = 1; offset < lids; offset++) {
        g_autofree uint16_t *arrived = g_new0(uint16_t, deal->strands.count);
        for (uint32_t i = 0; i < plane->host_count; i++) {
            const IbfDestination *host = &plane->destinations[order[i]];
            lids = MAX(lids, ibf_lid_count(host));
            if (offset < ibf_lid_count(host))
                deal_column(deal, arrived, host->column + offset, offset);
        }
    }
}

static void list_uplinks(const Deal *deal, uint32_t sw)
{
    const IbfSwitch *self = &deal->plane->switches[sw];
    const uint32_t width = ibf_strand_width(&deal->strands, deal->strands.strand[sw]);
    Uplinks *up = &deal->uplinks[sw];
    memset(up->slot, NO_SLOT, sizeof up->slot);
    for (uint8_t slot = 0; slot < self->link_count; slot++) {
        const uint8_t position = deal->strands.position[self->first_link + slot];
        if (position == IBF_NO_POSITION)
            continue;
        ibf_slots_add(&up->slots, slot);
        for (uint32_t p = position; p < sizeof up->slot; p += width) {
            up->slot[p] = slot;
            up->port[p] = deal->plane->links[self->first_link + slot].port;
        }
    }
    up->whole = width && !memchr(up->slot, NO_SLOT, width);
}

static void deal_init(Deal *deal, const IbfRouteTask *task, const IbfTiers *tiers)
{
    const IbfPlane *plane = task->plane;
    *deal = (Deal){plane,
                   task->tables,
                   tiers->tier,
                   .uplinks = g_new0(Uplinks, plane->switch_count),
                   .first_other = g_new(uint32_t, plane->switch_count + 1),
                   .tiers = MIN(tiers->height, DEALT_TIERS)};
    ibf_strands_init(&deal->strands, plane, tiers);
    for (uint32_t tier = 0; tier < deal->tiers; tier++) {
        deal->arrival[tier] = g_new(uint16_t, plane->host_column_count + 1);
        deal->came_by[tier] = g_new(IbfCableEnd, plane->host_column_count + 1);
        deal->position[tier] = g_new(uint8_t, plane->host_column_count + 1);
    }
    deal_columns(deal);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        list_uplinks(deal, s);
    for (uint32_t s = 0, d = plane->host_count; s <= plane->switch_count; s++) {
        while (d < plane->switches[0].self && plane->destinations[d].sw < s)
            d++;
        deal->first_other[s] = d;
    }
}

static void deal_clear(Deal *deal)
{
    ibf_strands_clear(&deal->strands);
    g_free(deal->uplinks);
    g_free(deal->first_other);
    for (uint32_t tier = 0; tier < deal->tiers; tier++) {
        g_free(deal->arrival[tier]);
        g_free(deal->position[tier]);
        g_free(deal->came_by[tier]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deal, deal_clear)

/* The part of one switch's row that is being written. */
typedef struct {
    const Deal *deal;
    const Uplinks *up;
    const IbfLink *links;
    const uint8_t *cable; /* by slot */
    const uint16_t *arrival;
    const uint8_t *position;
    const IbfCableEnd *came_by;
    uint8_t *entries;
    uint32_t spare; /* counts the LIDs that did not get their position */
    bool narrow;    /* all positions are below SHUFFLED */
} Row;

/* The links that a row may use towards one target. */
typedef struct {
    uint8_t slot[IBF_MAX_NODE_PORTS];
    unsigned count;
    bool one_neighbour;
} Choice;

/* With no position to go by, LIDs take turns. On the way down to one of several switches, a LID
 * goes back the way it was dealt, where the paths from inside that pod come down too. */
static void take_turns(const Row *row, const IbfSwitch *target, const Choice *choice)
{
    const uint16_t *strand = row->deal->strands.strand;
    for (uint32_t c = target->first_column; c < target->first_column + target->column_count; c++) {
        uint8_t slot = choice->slot[row->arrival[c] % choice->count];
        for (unsigned i = 0; i < choice->count && !choice->one_neighbour; i++)
            if (strand[row->links[choice->slot[i]].to] == row->came_by[c].strand &&
                row->cable[choice->slot[i]] == row->came_by[c].cable)
                slot = choice->slot[i];
        row->entries[c] = row->links[slot].port;
    }
}

/* The next link in turn that no other LID of the host has, if there is such a link. */
static uint8_t spare_port(Row *row, const IbfDestination *host, const Choice *choice)
{
    for (unsigned tries = 1;; tries++) {
        const uint8_t port = row->links[choice->slot[row->spare++ % choice->count]].port;
        if (tries > choice->count ||
            !memchr(row->entries + host->column, port, ibf_lid_count(host)))
            return port;
    }
}

static void fill_gaps(Row *row, const IbfSwitch *target, const Choice *choice)
{
    const IbfDestination *host = &row->deal->plane->destinations[target->first_host];
    for (const IbfDestination *end = host + target->host_count; host < end; host++)
        for (uint32_t c = host->column; c < host->column + ibf_lid_count(host); c++)
            if (row->entries[c] == IBF_NO_ROUTE)
                row->entries[c] = spare_port(row, host, choice);
}

/* Sends each LID up the position that it was dealt, as nearly all go. */
IBF_INLINE void send_as_dealt(const Row *row, uint32_t column, uint32_t end)
{
    const uint8_t *restrict position = row->position, *restrict port = row->up->port;
    uint8_t *restrict entries = row->entries;
#ifndef __clang__
    typedef uint8_t Bytes __attribute__((vector_size(SHUFFLED), aligned(1), may_alias));
    for (; row->narrow && column + SHUFFLED <= end; column += SHUFFLED)
        *(Bytes *)(entries + column) =
            __builtin_shuffle(*(const Bytes *)port, *(const Bytes *)(position + column));
#endif
    for (; column < end; column++)
        entries[column] = port[position[column]];
}

/* Puts right what send_as_dealt() wrote, where the switch cannot use all of its positions. */
IBF_INLINE void route_hosts(Row *row, const IbfSwitch *target, IbfSlots slots, unsigned words)
{
    const IbfSlots usable = ibf_slots_and(slots, row->up->slots, words);
    if (row->up->whole && ibf_slots_equal(usable, row->up->slots, words))
        return;
    const uint32_t first = target->first_column, end = first + target->column_count;
    Choice choice;
    choice.one_neighbour = true;
    choice.count = 0;
    do {
        const uint8_t slot = choice.slot[choice.count++] = (uint8_t)ibf_slots_take(&slots, words);
        choice.one_neighbour &= row->links[slot].to == row->links[choice.slot[0]].to;
    } while (ibf_slots_any(slots, words));
    if (choice.count == 1) {
        memset(row->entries + first, row->links[choice.slot[0]].port, end - first);
    } else if (!ibf_slots_any(usable, words)) {
        take_turns(row, target, &choice);
    } else {
        for (uint32_t c = first; c < end; c++) {
            const uint8_t slot = row->up->slot[row->position[c]];
            if (slot == NO_SLOT || !ibf_slots_has(usable, slot, words))
                row->entries[c] = IBF_NO_ROUTE;
        }
        fill_gaps(row, target, &choice);
    }
}

static inline void set_entries(uint8_t *entries, const IbfDestination *to, uint8_t port)
{
    if (G_LIKELY(to->lmc == 0))
        entries[to->column] = port;
    else
        memset(entries + to->column, port, ibf_lid_count(to));
}

static void deliver(const Deal *deal, uint32_t sw, uint8_t *entries)
{
    const IbfSwitch *self = &deal->plane->switches[sw];
    const IbfDestination *destinations = deal->plane->destinations;
    for (uint32_t d = self->first_host; d < self->first_host + self->host_count; d++)
        set_entries(entries, &destinations[d], destinations[d].sw_port);
    for (uint32_t d = deal->first_other[sw]; d < deal->first_other[sw + 1]; d++)
        set_entries(entries, &destinations[d], destinations[d].sw_port);
}

IBF_INLINE void route_row(const Deal *deal, const IbfLadder *ladder, uint32_t sw, uint32_t first,
                          unsigned words)
{
    const IbfPlane *plane = deal->plane;
    const uint32_t first_link = plane->switches[sw].first_link;
    const uint32_t tier = MIN(deal->tier[sw], deal->tiers - 1);
    Row row = {deal,
               &deal->uplinks[sw],
               plane->links + first_link,
               deal->strands.cable + first_link,
               deal->arrival[tier],
               deal->position[tier],
               deal->came_by[tier],
               ibf_tables_row(deal->tables, sw),
               sw + first,
               deal->highest_position[tier] < SHUFFLED};
    const uint32_t end = MIN(first + IBF_LADDER_TARGETS, plane->switch_count);
    const IbfSwitch *targets = plane->switches, *last = &targets[end - 1];
    if (ibf_slots_any(row.up->slots, words))
        send_as_dealt(&row, targets[first].first_column, last->first_column + last->column_count);

    /* The few paths to switches and aggregation nodes take the first link that they may. */
    const IbfCandidates candidates = ladder->candidates;
    const IbfDestination *destinations = plane->destinations;
    uint8_t ports[IBF_LADDER_TARGETS];
    for (uint32_t t = first; t < end; t++) {
        const IbfSlots slots = ibf_candidates_get(&candidates, t - first, words);
        ports[t - first] = t == sw ? 0 : row.links[ibf_slots_first(slots, words)].port;
        if (targets[t].host_count && t != sw)
            route_hosts(&row, &targets[t], slots, words);
    }
    const IbfDestination *selves = &destinations[targets[first].self];
    if (plane->column_count - destinations[targets->self].column == plane->switch_count)
        memcpy(row.entries + selves->column, ports, end - first);
    else
        for (uint32_t t = first; t < end; t++)
            set_entries(row.entries, &selves[t - first], ports[t - first]);
    for (uint32_t d = deal->first_other[first]; d < deal->first_other[end]; d++)
        set_entries(row.entries, &destinations[d], ports[destinations[d].sw - first]);
    if (sw - first < IBF_LADDER_TARGETS)
        deliver(deal, sw, row.entries);
}

IBF_VECTORISED static void route_targets(const Deal *deal, IbfLadder *ladder, uint32_t first)
{
    ibf_ladder_aim(ladder, first);
    for (uint32_t sw = 0; sw < deal->plane->switch_count; sw++) {
        ibf_ladder_find_candidates(ladder, sw);
        if (ibf_slot_words(&deal->plane->switches[sw]) == 1)
            route_row(deal, ladder, sw, first, 1);
        else
            route_row(deal, ladder, sw, first, IBF_SLOT_WORDS);
    }
}

void ibf_ftree_fill(const IbfRouteTask *task, const IbfTiers *tiers, const uint16_t *ladder)
{
    const IbfPlane *plane = task->plane;
    g_auto(Deal) deal;
    deal_init(&deal, task, tiers);
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
    IBF_PARALLEL (ibf_thread_count(task->options->threads, steps)) {
        g_auto(IbfLadder) own;
        ibf_ladder_init(&own, plane, ladder);
#pragma omp for schedule(dynamic) nowait
        for (uint32_t first = 0; first < plane->switch_count; first += IBF_LADDER_TARGETS)
            if (ibf_monitor_step(task->options->monitor, "routing", first, plane->switch_count))
                route_targets(&deal, &own, first);
    }
}

static bool route_fat_tree(const IbfRouteTask *task, GError **error)
{
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, task->plane, task->options->roots, task->options->root_count);
    if (!tiers.is_tree && task->plane->leaf_count && task->plane->switch_count > 2)
        return ibf_set_error(
            error, IBF_ERROR_ROUTING,
            "ftree needs a fat tree, but the switches linked to %s do not form levels "
            "with most hosts at the bottom; name the top switches with --roots, or use "
            "--engine balanced",
            task->fabric->nodes[task->plane->switches[0].node].name);
    g_autofree uint16_t *ladder = ibf_ftree_ladder_new(task->plane, &tiers);
    ibf_ftree_fill(task, &tiers, ladder);
    return true;
}

const IbfEngine ibf_engine_ftree = {
    .name = "ftree",
    .summary = "fat-tree routing, free of contention for every shift on a full tree",
    .route = route_fat_tree,
    .heeds = IBF_HEEDS(roots),
    .orders_hosts = true,
};
