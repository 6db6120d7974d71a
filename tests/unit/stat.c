#include "tests/support/plain.h"

enum {
    MAX_BIN = 1024,
    MAX_HOPS = 64,
};

typedef struct {
    uint64_t min_hops[MAX_BIN], subscriptions[MAX_BIN];
    uint64_t common[2][MAX_HOPS][MAX_HOPS]; /* of nodes and of systems */
} Plain;

static uint32_t owner(const IbfFabric *fabric, const GArray *exits, guint i, bool system)
{
    const IbfNodeId node = ibf_fabric_port(fabric, g_array_index(exits, IbfPortId, i))->node;
    return system ? ibf_fabric_node(fabric, node)->system : node;
}

static unsigned count_common(const IbfFabric *fabric, const GArray *first, const GArray *further,
                             bool systems)
{
    g_autofree bool *in_first = g_new0(bool, ibf_fabric_node_count(fabric));
    for (guint i = 0; i < first->len; i++)
        in_first[owner(fabric, first, i, systems)] = true;
    unsigned count = 0;
    for (guint i = 0; i < further->len; i++) {
        count += in_first[owner(fabric, further, i, systems)];
        in_first[owner(fabric, further, i, systems)] = false;
    }
    return count;
}

static void add_pair(Plain *plain, const IbfFabric *fabric, const IbfRouting *routing,
                     IbfPortId from, IbfPortId to)
{
    g_autoptr(GArray) first = plain_walk(fabric, routing, from, to, 0);
    for (unsigned offset = 1; first && offset < 1U << ibf_fabric_port(fabric, to)->lmc; offset++) {
        g_autoptr(GArray) further = plain_walk(fabric, routing, from, to, offset);
        for (unsigned systems = 0; further && systems < 2; systems++)
            plain->common[systems][count_common(fabric, first, further, systems)][first->len]++;
    }
}

static void add_subscriptions(Plain *plain, const IbfFabric *fabric, const IbfRouting *routing,
                              IbfNodeId id, const GArray *hosts)
{
    const IbfNode *node = ibf_fabric_node(fabric, id);
    unsigned lids[256] = {0};
    for (guint h = 0; h < hosts->len; h++) {
        const IbfPort *host = ibf_fabric_port(fabric, g_array_index(hosts, IbfPortId, h));
        for (unsigned lid = host->lid; lid < host->lid + (1U << host->lmc); lid++) {
            uint8_t port = 0;
            REQUIRE(ibf_routing_get(routing, fabric, id, lid, &port, MUST));
            lids[port]++;
        }
    }
    for (unsigned port = 1; port <= node->port_count; port++)
        if (ibf_fabric_port(fabric, node->port0 + port)->peer != IBF_NONE)
            plain->subscriptions[lids[port]]++;
}

static Plain *walk_all(const IbfFabric *fabric, const IbfRouting *routing)
{
    Plain *plain = g_new0(Plain, 1);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    for (guint a = 0; a < hosts->len; a++) {
        const IbfPortId from = g_array_index(hosts, IbfPortId, a);
        g_autofree uint32_t *distance = plain_distances(fabric, from);
        for (guint b = 0; b < hosts->len; b++) {
            const IbfPortId to = g_array_index(hosts, IbfPortId, b);
            const uint32_t hops =
                distance[ibf_fabric_port(fabric, ibf_fabric_port(fabric, to)->peer)->node];
            if (a == b || !hops)
                continue;
            plain->min_hops[hops]++;
            add_pair(plain, fabric, routing, from, to);
        }
    }
    for (IbfNodeId id = 0; id < ibf_fabric_node_count(fabric); id++)
        if (ibf_fabric_node(fabric, id)->kind == IBF_NODE_SWITCH)
            add_subscriptions(plain, fabric, routing, id, hosts);
    return plain;
}

