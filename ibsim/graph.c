#include "ibsim/graph.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/walk.h"

static void clear_graph(void *data)
{
    ibf_arena_free(((IbfGraph *)data)->arena);
}

IbfGraph *ibf_graph_ref(const IbfGraph *graph)
{
    return g_atomic_rc_box_acquire((IbfGraph *)graph);
}

void ibf_graph_unref(IbfGraph *graph)
{
    g_atomic_rc_box_release_full(graph, clear_graph);
}

bool ibf_fabric_is_host(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE &&
           ibf_port_node(fabric, port)->kind == IBF_NODE_ADAPTER;
}

/* Numbers each plane's switches in node order. */
static void list_switches(IbfGraph *graph, const IbfFabric *fabric, uint16_t *switch_of_node)
{
    g_autofree uint32_t *in_system = g_new0(uint32_t, fabric->system_count);
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        in_system[fabric->nodes[id].system] += fabric->nodes[id].kind == IBF_NODE_SWITCH;
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const IbfNode *node = &fabric->nodes[id];
        switch_of_node[id] = IBF_NO_SWITCH;
        if (node->kind != IBF_NODE_SWITCH)
            continue;
        IbfPlane *plane = &graph->planes[graph->places[node->port0].plane];
        switch_of_node[id] = (uint16_t)plane->switch_count;
        plane->switches[plane->switch_count++] = (IbfSwitch){.node = id,
                                                             .system = node->system,
                                                             .port_count = node->port_count,
                                                             .alone = in_system[node->system] == 1};
    }
}

static void list_links(IbfPlane *plane, const IbfFabric *fabric, const uint16_t *switch_of_node)
{
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        IbfSwitch *sw = &plane->switches[s];
        const IbfNode *node = &fabric->nodes[sw->node];
        memset(plane->neighbour[s], 0xFF, sizeof plane->neighbour[s]);
        sw->first_link = plane->link_count;
        for (unsigned number = 1; number <= node->port_count; number++) {
            const IbfPortId peer = fabric->ports[node->port0 + number].peer;
            if (peer == IBF_NONE || switch_of_node[fabric->ports[peer].node] == IBF_NO_SWITCH)
                continue;
            const uint16_t to = switch_of_node[fabric->ports[peer].node];
            plane->neighbour[s][number] = to;
            plane->slot[s][number] = sw->link_count++;
            /* Until all slots are known, `back` holds the far port's number. */
            plane->links[plane->link_count++] =
                (IbfLink){fabric->ports[peer].number, (uint16_t)s, to, (uint8_t)number};
        }
    }
    for (IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        link->back = plane->switches[link->to].first_link + plane->slot[link->to][link->back];
}

static void add_destination(IbfGraph *graph, const IbfFabric *fabric, IbfPortId port, uint32_t sw,
                            unsigned sw_port)
{
    IbfPlane *plane = &graph->planes[graph->places[port].plane];
    const IbfPort *record = &fabric->ports[port];
    graph->places[port].destination = plane->destination_count;
    plane->destinations[plane->destination_count++] = (IbfDestination){
        port, plane->column_count, record->lid, (uint16_t)sw, (uint8_t)sw_port, record->lmc};
    plane->column_count += 1U << record->lmc;
}

/* Adds the hosts that hang on a switch, or else its aggregation nodes and routers. */
static void add_attached(IbfGraph *graph, const IbfFabric *fabric, const IbfPlane *plane,
                         uint32_t sw, bool hosts)
{
    const IbfNode *node = &fabric->nodes[plane->switches[sw].node];
    for (unsigned number = 1; number <= node->port_count; number++) {
        const IbfPortId peer = fabric->ports[node->port0 + number].peer;
        if (peer != IBF_NONE && plane->neighbour[sw][number] == IBF_NO_SWITCH &&
            ibf_fabric_is_host(fabric, peer) == hosts)
            add_destination(graph, fabric, peer, sw, number);
    }
}

