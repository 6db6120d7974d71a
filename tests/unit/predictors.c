/* What must hold of OpenSM's engines on any fabric. tests/tcl/predictors.test pins their entries.
 */
#include <string.h>

#include "ibsim/routing.h"
#include "tests/support/plain.h"

enum {
    SEEDS = 60
};

static const char *const engines[] = {"minhop", "dor", "updn", "dnup", "sssp", "dfsssp"};

static IbfFabric *seeded_fabric(uint32_t seed, uint32_t islands)
{
    test_context("seed %u", seed);
    return test_random_fabric((TestShape){.seed = seed, .islands = islands, .lmc = seed % 3});
}

/* Every so many switches of each plane, from its first. */
static GArray *some_roots(const IbfFabric *fabric, uint32_t step)
{
    GArray *roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    const IbfGraph *graph = ibf_fabric_graph(fabric, MUST);
    for (uint32_t p = 0; p < graph->plane_count; p++)
        for (uint32_t sw = 0; sw < graph->planes[p].switch_count; sw += step)
            g_array_append_val(roots, graph->planes[p].switches[sw].node);
    return roots;
}

static IbfRouteOptions rooted_at(const GArray *roots)
{
    return (IbfRouteOptions){.roots = (const IbfNodeId *)roots->data, .root_count = roots->len};
}

static bool same_entries(const IbfFabric *fabric, const IbfRouting *a, const IbfRouting *b)
{
    for (IbfNodeId node = 0; node < ibf_fabric_node_count(fabric); node++) {
        if (ibf_fabric_node(fabric, node)->kind != IBF_NODE_SWITCH)
            continue;
        g_autoptr(GByteArray) first = ibf_routing_table(a, fabric, node, MUST);
        g_autoptr(GByteArray) second = ibf_routing_table(b, fabric, node, MUST);
        REQUIRE(first && second);
        if (memcmp(first->data, second->data, first->len) != 0)
            return false;
    }
    return true;
}

static void minhop_and_dor_take_shortest_paths(void)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(IbfFabric) fabric = seeded_fabric(seed, 1 + seed % 2);
        for (size_t e = 0; e < 2; e++) {
            g_autoptr(IbfRouting) routing = test_route(fabric, engines[e], NULL);
            g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
            CHECK_INT(verdict.unreachable, 0);
            CHECK_INT(verdict.non_shortest, 0);
        }
    }
}

static void dor_has_no_loop_on_a_hypercube(void)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read("hypercube:dims=5", NULL, MUST);
    REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, 1, MUST));
    g_autoptr(IbfRouting) routing = test_route(fabric, "dor", NULL);
    g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
    CHECK_INT(verdict.shortest_cycle, 0);
}

static void updn_counts_the_pairs_that_it_cannot_join(void)
{
    unsigned incomplete = 0;
    for (uint32_t seed = 1; seed <= 2 * SEEDS; seed++) {
        g_autoptr(IbfFabric) fabric = seeded_fabric(seed, 1);
        g_autoptr(GArray) roots = some_roots(fabric, 7);
        const IbfRouteOptions options = rooted_at(roots);
        g_autoptr(IbfRouting) routing = test_route(fabric, "updn", &options);
        g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
        const IbfFinding *finding =
            ibf_findings_find(ibf_routing_findings(routing), "no-legal-path");
        CHECK_INT(finding ? json_integer_value(json_object_get(finding->evidence, "pairs")) : 0,
                  verdict.unreachable);
        CHECK(roots->len > 1 || !finding);
        incomplete += finding != NULL;
    }
    CHECK(incomplete > 0);
}

static void dnup_is_minhop_where_every_switch_has_hosts(void)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read("torus:dims=4x5,hosts=2", NULL, MUST);
    REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, 2, MUST));
    g_autoptr(IbfRouting) dnup = test_route(fabric, "dnup", NULL);
    g_autoptr(IbfRouting) minhop = test_route(fabric, "minhop", NULL);
    CHECK(same_entries(fabric, dnup, minhop));
}

/* A path SL file has one SL for an adapter and a LID, whichever port sends. */
static void check_sls_by_adapter(const IbfFabric *fabric, const IbfRouting *routing)
{
    g_autoptr(GArray) hosts = test_hosts(fabric);
    for (uint32_t i = 1; i < hosts->len; i++) {
        const IbfPortId a = g_array_index(hosts, IbfPortId, i - 1);
        const IbfPortId b = g_array_index(hosts, IbfPortId, i);
        const IbfPlace first = routing->graph->places[a], second = routing->graph->places[b];
        if (fabric->ports[a].node != fabric->ports[b].node || first.plane != second.plane)
            continue;
        const IbfTables *tables = &routing->tables[first.plane];
        for (uint32_t c = 0; c < routing->graph->planes[first.plane].host_column_count; c++)
            REQUIRE(ibf_path_sl(tables, first.destination, c) ==
                    ibf_path_sl(tables, second.destination, c));
    }
}

