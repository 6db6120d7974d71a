#include "analysis/flows/network.h"

#include "analysis/info/inventory.h"
#include "analysis/path/drops.h"

static double commonest_gbps(const IbfFabric *fabric)
{
    uint32_t links[IBF_SPEED_XDR + 1][13] = {{0}}, most = 0;
    IbfRate commonest = {0};
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfRate rate = fabric->ports[port].rate;
        if (ibf_starts_link(fabric, port) && rate.speed && rate.width &&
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

static uint16_t onward_from(const IbfFabric *fabric, const IbfGraph *graph, IbfPortId port)
{
    const IbfPortId peer = fabric->ports[port].peer;
    return peer != IBF_NONE && ibf_port_node(fabric, peer)->kind == IBF_NODE_SWITCH
               ? ibf_graph_destination(graph, peer)->sw
               : IBF_NO_SWITCH;
}

static void join_equivalent_links(IbfNetwork *network, IbfNetworkPlane *own, bool apart)
{
    const IbfPlane *plane = own->plane;
    own->gbps = IBF_NEW(network->arena, double, plane->link_count + 1);
    for (uint32_t link = 0; link < plane->link_count; link++)
        own->gbps[link] =
            network->capacity[own->port0[plane->links[link].from] + plane->links[link].port];
    ibf_classes_init(&own->classes, network->arena, plane, own->tables, apart ? NULL : own->gbps);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        if (own->classes.link[link] != link) {
            network->capacity[ibf_link_egress(own, link)] += own->gbps[link];
            network->width[ibf_link_egress(own, link)]++;
        }
    }
    own->outlets = IBF_NEW(network->arena, IbfOutlet, plane->link_count + 1);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        const uint32_t egress = ibf_link_egress(own, link);
        own->outlets[link] =
            (IbfOutlet){network->capacity[egress], egress, own->classes.sw[plane->links[link].to]};
    }
    network->adaptive = true;
    network->uniform = false;
}

void ibf_network_init(IbfNetwork *network, const IbfFabric *fabric, const IbfFabric *intact,
                      const IbfRouting *routing, bool apart)
{
    const IbfGraph *graph = routing->graph;
    IbfArena *arena = ibf_arena_new();
    *network = (IbfNetwork){
        .arena = arena,
        .fabric = fabric,
        .intact = intact,
        .graph = graph,
        .planes = IBF_NEW0(arena, IbfNetworkPlane, graph->plane_count),
        .onward = IBF_NEW(arena, uint16_t, fabric->port_count),
        .capacity = IBF_NEW(arena, double, fabric->port_count),
        .width = IBF_NEW(arena, uint32_t, fabric->port_count),
        .assumed_gbps = commonest_gbps(intact),
        .uniform = true,
    };
    const double usual = capacity_at(network, (IbfRate){0});
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfRate rate = fabric->ports[port].rate;
        network->capacity[port] = capacity_at(network, rate);
        network->width[port] = 1;
        network->uniform &= !ibf_starts_link(fabric, port) || network->capacity[port] == usual;
        network->onward[port] = onward_from(fabric, graph, port);
        network->assumed_rates += ibf_starts_link(fabric, port) && rate.assumed;
        network->unrated_links += ibf_starts_link(fabric, port) && !(rate.speed && rate.width);
    }
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        IbfNetworkPlane *own = &network->planes[p];
        own->plane = plane;
        own->tables = &routing->tables[p];
        own->port0 = IBF_NEW(arena, IbfPortId, plane->switch_count);
        own->port_count = IBF_NEW(arena, uint8_t, plane->switch_count);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
            own->port0[sw] = ibf_switch_port(fabric, plane, sw, 0);
            own->port_count[sw] = plane->switches[sw].port_count;
        }
        network->most_switches = MAX(network->most_switches, plane->switch_count);
        network->may_drop |= ibf_tables_may_drop(plane, own->tables, false);
        if (ibf_plane_is_adaptive(own))
            join_equivalent_links(network, own, apart);
    }
}

void ibf_network_clear(IbfNetwork *network)
{
    ibf_arena_free(network->arena);
}

IbfHostEnd ibf_network_end(const IbfNetwork *network, IbfPortId host)
{
    IbfHostEnd end = {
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

IbfPathEnd ibf_network_follow(const IbfNetwork *network, IbfPortId from, IbfPortId to,
                              unsigned offset, GArray *hops)
{
    const IbfPlace source = network->graph->places[from], target = network->graph->places[to];
    const IbfNetworkPlane *own = &network->planes[source.plane];
    return ibf_path_follow(network->fabric, own->plane, own->tables, source.destination,
                           target.destination,
                           own->plane->destinations[target.destination].column + offset, hops);
}

bool ibf_network_drops(const IbfNetwork *network, IbfPortId from, IbfPortId to, unsigned offset,
                       GArray *hops)
{
    const IbfPathEnd end = ibf_network_follow(network, from, to, offset, hops);
    return end == IBF_PATH_DROPPED || end == IBF_PATH_UNSENT;
}