/* members is the plane's part of the walk, which is needed where there is no switch. */
static void list_destinations(IbfGraph *graph, const IbfFabric *fabric, IbfPlane *plane,
                              const IbfPortId *members)
{
    const size_t back_to_back = plane->switch_count ? 0 : 2;
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        IbfSwitch *sw = &plane->switches[s];
        sw->first_host = plane->destination_count;
        sw->first_column = plane->column_count;
        add_attached(graph, fabric, plane, s, true);
        sw->host_count = (uint8_t)(plane->destination_count - sw->first_host);
        sw->column_count = plane->column_count - sw->first_column;
        if (sw->host_count)
            plane->leaves[plane->leaf_count++] = (uint16_t)s;
    }
    for (size_t i = 0; i < back_to_back; i++)
        if (ibf_fabric_is_host(fabric, members[i]))
            add_destination(graph, fabric, members[i], IBF_NO_SWITCH, 0);
    plane->host_count = plane->destination_count;
    plane->host_column_count = plane->column_count;

    for (size_t i = 0; i < back_to_back; i++)
        if (!ibf_fabric_is_host(fabric, members[i]))
            add_destination(graph, fabric, members[i], IBF_NO_SWITCH, 0);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        add_attached(graph, fabric, plane, s, false);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const IbfNode *node = &fabric->nodes[plane->switches[s].node];
        plane->switches[s].self = plane->destination_count;
        add_destination(graph, fabric, node->port0, s, 0);
        for (unsigned number = 1; number <= node->port_count; number++)
            graph->places[node->port0 + number] = graph->places[node->port0];
    }
}

/* A radix sort, by the LID's low byte and then by its high one. */
static void sort_by_lid(IbfPlane *plane)
{
    g_autofree uint32_t *by_low = g_new0(uint32_t, plane->destination_count);
    uint32_t low[257] = {0}, high[257] = {0};
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        low[(plane->destinations[d].lid & 0xFF) + 1]++;
        high[(plane->destinations[d].lid >> 8) + 1]++;
    }
    for (size_t byte = 1; byte < 256; byte++) {
        low[byte] += low[byte - 1];
        high[byte] += high[byte - 1];
    }
    for (uint32_t d = 0; d < plane->destination_count; d++)
        by_low[low[plane->destinations[d].lid & 0xFF]++] = d;
    for (uint32_t i = 0; i < plane->destination_count; i++)
        plane->by_lid[high[plane->destinations[by_low[i]].lid >> 8]++] = by_low[i];
}

static bool lids_are_distinct(const IbfPlane *plane)
{
    uint32_t first_free = 1;
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *destination = &plane->destinations[plane->by_lid[i]];
        if (destination->lid < first_free)
            return false;
        first_free = destination->lid + ibf_lid_count(destination);
    }
    return first_free <= IBF_MAX_LID + 1;
}

static bool allocate_plane(IbfGraph *graph, const IbfFabric *fabric, const IbfWalk *walk,
                           uint32_t index, GError **error)
{
    const uint32_t first = walk->plane_start[index], end = walk->plane_start[index + 1];
    uint32_t switches = 0, switch_ports = 0;
    for (uint32_t i = first; i < end; i++) {
        const IbfNode *node = ibf_port_node(fabric, walk->ports[i]);
        graph->places[walk->ports[i]].plane = index;
        switches += node->kind == IBF_NODE_SWITCH;
        switch_ports += node->kind == IBF_NODE_SWITCH ? node->port_count : 0U;
    }
    if (switches > IBF_MAX_LID)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "%u switches are linked together, but a subnet has only %d LIDs",
                             switches, IBF_MAX_LID);
    graph->planes[index] = (IbfPlane){
        .switches = IBF_NEW0(graph->arena, IbfSwitch, switches),
        .links = IBF_NEW(graph->arena, IbfLink, switch_ports),
        .destinations = IBF_NEW(graph->arena, IbfDestination, end - first),
        .by_lid = IBF_NEW(graph->arena, uint32_t, end - first),
        .leaves = IBF_NEW(graph->arena, uint16_t, switches),
        .neighbour = IBF_NEW0(graph->arena, *graph->planes->neighbour, switches),
        .slot = IBF_NEW0(graph->arena, *graph->planes->slot, switches),
    };
    return true;
}