static bool same_bins(const IbfHistogram *found, const uint64_t *expected, uint32_t size)
{
    for (uint32_t bin = 0; bin < MAX(size, found->size); bin++)
        if (ibf_histogram_get(found, bin) != (bin < size ? expected[bin] : 0))
            return false;
    return true;
}

static bool same_cells(const IbfCommonTable *found, const Plain *plain, bool systems)
{
    size_t filled = 0;
    for (unsigned cell = 0; cell < MAX_HOPS * MAX_HOPS; cell++)
        filled += plain->common[systems][cell / MAX_HOPS][cell % MAX_HOPS] > 0;
    for (size_t i = 0; i < found->count; i++)
        if (plain->common[systems][found->cells[i].common][found->cells[i].hops] !=
            found->cells[i].paths)
            return false;
    return filled == found->count;
}

static void compare(TestShape shape, const char *engine, unsigned damage)
{
    test_context("seed %u, LMC %u, %s", shape.seed, shape.lmc, engine);
    g_autoptr(IbfFabric) fabric = test_random_fabric(shape);
    g_autoptr(IbfRouting) walked = test_route(fabric, engine, &(IbfRouteOptions){.threads = 1});
    test_damage(walked, fabric, shape.seed, damage);
    g_autofree Plain *plain = walk_all(fabric, walked);
    g_auto(PlainVerdict) verdict = plain_verdict(fabric, walked);
    CHECK(damage || (!verdict.unreachable && !verdict.non_shortest));
    for (unsigned threads = 1; threads <= 2; threads++) {
        g_autoptr(IbfRouting) routing =
            test_route(fabric, engine, &(IbfRouteOptions){.threads = threads});
        test_damage(routing, fabric, shape.seed, damage);
        g_autoptr(IbfStat) stat = ibf_stat_new(
            fabric, routing, &(IbfStatOptions){.sm = IBF_NONE, .threads = threads}, MUST);
        REQUIRE(stat);
        CHECK(same_bins(&stat->min_hops, plain->min_hops, MAX_BIN));
        CHECK(same_bins(&stat->subscriptions, plain->subscriptions, MAX_BIN));
        CHECK(same_bins(&stat->route_hops, verdict.hops, ibf_fabric_node_count(fabric)));
        CHECK(same_cells(&stat->common_nodes, plain, false));
        CHECK(same_cells(&stat->common_systems, plain, true));
        CHECK_INT(stat->pairs - stat->unreachable, verdict.pairs - verdict.unreachable);
    }
}

static void histograms_equal_a_walk_of_each_pair(void)
{
    for (uint32_t seed = 0; seed < 120; seed++)
        compare((TestShape){.seed = seed, .lmc = seed % 4, .islands = 1 + (seed % 5 == 0)},
                seed % 8 < 4 ? "standard" : "enhanced", 0);
}

static void so_they_do_for_damaged_tables(void)
{
    for (uint32_t seed = 200; seed < 280; seed++)
        compare((TestShape){.seed = seed, .lmc = seed % 4}, "enhanced", 1 + seed % 60);
}

/* Enough hosts to give both threads a share, and more links on a switch than one word has bits. */
static void and_for_large_switches(void)
{
    for (uint32_t seed = 300; seed < 304; seed++) {
        compare((TestShape){.seed = seed, .switches = 6, .ports = 254, .lmc = seed % 4}, "enhanced",
                0);
        compare((TestShape){.seed = seed, .switches = 110, .ports = 16, .lmc = seed % 2},
                "standard", 0);
    }
}

static void an_edit_makes_tables_stale(void)
{
    g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = 1});
    g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    ibf_fabric_disconnect(fabric, g_array_index(hosts, IbfPortId, 0));
    GError *error = NULL;
    CHECK(!ibf_stat_new(fabric, routing, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_STALE, "routing");
}

const TestCase stat_tests[] = {
    TEST(histograms_equal_a_walk_of_each_pair),
    TEST(so_they_do_for_damaged_tables),
    TEST(and_for_large_switches),
    TEST(an_edit_makes_tables_stale),
    {0},
};
