#include "ibsim/carry.h"
#include "tests/support/plain.h"

static IbfFabric *without_some_nodes(const IbfFabric *fabric, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree bool *keep = g_new(bool, fabric->node_count);
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        keep[node] = g_rand_int_range(random, 0, 6) != 0;
    IbfFabric *rest = ibf_fabric_new();
    REQUIRE(ibf_fabric_carry(rest, fabric, keep, MUST));
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        CHECK_INT(ibf_fabric_find_node(rest, fabric->nodes[node].name) != IBF_NONE, keep[node]);
    return rest;
}

static IbfPortId old_port(const IbfFabric *old, const IbfFabric *fabric, IbfPortId port)
{
    return old->nodes[ibf_fabric_find_node(old, ibf_port_node(fabric, port)->name)].port0 +
           fabric->ports[port].number;
}

static void links_stay_where_both_ends_do(void)
{
    for (uint32_t seed = 1; seed <= 30; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) old = test_random_fabric((TestShape){.seed = seed});
        g_autoptr(IbfFabric) rest = without_some_nodes(old, seed);
        REQUIRE(ibf_fabric_verify(rest, MUST));
        for (IbfPortId port = 0; port < rest->port_count; port++) {
            const IbfPortId peer = rest->ports[port].peer;
            const IbfPortId before = old->ports[old_port(old, rest, port)].peer;
            if (peer != IBF_NONE)
                CHECK_INT(old_port(old, rest, peer), before);
            else if (before != IBF_NONE)
                CHECK_INT(ibf_fabric_find_node(rest, ibf_port_node(old, before)->name), IBF_NONE);
        }
    }
}

static void check_path(const IbfRouting *routing, const IbfFabric *fabric, const IbfRouting *before,
                       const IbfFabric *old, IbfPlace from, const IbfDestination *to)
{
    const IbfPlane *plane = &routing->graph->planes[from.plane];
    const IbfPortId source = plane->destinations[from.destination].port;
    const IbfPortId old_source = old_port(old, fabric, source);
    const IbfPlace place = before->graph->places[old_source];
    const IbfDestination *old_to =
        ibf_graph_destination(before->graph, old_port(old, fabric, to->port));
    for (unsigned i = 0; i < ibf_lid_count(to); i++) {
        CHECK_INT(ibf_path_sl(&routing->tables[from.plane], from.destination, to->column + i),
                  ibf_path_sl(&before->tables[place.plane], place.destination, old_to->column + i));
        uint8_t port, old_entry;
        if (ibf_routing_get(routing, fabric, fabric->ports[source].node, to->lid + i, &port,
                            NULL) &&
            CHECK(ibf_routing_get(before, old, old->ports[old_source].node, to->lid + i, &old_entry,
                                  NULL)))
            CHECK_INT(port, old_entry);
    }
}

static void entries_and_levels_survive_a_split(void)
{
    unsigned with_lanes = 0;
    for (uint32_t seed = 1; seed <= 20; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) old = test_random_fabric((TestShape){.seed = seed, .lmc = seed % 2});
        g_autoptr(IbfRouting) before = test_route(old, "dfsssp", NULL);
        g_autoptr(IbfFabric) rest = without_some_nodes(old, seed);
        g_autoptr(IbfRouting) routing = ibf_routing_carry(before, old, rest, MUST);
        REQUIRE(routing);
        with_lanes += routing->lanes > 1;
        for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
            const IbfPlane *plane = &routing->graph->planes[p];
            for (uint32_t from = 0; plane->switch_count && from < plane->destination_count; from++)
                for (uint32_t to = 0; to < plane->destination_count; to++)
                    check_path(routing, rest, before, old, (IbfPlace){p, from},
                               &plane->destinations[to]);
        }
    }
    CHECK(with_lanes > 0);
}

static void a_copy_keeps_adaptive_groups(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=6,hosts=30");
    g_autoptr(IbfRouting) routing = test_route(fabric, "ar_minhop", NULL);
    g_autoptr(IbfRouting) copy = ibf_routing_carry(routing, fabric, fabric, MUST);
    REQUIRE(copy && copy->tables->groups.size == routing->tables->groups.size);
    CHECK(!memcmp(copy->tables->groups.bits, routing->tables->groups.bits,
                  copy->tables->groups.size));
}

const TestCase carry_tests[] = {
    TEST(links_stay_where_both_ends_do),
    TEST(entries_and_levels_survive_a_split),
    TEST(a_copy_keeps_adaptive_groups),
    {0},
};