static void dfsssp_is_sssp_without_loops(void)
{
    unsigned cured = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(IbfFabric) fabric = seeded_fabric(seed, 1 + seed % 2);
        g_autoptr(IbfRouting) sssp = test_route(fabric, "sssp", NULL);
        g_autoptr(IbfRouting) dfsssp = test_route(fabric, "dfsssp", NULL);
        g_auto(PlainVerdict) before = plain_verdict(fabric, sssp);
        g_auto(PlainVerdict) after = plain_verdict(fabric, dfsssp);
        CHECK(same_entries(fabric, sssp, dfsssp));
        CHECK_INT(after.unreachable, 0);
        CHECK_INT(after.shortest_cycle, 0);
        CHECK_INT(ibf_routing_lanes(dfsssp), MAX(after.lanes, 1));
        CHECK_INT(after.lanes > 1, before.shortest_cycle > 0);
        check_sls_by_adapter(fabric, dfsssp);
        cured += before.shortest_cycle > 0;
    }
    CHECK(cured > SEEDS / 4);
}

static void dfsssp_on_many_lanes_and_wide_switches(void)
{
    const char *const shapes[] = {"torus:dims=5x5x4,hosts=1", "torus:dims=5x5,hosts=6,parallel=20"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        test_context("%s", shapes[i]);
        g_autoptr(IbfFabric) fabric = ibf_fabric_read(shapes[i], NULL, MUST);
        REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
        g_autoptr(IbfRouting) routing = test_route(fabric, "dfsssp", NULL);
        g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
        CHECK(verdict.lanes > 1);
        CHECK_INT(verdict.shortest_cycle, 0);
    }
}

static void threads_change_nothing(void)
{
    g_autoptr(IbfFabric) fabric =
        test_random_fabric((TestShape){.seed = 5, .switches = 150, .islands = 2, .lmc = 1});
    g_autoptr(GArray) roots = some_roots(fabric, 50);
    for (size_t e = 0; e < G_N_ELEMENTS(engines); e++) {
        test_context("%s", engines[e]);
        IbfRouteOptions options = rooted_at(roots);
        options.lanes = IBF_MAX_LANES;
        options.threads = 1;
        g_autoptr(IbfRouting) one = test_route(fabric, engines[e], &options);
        options.threads = 3;
        g_autoptr(IbfRouting) three = test_route(fabric, engines[e], &options);
        CHECK(same_entries(fabric, one, three));
        CHECK_INT(ibf_routing_lanes(three), ibf_routing_lanes(one));
    }
}

static void hosts_may_differ_in_lmc(void)
{
    for (uint32_t seed = 1; seed <= 10; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = seed, .lmc = 3});
        for (IbfPortId port = 0; port < fabric->port_count; port++)
            fabric->ports[port].lmc = (uint8_t)MIN(fabric->ports[port].lmc, port % 4);
        ibf_fabric_edited(fabric);
        g_autoptr(GArray) roots = some_roots(fabric, IBF_MAX_LID);
        const IbfRouteOptions options = rooted_at(roots);
        for (size_t e = 0; e < G_N_ELEMENTS(engines); e++) {
            g_autoptr(IbfRouting) routing = test_route(fabric, engines[e], &options);
            g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
            CHECK_INT(verdict.unreachable, 0);
        }
    }
}

static void updn_wants_a_root_in_each_plane(void)
{
    g_autoptr(IbfFabric) fabric = seeded_fabric(1, 2);
    g_autoptr(GArray) roots = some_roots(fabric, IBF_MAX_LID);
    IbfRouteOptions options = rooted_at(roots);
    options.root_count = 1;
    GError *error = NULL;
    CHECK(!ibf_route(fabric, ibf_engine_find("updn", MUST), &options, &error));
    CHECK_ERROR(&error, IBF_ERROR_ROUTING, "none of the given roots is in it");
}

static void each_can_be_stopped(void)
{
    g_autoptr(IbfFabric) fabric = seeded_fabric(2, 1);
    g_autoptr(GArray) roots = some_roots(fabric, 3);
    IbfMonitor monitor = {0};
    IbfRouteOptions options = rooted_at(roots);
    options.monitor = &monitor;
    ibf_monitor_stop(&monitor, true);
    for (size_t e = 0; e < G_N_ELEMENTS(engines); e++) {
        GError *error = NULL;
        CHECK(!ibf_route(fabric, ibf_engine_find(engines[e], MUST), &options, &error));
        CHECK_ERROR(&error, IBF_ERROR_STOPPED, "interrupted");
    }
}

const TestCase predictors_tests[] = {
    TEST(minhop_and_dor_take_shortest_paths),
    TEST(dor_has_no_loop_on_a_hypercube),
    TEST(updn_counts_the_pairs_that_it_cannot_join),
    TEST(dnup_is_minhop_where_every_switch_has_hosts),
    TEST(dfsssp_is_sssp_without_loops),
    TEST(dfsssp_on_many_lanes_and_wide_switches),
    TEST(threads_change_nothing),
    TEST(hosts_may_differ_in_lmc),
    TEST(updn_wants_a_root_in_each_plane),
    TEST(each_can_be_stopped),
    {0},
};
