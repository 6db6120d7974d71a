/* OpenSM's sssp, the single-source shortest-path routing of Hoefler, Schneider and Lumsdaine. For
 * each LID in turn, Dijkstra's algorithm finds a tree of shortest paths, and each link's weight
 * then grows by the paths that it got, so later trees avoid busy links. The first weight is so
 * large that no path takes more hops than it must. Each tree depends on all before it, so this runs
 * on one thread. */
#include "ibsim/base/monitor.h"
#include "routing/deadlock/layers.h"
#include "routing/engine.h"
#include "routing/engines/opensm/heap.h"
#include "routing/engines/opensm/order.h"

typedef struct {
    const IbfPlane *plane;
    uint16_t *items;   /* the switches in table order, then one more that stands for an end port */
    uint32_t *size;    /* by switch: itself and the LIDs of its end ports */
    uint64_t *weight;  /* by link, in the direction away from the destination */
    uint16_t *far_end; /* likewise */

    IbfHeap heap;
    uint64_t *distance; /* by switch */
    uint32_t *reached_by;
    uint32_t *behind;  /* the sizes of the switches whose paths come through it */
    uint16_t *settled; /* the switches, nearest first */
} Search;

static void search_init(Search *search, const IbfPlane *plane, const IbfOpensmOrder *order,
                        IbfArena *arena)
{
    const uint32_t switches = plane->switch_count;
    *search = (Search){
        .plane = plane,
        .items = IBF_NEW(arena, uint16_t, switches + 1),
        .size = IBF_NEW0(arena, uint32_t, switches),
        .weight = IBF_NEW(arena, uint64_t, plane->link_count),
        .far_end = IBF_NEW(arena, uint16_t, plane->link_count),
        .heap = {IBF_NEW(arena, uint64_t, switches + 1 + IBF_HEAP_ARITY),
                 IBF_NEW(arena, uint16_t, switches + 1), 0},
        .distance = IBF_NEW(arena, uint64_t, switches),
        .reached_by = IBF_NEW0(arena, uint32_t, switches),
        .behind = IBF_NEW(arena, uint32_t, switches),
        .settled = IBF_NEW0(arena, uint16_t, switches),
    };
    memcpy(search->items, order->switches, switches * sizeof *search->items);
    search->items[switches] = (uint16_t)switches;
    uint64_t total = 0;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *next = &plane->destinations[d];
        const uint32_t size = ibf_is_end_port(next) ? ibf_lid_count(next) : 1;
        search->size[next->sw] += size;
        total += size;
    }
    for (uint32_t l = 0; l < plane->link_count; l++) {
        search->weight[l] = total * total;
        search->far_end[l] = plane->links[l].to;
    }
}

IBF_VECTORISED static void grow_tree(const Search *search, const IbfDestination *destination)
{
    const uint32_t switches = search->plane->switch_count;
    const uint64_t *restrict weight = search->weight;
    const uint16_t *restrict far_end = search->far_end;
    uint64_t *restrict distance = search->distance;
    IbfHeap heap = search->heap;
    /* An end port passes through the heap first, and leaves it in another order. */
    ibf_heap_fill(&heap, search->items, switches + ibf_is_end_port(destination));
    if (ibf_is_end_port(destination)) {
        ibf_heap_lower(&heap, (uint16_t)switches, 0);
        ibf_heap_take(&heap);
    }
#pragma omp simd
    for (uint32_t sw = 0; sw < switches; sw++)
        distance[sw] = IBF_HEAP_INFINITE;
    distance[destination->sw] = 0;
    ibf_heap_lower(&heap, destination->sw, 0);
    for (uint32_t i = 0; i < switches; i++) {
        const uint16_t sw = search->settled[i] = ibf_heap_take(&heap);
        const IbfSwitch *self = &search->plane->switches[sw];
        const uint64_t own = distance[sw];
        for (uint32_t l = self->first_link, end = l + self->link_count; l < end; l++) {
            if (own + weight[l] < distance[far_end[l]]) {
                distance[far_end[l]] = own + weight[l];
                search->reached_by[far_end[l]] = l;
                ibf_heap_lower(&heap, far_end[l], own + weight[l]);
            }
        }
    }
}

