/* OpenSM's up/down search. It searches breadth first, outward from each target, and keeps a cost
 * for every port. A port's cost is one more than the least that the far switch has offered over
 * that link. A switch offers the same over all its links up, and the same over all others, so two
 * numbers stand for all those costs.
 *
 * A switch has one state, set by the step that queued it, even if its least cost came by another.
 * So the paths are not always up then down, and the order of the queue matters. That is why this
 * cannot use routing/paths/up_down.h and still predict OpenSM's tables. */
#include "routing/engines/opensm/port_costs.h"

#include <string.h>

#include "ibsim/base/arena.h"
#include "ibsim/base/monitor.h"
#include "routing/engines/opensm/ports.h"

enum {
    FAR = UINT16_MAX,
    IDLE = 1 << 16,      /* beside a cost: the switch is not in the queue */
    MAY_CLIMB = 1 << 16, /* beside a switch's index: its state allows a step up */
    TARGETS_AT_ONCE = 32 /* a cache line of offers */
};

/* The two kinds of offer, as indexes and as the bits of a set. */
enum {
    OFFER_ANY,
    OFFER_UP,
    OFFER_KINDS,
    OFFER_SETS = 1 << OFFER_KINDS
};

typedef struct {
    const IbfPlane *plane;
    const uint8_t *steps;
    /* The neighbours that a switch's offers reach, in port order, each once and with the state that
     * it gets. The list for a set of offers starts at starts[switch * OFFER_SETS + set]. */
    uint32_t *starts, *neighbours;
    IbfDistances offers[OFFER_KINDS]; /* a row for the offering switch, a cell a target */
} PortCosts;

static unsigned offer_kind(const PortCosts *costs, uint32_t link)
{
    return costs->steps[link] == IBF_STEP_UP ? OFFER_UP : OFFER_ANY;
}

static void list_neighbours(PortCosts *costs, IbfArena *arena)
{
    const IbfPlane *plane = costs->plane;
    const uint32_t lists = plane->switch_count * OFFER_SETS;
    g_autofree uint32_t *last_list = g_new0(uint32_t, plane->switch_count);
    costs->starts = IBF_NEW0(arena, uint32_t, lists + 1);
    costs->neighbours = IBF_NEW(arena, uint32_t, 2 * (size_t)plane->link_count + 1);
    uint32_t count = 0;
    for (uint32_t list = 0; list < lists; list++) {
        const IbfSwitch *sw = &plane->switches[list / OFFER_SETS];
        for (uint32_t l = sw->first_link; l < sw->first_link + sw->link_count; l++) {
            const uint32_t to = plane->links[l].to;
            if (list % OFFER_SETS >> offer_kind(costs, l) & 1 && last_list[to] != list) {
                last_list[to] = list;
                costs->neighbours[count++] = costs->steps[l] == IBF_STEP_DOWN ? to : to | MAY_CLIMB;
            }
        }
        costs->starts[list + 1] = count;
    }
}

typedef struct {
    uint32_t *cost; /* by switch: the least over its ports, and IDLE */
    uint16_t (*offered)[OFFER_KINDS];
    uint32_t *queue;
    uint32_t ring; /* one less than the queue's room, which is a power of two */
} Search;

static void search_from(const PortCosts *costs, const Search *search, uint32_t target)
{
    uint32_t *restrict cost = search->cost, *restrict queue = search->queue;
    const uint32_t switches = costs->plane->switch_count, ring = search->ring;
#pragma omp simd
    for (uint32_t sw = 0; sw < switches; sw++)
        cost[sw] = IDLE | FAR;
    memset(search->offered, 0xFF, switches * sizeof *search->offered);
    cost[target] = 0;
    queue[0] = target | MAY_CLIMB;
    for (uint32_t head = 0, tail = 1; head != tail; head++) {
        const uint32_t state = queue[head & ring], sw = state % MAY_CLIMB;
        const uint16_t own = (uint16_t)cost[sw];
        uint16_t *offered = search->offered[sw];
        const unsigned any = own < offered[OFFER_ANY];
        const unsigned up = (own < offered[OFFER_UP]) & (state >= MAY_CLIMB);
        cost[sw] |= IDLE;
        offered[OFFER_ANY] = own;
        offered[OFFER_UP] = up ? own : offered[OFFER_UP];
        const uint32_t *list =
            &costs->starts[sw * OFFER_SETS + (any << OFFER_ANY | up << OFFER_UP)];
        const uint32_t *next = costs->neighbours + list[0], *end = costs->neighbours + list[1];
        for (const uint32_t offer = own + 1U; next < end; next++) {
            const uint32_t before = cost[(uint16_t)*next];
            if (before <= offer)
                continue;
            queue[tail & ring] = *next;
            tail += before / IDLE;
            cost[(uint16_t)*next] = MIN(before % IDLE, offer);
        }
    }
}

