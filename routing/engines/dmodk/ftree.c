/* D-mod-K routing, also called destination-mod-k. A switch with k uplinks sends destination number
 * d up its uplink d mod k, and the tiers above do the same with what is left of the number. All
 * paths to a destination then meet at one root and come down together, and on a full tree no two
 * flows of a shift share a link.
 *
 * Real trees are irregular, so counting takes the place of arithmetic. Each role (see roles.h)
 * assigns the LIDs that come up to it to its positions in turn, and every switch of that tier sends
 * a LID up the position that it was assigned. Where a cable is missing, the LIDs that want it are
 * spread over the others. Only links that an up/down order allows are used, so that damage cannot
 * bring a credit loop. */
#include "routing/engines/dmodk/ftree.h"

#include <string.h>

#include "routing/engines/dmodk/roles.h"
#include "routing/paths/up_down.h"

enum {
    MOST_TIERS = 8, /* higher ones reuse the positions of the last */
    NO_SLOT = UINT8_MAX,
    SHUFFLED = 32, /* positions that one vector of ports can be looked up for */
};

typedef struct {
    uint8_t slot[256], port[256]; /* by any position, wrapped round to the role's width */
    IbfSlots slots;
    bool whole; /* it has positions, and no gap among them */
} Uplinks;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    const uint16_t *tier;
    IbfRoles roles;
    Uplinks *uplinks;      /* by switch */
    uint32_t *first_other; /* by switch, and one more: its aggregation nodes and routers */
    /* By tier and host column: how many LIDs reached its role before it, and its position. */
    uint16_t *arrival[MOST_TIERS];
    uint8_t *position[MOST_TIERS];
    IbfCableEnd *came_by[MOST_TIERS]; /* likewise: where it came up from */
    uint8_t highest_position[MOST_TIERS];
    uint32_t tiers;
} Plan;

