#include "tests/support/shapes.h"

#include "analysis/check/check.h"
#include "ibsim/base/random.h"
#include "ibsim/generate/generate.h"

IbfFabric *shape_new(const char *generator, unsigned lmc)
{
    IbfFabric *fabric = ibf_generate(generator, MUST);
    REQUIRE(fabric);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, lmc, MUST));
    return fabric;
}

/* Returns the port 0 of its only node. */
static IbfPortId add_box(IbfFabric *fabric, const char *name, IbfNodeKind kind, unsigned ports)
{
    const IbfSystemId system = ibf_fabric_add_system(fabric, name, NULL, MUST);
    REQUIRE(system != IBF_NONE);
    const IbfNodeId node = ibf_fabric_add_node(fabric, system, "U1", kind, ports, MUST);
    REQUIRE(node != IBF_NONE);
    return fabric->nodes[node].port0;
}

IbfFabric *shape_shuffled(const IbfFabric *fabric, uint32_t seed, unsigned lmc)
{
    uint64_t random = seed;
    IbfFabric *copy = ibf_fabric_new();
    g_autofree uint32_t *order = g_new0(uint32_t, fabric->node_count);
    g_autofree IbfPortId *twin = g_new0(IbfPortId, fabric->port_count);
    ibf_random_order(&random, order, fabric->node_count);
    for (uint32_t i = 0; i < fabric->node_count; i++) {
        const IbfNode *node = &fabric->nodes[order[i]];
        g_autofree char *number = g_strdup_printf("n%u", i);
        const IbfSystem *system = &fabric->systems[node->system];
        const IbfPortId port0 = add_box(copy, system->node_count == 1 ? system->name : number,
                                        node->kind, node->port_count);
        uint32_t ports[IBF_MAX_NODE_PORTS];
        ibf_random_order(&random, ports, node->port_count);
        for (unsigned n = 0; n < node->port_count; n++)
            twin[node->port0 + 1 + n] = port0 + 1 + ports[n];
    }
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (fabric->ports[port].peer < port)
            REQUIRE(ibf_fabric_connect(copy, twin[port], twin[fabric->ports[port].peer],
                                       fabric->ports[port].rate, MUST));
    REQUIRE(ibf_fabric_assign_lids(copy, IBF_NONE, lmc, MUST));
    return copy;
}

const IbfPlane *shape_plane(const IbfFabric *fabric)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, MUST);
    REQUIRE(graph && graph->plane_count == 1);
    return graph->planes;
}

void shape_cut_cables(IbfFabric *fabric, uint32_t seed, uint32_t count)
{
    uint64_t random = seed;
    while (count--) {
        const IbfPlane *plane = shape_plane(fabric);
        const IbfLink link = plane->links[ibf_random_below(&random, plane->link_count)];
        ibf_fabric_disconnect(fabric, ibf_switch_port(fabric, plane, link.from, link.port));
    }
}

static IbfNode switch_of(const IbfFabric *fabric, const char *system)
{
    const IbfSystemId id = ibf_fabric_find_system(fabric, system);
    REQUIRE(id != IBF_NONE);
    return fabric->nodes[fabric->systems[id].first_node];
}

void shape_add_hosts(IbfFabric *fabric, const char *system, unsigned count)
{
    const IbfNode sw = switch_of(fabric, system);
    for (IbfPortId port = sw.port0 + 1; count && port <= sw.port0 + sw.port_count; port++) {
        if (fabric->ports[port].peer != IBF_NONE)
            continue;
        g_autofree char *name = g_strdup_printf("extra%u", fabric->system_count);
        const IbfPortId host = add_box(fabric, name, IBF_NODE_ADAPTER, 1) + 1;
        REQUIRE(ibf_fabric_connect(fabric, port, host, (IbfRate){0}, MUST));
        count--;
    }
    REQUIRE(count == 0);
}

void shape_remove_hosts(IbfFabric *fabric, const char *system, unsigned count)
{
    const IbfNode sw = switch_of(fabric, system);
    for (IbfPortId port = sw.port0 + 1; count && port <= sw.port0 + sw.port_count; port++) {
        const IbfPortId peer = fabric->ports[port].peer;
        if (peer != IBF_NONE && ibf_fabric_is_host(fabric, peer)) {
            ibf_fabric_disconnect(fabric, port);
            count--;
        }
    }
    REQUIRE(count == 0);
}

uint64_t check_sound(const IbfFabric *fabric, const IbfRouting *routing, unsigned lanes)
{
    g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
    CHECK_INT(verdict.unreachable, 0);
    CHECK_INT(verdict.shortest_cycle, 0);
    CHECK(verdict.lanes <= ibf_routing_lanes(routing) && ibf_routing_lanes(routing) <= lanes);
    const IbfCheckOptions all = {.threads = 1, .switch_paths = true};
    g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, &all, MUST);
    REQUIRE(check);
    CHECK_INT(check->missing_switch_paths, 0);
    CHECK(!check->loop_count || ibf_findings_find(routing->findings, "host-paths-only"));
    return verdict.max_load;
}

double shared_first_links(const IbfFabric *fabric, const IbfRouting *routing)
{
    const IbfPlane *plane = shape_plane(fabric);
    double pairs = 0, shared = 0;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const IbfDestination *to = &plane->destinations[host];
            const uint8_t *ports = ibf_tables_row(routing->tables, plane->leaves[i]) + to->column;
            for (uint32_t a = 0; a < ibf_lid_count(to) && to->sw != plane->leaves[i]; a++) {
                pairs += a;
                for (uint32_t b = 0; b < a; b++)
                    shared += ports[a] == ports[b];
            }
        }
    }
    return shared / pairs;
}