static void search_all(const PortCosts *costs, const IbfRouteOptions *options)
{
    const uint32_t switches = costs->plane->switch_count;
    const uint64_t steps = (uint64_t)switches * costs->plane->link_count;
    IBF_PARALLEL (ibf_thread_count(options->threads, steps)) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        const uint32_t room = 1U << g_bit_storage(switches);
        const Search search = {IBF_NEW(arena, uint32_t, switches),
                               IBF_NEW(arena, uint16_t[OFFER_KINDS], switches),
                               IBF_NEW(arena, uint32_t, room), room - 1};
#pragma omp for schedule(dynamic, TARGETS_AT_ONCE) nowait
        for (uint32_t target = 0; target < switches; target++) {
            if (!ibf_monitor_step(options->monitor, "searching", target, switches))
                continue;
            search_from(costs, &search, target);
            for (unsigned kind = 0; kind < OFFER_KINDS; kind++) {
                const IbfDistances offers = costs->offers[kind];
                for (uint32_t sw = 0; sw < switches; sw++)
                    offers.cells[sw * offers.stride + target] = search.offered[sw][kind];
            }
        }
    }
}

static void find_candidates(const void *data, IbfCandidates *candidates, uint32_t sw)
{
    const PortCosts *costs = data;
    const IbfSwitch *self = &costs->plane->switches[sw];
    const uint16_t *others[IBF_MAX_NODE_PORTS];
    for (unsigned slot = 0; slot < self->link_count; slot++) {
        const IbfLink *link = &costs->plane->links[self->first_link + slot];
        others[slot] = ibf_distances_from(&costs->offers[offer_kind(costs, link->back)], link->to);
    }
    ibf_candidates_find_nearer(candidates, self, ibf_distances_from(&costs->offers[OFFER_ANY], sw),
                               others);
}

static void report_unreachable(const PortCosts *costs, const IbfRouteTask *task)
{
    const IbfPlane *plane = costs->plane;
    const IbfSwitch *from = NULL, *to = NULL;
    uint64_t pairs = 0;
    for (uint32_t a = 0; a < plane->leaf_count; a++) {
        const uint16_t *cost = ibf_distances_from(&costs->offers[OFFER_ANY], plane->leaves[a]);
        for (uint32_t b = 0; b < plane->leaf_count; b++) {
            if (cost[plane->leaves[b]] != FAR)
                continue;
            from = &plane->switches[plane->leaves[a]];
            to = &plane->switches[plane->leaves[b]];
            pairs += (uint64_t)from->host_count * to->host_count;
        }
    }
    if (!from)
        return;
    json_t *evidence =
        ibf_findings_add(task->routing->findings, IBF_SEVERITY_WARNING, "no-legal-path",
                         "%s finds no path that its ranks allow for %" G_GUINT64_FORMAT
                         " pairs of hosts, such as from those of %s to those of %s",
                         task->engine->name, pairs, task->fabric->nodes[from->node].name,
                         task->fabric->nodes[to->node].name);
    json_object_set_new(evidence, "pairs", json_integer((json_int_t)pairs));
    json_object_set_new(evidence, "from",
                        ibf_port_json(task->fabric, plane->destinations[from->first_host].port));
    json_object_set_new(evidence, "to",
                        ibf_port_json(task->fabric, plane->destinations[to->first_host].port));
}

bool ibf_opensm_route_by_steps(const IbfRouteTask *task, const uint8_t *steps, GError **error)
{
    const size_t stride = task->distances->stride, cells = task->plane->switch_count * stride;
    const size_t size = OFFER_KINDS * cells * sizeof(uint16_t);
    uint16_t *storage = ibf_block_new(size, "up and down distances", error);
    if (!storage)
        return false;
    PortCosts costs = {.plane = task->plane,
                       .steps = steps,
                       .offers = {{storage, stride, 0}, {storage + cells, stride, 0}}};
    g_autoptr(IbfArena) arena = ibf_arena_new();
    list_neighbours(&costs, arena);
    search_all(&costs, task->options);
    const bool searched = ibf_monitor_check(task->options->monitor, error);
    if (searched) {
        ibf_opensm_choose_ports(task, &(IbfPortRule){.find = find_candidates, .data = &costs});
        report_unreachable(&costs, task);
    }
    ibf_block_free(storage, size);
    return searched;
}
