#include "analysis/traffic/network.h"

#include <string.h>

#include "routing/groups.h"

/* A flow on its way through port groups, one step of all its branches at a time. */
struct IbfSpreading {
    double *part[2]; /* by switch, now and after the step; all zero between flows */
    uint16_t *front[2];

    /* The last path, which the next flow often shares. */
    const IbfNetworkPlane *plane;
    uint32_t from, to;
    uint32_t *channel;
    double *parts;
    size_t count, room;
};

static bool is_link(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE && port < fabric->ports[port].peer;
}

static double commonest_gbps(const IbfFabric *fabric)
{
    uint32_t links[IBF_SPEED_XDR + 1][13] = {{0}}, most = 0;
    IbfRate commonest = {0};
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfRate rate = fabric->ports[port].rate;
        if (is_link(fabric, port) && rate.speed && rate.width &&
            rate.width < G_N_ELEMENTS(links[0]) && ++links[rate.speed][rate.width] > most) {
            most++;
            commonest = rate;
        }
    }
    return ibf_rate_gbps(commonest);
}

static double capacity_at(const IbfNetwork *network, IbfRate rate)
{
    const double gbps = ibf_rate_gbps(rate);
    return gbps > 0 ? gbps : network->assumed_gbps > 0 ? network->assumed_gbps : 1;
}

static IbfOnward onward_from(const IbfFabric *fabric, const IbfGraph *graph, IbfPortId port)
{
    const IbfPortId peer = fabric->ports[port].peer;
    const IbfNode *node = peer == IBF_NONE ? NULL : ibf_port_node(fabric, peer);
    if (!node || node->kind != IBF_NODE_SWITCH)
        return (IbfOnward){.sw = IBF_NO_SWITCH};
    return (IbfOnward){node->port0, ibf_graph_destination(graph, peer)->sw, node->port_count};
}

static void join_alike_links(IbfNetwork *network, IbfNetworkPlane *own, bool apart)
{
    const IbfPlane *plane = own->plane;
    own->gbps = g_new(double, plane->link_count + 1);
    for (uint32_t link = 0; link < plane->link_count; link++)
        own->gbps[link] =
            network->capacity[own->port0[plane->links[link].from] + plane->links[link].port];
    ibf_alike_init(&own->alike, plane, own->tables, apart ? NULL : own->gbps);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        if (own->alike.link[link] != link) {
            network->capacity[ibf_link_channel(own, link)] += own->gbps[link];
            network->width[ibf_link_channel(own, link)]++;
        }
    }
    network->adaptive = true;
}

void ibf_network_init(IbfNetwork *network, const IbfFabric *fabric, const IbfFabric *intact,
                      const IbfRouting *routing, bool apart)
{
    const IbfGraph *graph = routing->graph;
    *network = (IbfNetwork){
        .fabric = fabric,
        .intact = intact,
        .graph = graph,
        .planes = g_new0(IbfNetworkPlane, graph->plane_count),
        .onward = g_new(IbfOnward, fabric->port_count),
        .capacity = g_new(double, fabric->port_count),
        .width = g_new(uint32_t, fabric->port_count),
        .assumed_gbps = commonest_gbps(intact),
    };
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfRate rate = fabric->ports[port].rate;
        network->capacity[port] = capacity_at(network, rate);
        network->width[port] = 1;
        network->onward[port] = onward_from(fabric, graph, port);
        network->unrated_links += is_link(fabric, port) && !(rate.speed && rate.width);
    }
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        IbfNetworkPlane *own = &network->planes[p];
        own->plane = plane;
        own->tables = &routing->tables[p];
        own->port0 = g_new(IbfPortId, plane->switch_count);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            own->port0[sw] = ibf_switch_port(fabric, plane, sw, 0);
        network->most_switches = MAX(network->most_switches, plane->switch_count);
        if (ibf_plane_is_adaptive(own))
            join_alike_links(network, own, apart);
    }
}

void ibf_network_clear(IbfNetwork *network)
{
    for (uint32_t p = 0; p < network->graph->plane_count; p++) {
        g_free(network->planes[p].port0);
        g_free(network->planes[p].gbps);
        ibf_alike_clear(&network->planes[p].alike);
    }
    g_free(network->planes);
    g_free(network->onward);
    g_free(network->capacity);
    g_free(network->width);
}

IbfEnd ibf_network_end(const IbfNetwork *network, IbfPortId host)
{
    IbfEnd end = {
        .port = host,
        .peer = network->fabric->ports[host].peer,
        .plane = network->graph->places[host].plane,
        .line_rate = capacity_at(network, network->intact->ports[host].rate),
    };
    if (end.plane != IBF_NONE) {
        const IbfDestination *destination = ibf_graph_destination(network->graph, host);
        end.column = destination->column;
        end.sw = destination->sw;
        end.sw_port = destination->sw_port;
    }
    return end;
}

void ibf_paths_init(IbfPaths *paths, const IbfNetwork *network)
{
    *paths = (IbfPaths){.network = network};
    if (network->adaptive) {
        paths->spreading = g_new0(struct IbfSpreading, 1);
        for (unsigned i = 0; i < 2; i++) {
            paths->spreading->part[i] = g_new0(double, network->most_switches);
            paths->spreading->front[i] = g_new(uint16_t, network->most_switches);
        }
    }
    ibf_paths_grow(paths, 1);
}

void ibf_paths_clear(IbfPaths *paths)
{
    if (paths->spreading) {
        for (unsigned i = 0; i < 2; i++) {
            g_free(paths->spreading->part[i]);
            g_free(paths->spreading->front[i]);
        }
        g_free(paths->spreading->channel);
        g_free(paths->spreading->parts);
    }
    g_free(paths->spreading);
    g_free(paths->channel);
    g_free(paths->part);
}