static uint32_t *host_order_new(const IbfPlane *plane, const IbfRoles *roles)
{
    uint32_t *order = g_new0(uint32_t, plane->host_count + 1);
    for (uint32_t i = 0, count = 0; i < plane->switch_count; i++) {
        const IbfSwitch *sw = &plane->switches[roles->by_pod[i]];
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
    g_autoptr(IbfArena) arena = ibf_arena_new();
    IbfRoles roles;
    ibf_roles_init(&roles, plane, &tiers, arena);
    return host_order_new(plane, &roles);
}

/* A host's LIDs are assigned apart, each offset a step further on, so that their paths differ. */
static void assign_column(Plan *plan, uint16_t *arrived, uint32_t column, uint32_t offset)
{
    uint32_t role = 0, arrival = arrived[0]++ + offset;
    IbfCableEnd below = {IBF_NO_SWITCH, 0};
    for (uint32_t tier = 0; tier < plan->tiers; tier++) {
        const uint32_t width = ibf_role_width(&plan->roles, role);
        const uint32_t position = arrival % (width ? width : IBF_NO_POSITION);
        plan->arrival[tier][column] = (uint16_t)arrival;
        plan->position[tier][column] = (uint8_t)position;
        plan->highest_position[tier] = (uint8_t)MAX(plan->highest_position[tier], position);
        plan->came_by[tier][column] = below;
        if (width) {
            const IbfCableEnd above = plan->roles.above[plan->roles.first[role] + position];
            below = (IbfCableEnd){(uint16_t)role, above.cable};
            role = above.role;
            offset /= width;
            arrival = arrived[role]++ + offset;
        }
    }
}

static void assign_columns(Plan *plan)
{
    const IbfPlane *plane = plan->plane;
    g_autofree uint32_t *order = host_order_new(plane, &plan->roles);
    for (uint32_t offset = 0, lids = 1; offset < lids; offset++) {
        g_autofree uint16_t *arrived = g_new0(uint16_t, plan->roles.count);
        for (uint32_t i = 0; i < plane->host_count; i++) {
            const IbfDestination *host = &plane->destinations[order[i]];
            lids = MAX(lids, ibf_lid_count(host));
            if (offset < ibf_lid_count(host))
                assign_column(plan, arrived, host->column + offset, offset);
        }
    }
}

static void list_uplinks(const Plan *plan, uint32_t sw)
{
    const IbfSwitch *self = &plan->plane->switches[sw];
    const uint32_t width = ibf_role_width(&plan->roles, plan->roles.role[sw]);
    Uplinks *up = &plan->uplinks[sw];
    memset(up->slot, NO_SLOT, sizeof up->slot);
    for (uint8_t slot = 0; slot < self->link_count; slot++) {
        const uint8_t position = plan->roles.position[self->first_link + slot];
        if (position == IBF_NO_POSITION)
            continue;
        ibf_slots_add(&up->slots, slot);
        for (uint32_t p = position; p < sizeof up->slot; p += width) {
            up->slot[p] = slot;
            up->port[p] = plan->plane->links[self->first_link + slot].port;
        }
    }
    up->whole = width && !memchr(up->slot, NO_SLOT, width);
}

static void plan_init(Plan *plan, const IbfRouteTask *task, const IbfTiers *tiers, IbfArena *arena)
{
    const IbfPlane *plane = task->plane;
    *plan = (Plan){plane,
                   task->tables,
                   tiers->tier,
                   .uplinks = IBF_NEW0(arena, Uplinks, plane->switch_count),
                   .first_other = IBF_NEW(arena, uint32_t, plane->switch_count + 1),
                   .tiers = MIN(tiers->height, MOST_TIERS)};
    ibf_roles_init(&plan->roles, plane, tiers, arena);
    for (uint32_t tier = 0; tier < plan->tiers; tier++) {
        plan->arrival[tier] = IBF_NEW(arena, uint16_t, plane->host_column_count + 1);
        plan->came_by[tier] = IBF_NEW(arena, IbfCableEnd, plane->host_column_count + 1);
        plan->position[tier] = IBF_NEW(arena, uint8_t, plane->host_column_count + 1);
    }
    assign_columns(plan);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        list_uplinks(plan, s);
    for (uint32_t s = 0, d = plane->host_count; s <= plane->switch_count; s++) {
        while (d < plane->switches[0].self && plane->destinations[d].sw < s)
            d++;
        plan->first_other[s] = d;
    }
}

/* The part of one switch's row that is being written. */
typedef struct {
    const Plan *plan;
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
 * goes back the way it was assigned, where the paths from inside that pod come down too. */
static void take_turns(const Row *row, const IbfSwitch *target, const Choice *choice)
{
    const uint16_t *role = row->plan->roles.role;
    uint8_t *restrict entries = row->entries;
    const unsigned count = choice->count, searched = choice->one_neighbour ? 0 : count;
    for (uint32_t c = target->first_column, end = c + target->column_count; c < end; c++) {
        uint8_t slot = choice->slot[row->arrival[c] % count];
        for (unsigned i = 0; i < searched; i++)
            if (role[row->links[choice->slot[i]].to] == row->came_by[c].role &&
                row->cable[choice->slot[i]] == row->came_by[c].cable)
                slot = choice->slot[i];
        entries[c] = row->links[slot].port;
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
    const IbfDestination *host = &row->plan->plane->destinations[target->first_host];
    for (const IbfDestination *end = host + target->host_count; host < end; host++)
        for (uint32_t c = host->column; c < host->column + ibf_lid_count(host); c++)
            if (row->entries[c] == IBF_NO_ROUTE)
                row->entries[c] = spare_port(row, host, choice);
}

/* Sends each LID up the position that it was assigned, as nearly all go. */
IBF_INLINE void send_as_assigned(const Row *row, uint32_t column, uint32_t end)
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

/* Puts right what send_as_assigned() wrote, where the switch cannot use all of its positions. */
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

static void deliver(const Plan *plan, uint32_t sw, uint8_t *entries)
{
    const IbfSwitch *self = &plan->plane->switches[sw];
    const IbfDestination *destinations = plan->plane->destinations;
    for (uint32_t d = self->first_host; d < self->first_host + self->host_count; d++)
        set_entries(entries, &destinations[d], destinations[d].sw_port);
    for (uint32_t d = plan->first_other[sw]; d < plan->first_other[sw + 1]; d++)
        set_entries(entries, &destinations[d], destinations[d].sw_port);
}

IBF_INLINE void route_row(const Plan *plan, const IbfCandidates candidates, uint32_t sw,
                          uint32_t first, unsigned words)
{
    const IbfPlane *plane = plan->plane;
    const uint32_t first_link = plane->switches[sw].first_link;
    const uint32_t tier = MIN(plan->tier[sw], plan->tiers - 1);
    Row row = {plan,
               &plan->uplinks[sw],
               plane->links + first_link,
               plan->roles.cable + first_link,
               plan->arrival[tier],
               plan->position[tier],
               plan->came_by[tier],
               ibf_tables_row(plan->tables, sw),
               sw + first,
               plan->highest_position[tier] < SHUFFLED};
    const uint32_t end = MIN(first + IBF_UP_DOWN_TARGETS, plane->switch_count);
    const IbfSwitch *targets = plane->switches, *last = &targets[end - 1];
    if (ibf_slots_any(row.up->slots, words))
        send_as_assigned(&row, targets[first].first_column,
                         last->first_column + last->column_count);

    /* The few paths to switches and aggregation nodes take the first link that they may. */
    const IbfDestination *destinations = plane->destinations;
    uint8_t ports[IBF_UP_DOWN_TARGETS];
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
    for (uint32_t d = plan->first_other[first]; d < plan->first_other[end]; d++)
        set_entries(row.entries, &destinations[d], ports[destinations[d].sw - first]);
    if (sw - first < IBF_UP_DOWN_TARGETS)
        deliver(plan, sw, row.entries);
}

IBF_VECTORISED static void route_block(const void *data, const IbfCandidates *candidates,
                                       uint32_t sw, uint32_t first)
{
    const Plan *plan = data;
    if (ibf_slot_words(&plan->plane->switches[sw]) == 1)
        route_row(plan, *candidates, sw, first, 1);
    else
        route_row(plan, *candidates, sw, first, IBF_SLOT_WORDS);
}

void ibf_ftree_fill(const IbfRouteTask *task, const IbfTiers *tiers, const uint16_t *order)
{
    const IbfPlane *plane = task->plane;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Plan plan;
    plan_init(&plan, task, tiers, arena);
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
    ibf_up_down_visit(plane, order, ibf_thread_count(task->options->threads, steps),
                      task->options->monitor, "routing", route_block, &plan);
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
    g_autofree uint16_t *order = ibf_ftree_switch_order_new(task->plane, &tiers);
    ibf_ftree_fill(task, &tiers, order);
    return true;
}

const IbfEngine ibf_engine_ftree = {
    .name = "ftree",
    .summary = "fat-tree routing, free of contention for every shift on a full tree",
    .route = route_fat_tree,
    .heeds = IBF_HEEDS(roots),
    .orders_hosts = true,
};
