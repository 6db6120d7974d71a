#include "tests/support/sharing.h"

#include <math.h>

#include "ibsim/routing.h"

typedef struct {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    IbfPortId to;
    bool by_rate;
    double *parts;
} Spreading;

static double gbps_at(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_rate_gbps(fabric->ports[port].rate);
}

static bool in_group(const Spreading *spreading, IbfPortId port)
{
    const IbfFabric *fabric = spreading->fabric;
    const IbfGraph *graph = spreading->routing->graph;
    const IbfPortId peer = fabric->ports[port].peer;
    if (peer == IBF_NONE || ibf_port_node(fabric, peer)->kind != IBF_NODE_SWITCH)
        return false;
    const uint32_t p = graph->places[port].plane, sw = ibf_graph_destination(graph, port)->sw;
    const unsigned slot = graph->planes[p].slot[sw][fabric->ports[port].number];
    return ibf_port_group(&spreading->routing->tables[p], &graph->planes[p], sw,
                          ibf_graph_destination(graph, spreading->to)->sw)[slot / 64] >>
               slot % 64 &
           1;
}

static bool spread_from(const Spreading *spreading, const IbfNode *node, double part,
                        uint32_t depth)
{
    const IbfFabric *fabric = spreading->fabric;
    const IbfPortId last = fabric->ports[spreading->to].peer;
    if (node == ibf_port_node(fabric, last)) {
        spreading->parts[last] += part;
        return true;
    }
    double total = 0;
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++)
        if (in_group(spreading, port))
            total += spreading->by_rate ? gbps_at(fabric, port) : 1;
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++) {
        if (!in_group(spreading, port))
            continue;
        const double branch = part * (spreading->by_rate ? gbps_at(fabric, port) : 1) / total;
        spreading->parts[port] += branch;
        if (depth == fabric->node_count ||
            !spread_from(spreading, ibf_port_node(fabric, fabric->ports[port].peer), branch,
                         depth + 1))
            return false;
    }
    return total > 0;
}

bool plain_spread(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from, IbfPortId to,
                  bool by_rate, double *parts)
{
    const uint32_t plane = routing->graph->places[from].plane;
    if (plane == IBF_NONE || plane != routing->graph->places[to].plane)
        return false;
    parts[from] += 1;
    if (routing->tables[plane].groups.bits) {
        const Spreading spreading = {fabric, routing, to, by_rate, parts};
        return spread_from(&spreading, ibf_port_node(fabric, fabric->ports[from].peer), 1, 0);
    }
    g_autoptr(GArray) ports = plain_walk(fabric, routing, from, to, 0);
    for (uint32_t i = 0; ports && i < ports->len; i++)
        parts[g_array_index(ports, IbfPortId, i)] += 1;
    return ports != NULL;
}

typedef struct {
    uint32_t flow;
    IbfPortId port;
    double part;
} Use;

static GArray *list_uses(const IbfFabric *fabric, const IbfRouting *routing, const GArray *flows,
                         bool *rising)
{
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
    for (uint32_t f = 0; f < flows->len; f++) {
        PlainFlow *flow = &g_array_index(flows, PlainFlow, f);
        g_autofree double *parts = g_new0(double, fabric->port_count);
        rising[f] = plain_spread(fabric, routing, flow->from, flow->to, true, parts);
        flow->gbps = 0;
        for (IbfPortId port = 0; rising[f] && port < fabric->port_count; port++)
            if (parts[port] > 0)
                g_array_append_val(uses, ((Use){f, port, parts[port]}));
    }
    return uses;
}

/* Raises the rising flows until a port is full, and stops those on full ports. Returns the most
 * flows that were rising on one port. */
static double raise_rates(const IbfFabric *fabric, const GArray *list, GArray *flows, bool *rising,
                          bool fair)
{
    const Use *uses = (const Use *)list->data;
    PlainFlow *flow = (PlainFlow *)flows->data;
    g_autofree double *count = g_new0(double, fabric->port_count);
    g_autofree double *taken = g_new0(double, fabric->port_count);
    for (const Use *use = uses; use < uses + list->len; use++) {
        if (rising[use->flow] || !fair)
            count[use->port] += use->part;
        else
            taken[use->port] += use->part * flow[use->flow].gbps;
    }
    double least = INFINITY, most = 0;
    for (const Use *use = uses; use < uses + list->len; use++) {
        if (rising[use->flow]) {
            least = MIN(least, (gbps_at(fabric, use->port) - taken[use->port]) / count[use->port]);
            most = MAX(most, count[use->port]);
        }
    }
    for (const Use *use = uses; use < uses + list->len; use++) {
        if (rising[use->flow] && taken[use->port] + least * count[use->port] >
                                     gbps_at(fabric, use->port) * (1 - 1e-12)) {
            rising[use->flow] = false;
            flow[use->flow].gbps = least;
        }
    }
    return most;
}

double plain_share(const IbfFabric *fabric, const IbfRouting *routing, GArray *flows, bool fair)
{
    g_autofree bool *rising = g_new0(bool, flows->len + 1);
    g_autoptr(GArray) uses = list_uses(fabric, routing, flows, rising);
    const double most = raise_rates(fabric, uses, flows, rising, fair);
    while (raise_rates(fabric, uses, flows, rising, fair) > 0)
        continue;
    return most;
}

void test_mix_rates(IbfFabric *fabric, uint32_t seed)
{
    static const uint8_t speeds[] = {IBF_SPEED_EDR, IBF_SPEED_HDR, IBF_SPEED_HDR, IBF_SPEED_NDR};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfPortId peer = fabric->ports[port].peer;
        if (peer != IBF_NONE && port < peer)
            fabric->ports[port].rate = fabric->ports[peer].rate =
                (IbfRate){.width = 4, .speed = speeds[g_rand_int_range(random, 0, 4)]};
    }
}

void test_drop_on_vl15(IbfRouting *routing)
{
    const IbfPlane *plane = routing->graph->planes;
    IbfTables *tables = routing->tables;
    tables->unsent_sls = g_new0(uint16_t, plane->destination_count);
    tables->unsent_sls[0] = 1;

    REQUIRE(ibf_tables_add_sls(tables, plane, 2, MUST));
    tables->paths.row_of[1] = 1;
    tables->paths.sls[tables->stride + plane->destinations[2].column] = 15;

    const IbfDestination *last = &plane->destinations[plane->host_count - 1];
    const unsigned ports = plane->switches[last->sw].port_count + 1U;
    tables->lane_maps = g_new0(uint64_t *, plane->switch_count);
    tables->lane_maps[last->sw] = g_new0(uint64_t, (size_t)ports * ports);
    for (unsigned in = 1; in < ports; in++)
        if (plane->neighbour[last->sw][in] != IBF_NO_SWITCH)
            tables->lane_maps[last->sw][in * ports + last->sw_port] = 15;
}