static IbfGraph *build_graph(const IbfFabric *fabric, GError **error)
{
    g_auto(IbfWalk) walk;
    ibf_walk_init(&walk, fabric, IBF_NONE);
    IbfGraph *graph = g_atomic_rc_box_new(IbfGraph);
    IbfArena *arena = ibf_arena_new();
    *graph = (IbfGraph){IBF_NEW0(arena, IbfPlane, walk.plane_count + 1), walk.plane_count,
                        IBF_NEW(arena, IbfPlace, fabric->port_count + 1), true, arena};
    memset(graph->places, 0xFF, fabric->port_count * sizeof(IbfPlace));
    for (uint32_t p = 0; p < walk.plane_count; p++) {
        if (!allocate_plane(graph, fabric, &walk, p, error)) {
            ibf_graph_unref(graph);
            return NULL;
        }
    }
    if (!walk.plane_count)
        return graph;
    g_autofree uint16_t *switch_of_node = g_new(uint16_t, fabric->node_count);
    list_switches(graph, fabric, switch_of_node);
    for (uint32_t p = 0; p < walk.plane_count; p++) {
        IbfPlane *plane = &graph->planes[p];
        list_links(plane, fabric, switch_of_node);
        list_destinations(graph, fabric, plane, &walk.ports[walk.plane_start[p]]);
        sort_by_lid(plane);
        graph->has_lids &= lids_are_distinct(plane);
    }
    return graph;
}

const IbfGraph *ibf_fabric_graph(const IbfFabric *fabric, GError **error)
{
    /* The graph is a cache, so filling it leaves the fabric unchanged for its readers. */
    IbfGraph **cache = (IbfGraph **)&fabric->graph;
    if (!g_atomic_pointer_get(cache)) {
        IbfGraph *graph = build_graph(fabric, error);
        if (graph && !g_atomic_pointer_compare_and_exchange(cache, NULL, graph))
            ibf_graph_unref(graph);
    }
    return g_atomic_pointer_get(cache);
}

const IbfGraph *ibf_fabric_routable_graph(const IbfFabric *fabric, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (graph && !graph->has_lids)
        return ibf_null_error(error, IBF_ERROR_USAGE,
                              "some ports have no LID, or share one; assign LIDs first");
    return graph;
}

bool ibf_graph_is_current(const IbfGraph *graph, const IbfFabric *fabric, const char *what,
                          GError **error)
{
    if (graph != g_atomic_pointer_get(&fabric->graph))
        return ibf_set_error(error, IBF_ERROR_STALE,
                             "%s is for another fabric, or the fabric's links or LIDs have changed",
                             what);
    return true;
}

const IbfDestination *ibf_plane_find_lid(const IbfPlane *plane, unsigned lid)
{
    uint32_t low = 0, high = plane->destination_count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        const IbfDestination *destination = &plane->destinations[plane->by_lid[middle]];
        if (lid < destination->lid)
            high = middle;
        else if (lid >= destination->lid + ibf_lid_count(destination))
            low = middle + 1;
        else
            return destination;
    }
    return NULL;
}

uint32_t ibf_plane_find_column(const IbfPlane *plane, unsigned lid)
{
    const IbfDestination *destination = ibf_plane_find_lid(plane, lid);
    return destination ? destination->column + lid - destination->lid : IBF_NONE;
}

uint32_t ibf_plane_lid_end(const IbfPlane *plane)
{
    const IbfDestination *last = &plane->destinations[plane->by_lid[plane->destination_count - 1]];
    return last->lid + ibf_lid_count(last);
}

unsigned ibf_plane_slot_words(const IbfPlane *plane)
{
    unsigned words = 1;
    for (uint32_t s = 0; s < plane->switch_count; s++)
        words = MAX(words, (plane->switches[s].link_count + 63U) / 64);
    return words;
}