/* Writes the tree's entries, and adds its paths to the weights. */
static void use_tree(const Search *search, const IbfTables *tables,
                     const IbfDestination *destination, uint32_t column)
{
    const IbfPlane *plane = search->plane;
    memcpy(search->behind, search->size, plane->switch_count * sizeof *search->behind);
    for (uint32_t i = plane->switch_count - 1; i > 0; i--) {
        const uint32_t sw = search->settled[i], l = search->reached_by[sw];
        ibf_tables_row(tables, sw)[column] = plane->links[plane->links[l].back].port;
        search->weight[l] += search->behind[sw];
        search->behind[plane->links[l].from] += search->behind[sw];
    }
    ibf_tables_row(tables, destination->sw)[column] = destination->sw_port;
}

static void leave_unrouted(const IbfRouteTask *task, const IbfDestination *router)
{
    for (uint32_t sw = 0; sw < task->plane->switch_count; sw++)
        memset(ibf_tables_row(task->tables, sw) + router->column, IBF_NO_ROUTE,
               ibf_lid_count(router));
    g_autofree char *name = ibf_fabric_port_name(task->fabric, router->port);
    json_t *evidence =
        ibf_findings_add(task->routing->findings, IBF_SEVERITY_FAULT, "router-unrouted",
                         "%s makes no routes to the router port %s", task->engine->name, name);
    json_object_set_new(evidence, "port", json_string(name));
}

static bool route_by_weights(const IbfRouteTask *task, GError **error)
{
    const IbfPlane *plane = task->plane;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    const IbfOpensmOrder order = ibf_opensm_order(task->fabric, plane, arena);
    Search search;
    search_init(&search, plane, &order, arena);
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *next = &plane->destinations[order.destinations[i]];
        if (!ibf_monitor_step(task->options->monitor, "routing", i, plane->destination_count))
            break;
        if (ibf_port_node(task->fabric, next->port)->kind == IBF_NODE_ROUTER) {
            leave_unrouted(task, next);
            continue;
        }
        for (uint32_t lid = 0; lid < ibf_lid_count(next); lid++) {
            grow_tree(&search, next);
            use_tree(&search, task->tables, next, next->column + lid);
        }
    }
    return ibf_monitor_check(task->options->monitor, error);
}

static bool route_in_layers(const IbfRouteTask *task, GError **error)
{
    if (!route_by_weights(task, error) || !ibf_assign_layers(task, error))
        return false;
    /* Where 2 lanes do here, OpenSM has taken at most 5 of its 8. Where 4 do, it can run out. */
    const bool sure = task->lanes_given || task->routing->lanes <= 2;
    if (task->routing->lanes > 1 && !ibf_findings_find(task->routing->findings, "own-lanes"))
        ibf_findings_add(task->routing->findings,
                         sure ? IBF_SEVERITY_NOTE : IBF_SEVERITY_UNDETERMINED, "own-lanes",
                         "OpenSM's dfsssp makes these tables but other lanes: it may need more, "
                         "and falls back to minhop if the fabric has too few%s",
                         sure ? "" : "; --lanes N judges ibfab's own lanes");
    return true;
}

const IbfEngine ibf_engine_sssp = {
    .name = "sssp",
    .summary = "OpenSM's shortest paths, by fewest paths on the whole route",
    .route = route_by_weights,
    .predicts_opensm = true,
};

const IbfEngine ibf_engine_dfsssp = {
    .name = "dfsssp",
    .summary = "sssp, with lanes that break its credit loops",
    .route = route_in_layers,
    .heeds = IBF_HEEDS(lanes),
    .predicts_opensm = true,
};