void ibf_paths_grow(IbfPaths *paths, size_t more)
{
    paths->room = 2 * (paths->count + more);
    paths->channel = g_renew(uint32_t, paths->channel, paths->room);
    if (paths->network->adaptive)
        paths->part = g_renew(double, paths->part, paths->room);
}

static void note_step(struct IbfSpreading *spreading, uint32_t channel, double part)
{
    if (spreading->count == spreading->room) {
        spreading->room = 2 * spreading->room + 16;
        spreading->channel = g_renew(uint32_t, spreading->channel, spreading->room);
        spreading->parts = g_renew(double, spreading->parts, spreading->room);
    }
    spreading->channel[spreading->count] = channel;
    spreading->parts[spreading->count++] = part;
}

/* Hands a switch's part on to its group, in the ratio of the links' rates. */
static bool spread_at(struct IbfSpreading *spreading, const double *capacity, uint32_t sw,
                      double part, unsigned next, uint32_t *next_count)
{
    const IbfNetworkPlane *own = spreading->plane;
    const unsigned words = own->tables->groups.words;
    const uint32_t first = own->plane->switches[sw].first_link;
    const uint64_t *group = ibf_port_group(own->tables, own->plane, sw, spreading->to);
    uint64_t outlets[IBF_SLOT_WORDS];
    for (unsigned w = 0; w < words; w++)
        outlets[w] = group[w] & own->alike.outlets[sw * words + w];
    double total = 0;
    IBF_FOR_EACH_SLOT (slot, outlets, words)
        total += capacity[own->port0[sw] + own->plane->links[first + slot].port];
    IBF_FOR_EACH_SLOT (slot, outlets, words) {
        const IbfLink *link = &own->plane->links[first + slot];
        const uint32_t channel = own->port0[sw] + link->port;
        const uint16_t to = own->alike.sw[link->to];
        const double branch = MAX(part * (capacity[channel] / total), DBL_MIN);
        note_step(spreading, channel, branch);
        if (to == spreading->to)
            continue;
        if (spreading->part[next][to] == 0)
            spreading->front[next][(*next_count)++] = to;
        spreading->part[next][to] += branch;
    }
    return total > 0;
}

static bool spread(struct IbfSpreading *spreading, const double *capacity)
{
    uint32_t count = 1;
    bool arrives = true;
    spreading->count = 0;
    spreading->front[0][0] = (uint16_t)spreading->from;
    spreading->part[0][spreading->from] = 1;
    for (uint32_t step = 0; count; step++) {
        const unsigned now = step % 2;
        uint32_t next_count = 0;
        arrives &= step < spreading->plane->plane->switch_count;
        for (uint32_t i = 0; i < count; i++) {
            const uint16_t sw = spreading->front[now][i];
            arrives = arrives && spread_at(spreading, capacity, sw, spreading->part[now][sw], !now,
                                           &next_count);
            spreading->part[now][sw] = 0;
        }
        count = next_count;
    }
    return arrives;
}

static bool add_spread(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t from, uint32_t to)
{
    struct IbfSpreading *spreading = paths->spreading;
    if (from == to)
        return true;
    if (spreading->plane != own || spreading->from != from || spreading->to != to) {
        spreading->plane = own;
        spreading->from = from;
        spreading->to = to;
        if (!spread(spreading, paths->network->capacity))
            spreading->count = 0;
    }
    ibf_paths_reserve(paths, spreading->count);
    for (size_t i = 0; i < spreading->count; i++) {
        paths->channel[paths->count + i] = spreading->channel[i];
        paths->part[paths->count + i] = spreading->parts[i];
    }
    paths->count += spreading->count;
    return spreading->count > 0;
}

IBF_INLINE bool add_between(IbfPaths *paths, uint32_t sw, const IbfEnd *to)
{
    const IbfNetworkPlane *own = &paths->network->planes[to->plane];
    if (ibf_plane_is_adaptive(own))
        return add_spread(paths, own, sw, to->sw);
    const IbfPlane *plane = own->plane;
    const uint8_t *entries = own->tables->entries + to->column;
    const size_t stride = own->tables->stride;
    ibf_paths_reserve(paths, plane->switch_count);
    uint32_t *const start = paths->channel + paths->count, *channel = start;
    const uint32_t *const end = start + plane->switch_count;
    while (sw != to->sw) {
        const uint8_t port = entries[sw * stride];
        *channel++ = own->port0[sw] + port;
        sw = plane->neighbour[sw][port];
        if (sw == IBF_NO_SWITCH || channel == end)
            return false;
    }
    if (entries[sw * stride] != to->sw_port)
        return false;
    for (ptrdiff_t i = 0; paths->part && i < channel - start; i++)
        paths->part[paths->count + (size_t)i] = 1;
    paths->count += (size_t)(channel - start);
    return true;
}

bool ibf_paths_add_between(IbfPaths *paths, uint32_t sw, const IbfEnd *to)
{
    return add_between(paths, sw, to);
}

bool ibf_paths_add_flow(IbfPaths *paths, const IbfEnd *from, const IbfEnd *to)
{
    if (from->plane != to->plane || from->plane == IBF_NONE)
        return false;
    ibf_paths_add(paths, from->port, 1);
    if (from->sw == IBF_NO_SWITCH)
        return true;
    if (!add_between(paths, from->sw, to)) {
        paths->count--;
        return false;
    }
    ibf_paths_add(paths, to->peer, 1);
    return true;
}
