#include "tests/support/plain.h"

#include "ibsim/routing.h"

static bool is_switch(const IbfFabric *fabric, IbfPortId port)
{
    return port != IBF_NONE && ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH;
}

/* The lane of a packet that crosses a switch between two of its ports. */
static unsigned lane_of(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                        IbfPortId to, unsigned offset, IbfPortId in, IbfPortId out)
{
    const IbfGraph *graph = routing->graph;
    const IbfPlace source = graph->places[from];
    const IbfTables *tables = &routing->tables[source.plane];
    const unsigned level =
        ibf_path_sl(tables, source.destination, ibf_graph_destination(graph, to)->column + offset);
    return ibf_lane_of(tables, &graph->planes[source.plane], ibf_graph_destination(graph, out)->sw,
                       fabric->ports[in].number, fabric->ports[out].number, level);
}

GArray *plain_walk(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from, IbfPortId to,
                   unsigned offset)
{
    g_autoptr(GArray) exits = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    IbfPortId at = fabric->ports[from].peer;
    while (is_switch(fabric, at) && exits->len <= fabric->node_count) {
        const IbfNode *node = ibf_port_node(fabric, at);
        uint8_t number = 0;
        REQUIRE(ibf_routing_get(routing, fabric, fabric->ports[at].node,
                                fabric->ports[to].lid + offset, &number, MUST));
        const IbfPortId out = node->port0 + number;
        if (!number || number > node->port_count ||
            lane_of(fabric, routing, from, to, offset, at, out) == IBF_MAX_LANES)
            return NULL;
        g_array_append_val(exits, out);
        at = fabric->ports[out].peer;
    }
    return at == to ? g_steal_pointer(&exits) : NULL;
}

uint32_t *plain_distances(const IbfFabric *fabric, IbfPortId host)
{
    uint32_t *distance = g_new0(uint32_t, fabric->node_count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    const IbfPortId first = fabric->ports[host].peer;
    if (is_switch(fabric, first)) {
        distance[fabric->ports[first].node] = 1;
        g_array_append_val(queue, fabric->ports[first].node);
    }
    for (guint i = 0; i < queue->len; i++) {
        const IbfNodeId id = g_array_index(queue, IbfNodeId, i);
        for (unsigned number = 1; number <= fabric->nodes[id].port_count; number++) {
            const IbfPortId peer = fabric->ports[fabric->nodes[id].port0 + number].peer;
            if (is_switch(fabric, peer) && !distance[fabric->ports[peer].node]) {
                distance[fabric->ports[peer].node] = distance[id] + 1;
                g_array_append_val(queue, fabric->ports[peer].node);
            }
        }
    }
    return distance;
}

/* A channel is port * 16 + lane; each has a list of those that it waits for. */
typedef struct {
    GArray **waits;
    uint32_t count;
} Channels;

static void add_wait(const Channels *channels, uint32_t from, uint32_t to)
{
    if (!channels->waits[from])
        channels->waits[from] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < channels->waits[from]->len; i++)
        if (g_array_index(channels->waits[from], uint32_t, i) == to)
            return;
    g_array_append_val(channels->waits[from], to);
}

static uint32_t wait_count(const Channels *channels, uint32_t channel)
{
    return channels->waits[channel] ? channels->waits[channel]->len : 0;
}

/* Removes the channels that nothing waits for, again and again. What is left has a cycle. */
static void peel(const Channels *channels)
{
    g_autofree uint32_t *waiters = g_new0(uint32_t, channels->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t c = 0; c < channels->count; c++)
        for (guint i = 0; i < wait_count(channels, c); i++)
            waiters[g_array_index(channels->waits[c], uint32_t, i)]++;
    for (uint32_t c = 0; c < channels->count; c++)
        if (!waiters[c] && wait_count(channels, c))
            g_array_append_val(queue, c);
    for (guint q = 0; q < queue->len; q++) {
        const uint32_t c = g_array_index(queue, uint32_t, q);
        for (guint i = 0; i < wait_count(channels, c); i++)
            if (!--waiters[g_array_index(channels->waits[c], uint32_t, i)])
                g_array_append_val(queue, g_array_index(channels->waits[c], uint32_t, i));
        g_clear_pointer(&channels->waits[c], g_array_unref);
    }
}

static uint32_t cycle_through(const Channels *channels, uint32_t start)
{
    g_autofree uint32_t *length = g_new0(uint32_t, channels->count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(queue, start);
    for (guint q = 0; q < queue->len && !length[start]; q++) {
        const uint32_t c = g_array_index(queue, uint32_t, q);
        for (guint i = 0; i < wait_count(channels, c); i++) {
            const uint32_t next = g_array_index(channels->waits[c], uint32_t, i);
            if (!length[next]) {
                length[next] = length[c] + 1;
                g_array_append_val(queue, next);
            }
        }
    }
    return length[start];
}

static uint32_t shortest_cycle(const Channels *channels)
{
    peel(channels);
    uint32_t shortest = 0;
    for (uint32_t c = 0; c < channels->count; c++) {
        const uint32_t length = wait_count(channels, c) ? cycle_through(channels, c) : 0;
        if (length && (!shortest || length < shortest))
            shortest = length;
        g_clear_pointer(&channels->waits[c], g_array_unref);
    }
    return shortest;
}

static void add_pair(PlainVerdict *verdict, const Channels *channels, const IbfFabric *fabric,
                     const IbfRouting *routing, IbfPortId from, IbfPortId to, uint32_t least)
{
    bool lost = false;
    for (unsigned offset = 0; offset < 1U << fabric->ports[to].lmc; offset++) {
        g_autoptr(GArray) exits = plain_walk(fabric, routing, from, to, offset);
        verdict->paths++;
        lost |= !exits;
        if (!exits)
            continue;
        verdict->hops[exits->len]++;
        verdict->non_shortest += exits->len > least;
        IbfPortId last = from;
        for (guint i = 0, held = 0; i + 1 < exits->len; i++) {
            const IbfPortId out = g_array_index(exits, IbfPortId, i);
            const unsigned lane =
                lane_of(fabric, routing, from, to, offset, fabric->ports[last].peer, out);
            verdict->load[out]++;
            verdict->max_load = MAX(verdict->max_load, verdict->load[out]);
            verdict->lanes = MAX(verdict->lanes, lane + 1);
            if (i)
                add_wait(channels, held, out * 16 + lane);
            held = out * 16 + lane;
            last = out;
        }
    }
    verdict->pairs++;
    verdict->unreachable += lost;
}

PlainVerdict plain_verdict(const IbfFabric *fabric, const IbfRouting *routing)
{
    PlainVerdict verdict = {.hops = g_new0(uint64_t, fabric->node_count + 2),
                            .load = g_new0(uint64_t, fabric->port_count),
                            .lanes = 1};
    g_autofree GArray **waits = g_new0(GArray *, (size_t)fabric->port_count * 16);
    const Channels channels = {waits, fabric->port_count * 16};
    g_autoptr(GArray) hosts = test_hosts(fabric);
    for (guint a = 0; a < hosts->len; a++) {
        const IbfPortId from = g_array_index(hosts, IbfPortId, a);
        g_autofree uint32_t *distance = plain_distances(fabric, from);
        for (guint b = 0; b < hosts->len; b++) {
            const IbfPortId to = g_array_index(hosts, IbfPortId, b), peer = fabric->ports[to].peer;
            const uint32_t least = distance[fabric->ports[peer].node];
            if (a != b && (least || peer == from))
                add_pair(&verdict, &channels, fabric, routing, from, to, least);
        }
    }
    verdict.shortest_cycle = shortest_cycle(&channels);
    return verdict;
}

void plain_verdict_clear(PlainVerdict *verdict)
{
    g_free(verdict->hops);
    g_free(verdict->load);
}

IbfRouting *test_route(const IbfFabric *fabric, const char *engine, const IbfRouteOptions *options)
{
    const IbfEngine *found = ibf_engine_find(engine, MUST);
    REQUIRE(found);
    IbfRouting *routing = ibf_route(fabric, found, options, MUST);
    REQUIRE(routing);
    return routing;
}

void test_damage(IbfRouting *routing, const IbfFabric *fabric, uint32_t seed, unsigned entries)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (unsigned i = 0; i < entries; i++) {
        const uint32_t p = g_rand_int(random) % routing->graph->plane_count;
        const IbfPlane *plane = &routing->graph->planes[p];
        if (!plane->switch_count || !plane->host_count)
            continue;
        const uint32_t sw = g_rand_int(random) % plane->switch_count;
        const uint32_t column = g_rand_int(random) % plane->host_column_count;
        const uint32_t ports = fabric->nodes[plane->switches[sw].node].port_count;
        const uint32_t port = g_rand_int(random) % (ports + 3);
        ibf_tables_row(&routing->tables[p], sw)[column] =
            port == ports + 2 ? IBF_NO_ROUTE : (uint8_t)port;
    }
}
