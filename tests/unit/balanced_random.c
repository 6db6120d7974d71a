/* What balanced guarantees for any fabric. */
#include "ibsim/routing.h"
#include "tests/support/shapes.h"

/* A path SL file has one SL for all ports of an adapter. */
static void check_sls_by_adapter(const IbfFabric *fabric, const IbfRouting *routing)
{
    const IbfGraph *graph = routing->graph;
    for (IbfPortId port = 1; port < fabric->port_count; port++) {
        const IbfPlace own = graph->places[port], other = graph->places[port - 1];
        if (!ibf_fabric_is_host(fabric, port) || !ibf_fabric_is_host(fabric, port - 1) ||
            own.plane != other.plane)
            continue;
        const IbfTables *tables = &routing->tables[own.plane];
        for (uint32_t c = 0; c < graph->planes[own.plane].host_column_count; c++)
            CHECK_INT(ibf_path_sl(tables, own.destination, c),
                      ibf_path_sl(tables, other.destination, c));
    }
}

static void sound_on_random_fabrics(void)
{
    static const unsigned lanes[] = {1, 2, 8};
    for (uint32_t seed = 1; seed <= 2100; seed++) {
        test_context("seed %u", seed);
        const TestShape shape = {seed, .switches = seed % 5 ? 3 + seed % 8 : 0,
                                 .islands = seed % 50 ? 1 : 2, .lmc = seed % 7 ? 0 : seed % 4};
        g_autoptr(IbfFabric) fabric = test_random_fabric(shape);
        g_autoptr(IbfRouting) routing =
            test_route(fabric, "balanced", &(IbfRouteOptions){.lanes = lanes[seed % 3]});
        check_sound(fabric, routing, lanes[seed % 3]);
        check_sls_by_adapter(fabric, routing);
    }
}

static void check_against_predictors(const IbfFabric *fabric, unsigned lanes)
{
    static const char *const names[] = {"minhop", "updn", "dnup", "dor", "sssp", "dfsssp", "ftree"};
    const IbfRouteOptions options = {.lanes = lanes};
    g_autoptr(IbfRouting) own = test_route(fabric, "balanced", &options);
    const uint64_t load = check_sound(fabric, own, lanes);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(IbfRouting) routing =
            ibf_route(fabric, ibf_engine_find(names[i], MUST), &options, NULL);
        if (!routing)
            continue;
        g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
        CHECK(verdict.unreachable || verdict.shortest_cycle || load <= verdict.max_load);
    }
}

static void never_worse_than_a_loop_free_predictor(void)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){seed, .lmc = seed % 5 == 0});
        check_against_predictors(fabric, seed % 2 ? 1 : 2 + seed % 7);
    }
    static const char *const shapes[] = {"mesh:dims=4x4,hosts=2", "hyperx:dims=4x3,hosts=2",
                                         "hypercube:dims=4",      "dragonfly+:radix=6",
                                         "dragonfly:a=3,p=1,h=2", "torus:dims=5x4,parallel=2"};
    for (unsigned i = 0; i < 2 * G_N_ELEMENTS(shapes); i++) {
        test_context("%s", shapes[i / 2]);
        g_autoptr(IbfFabric) fabric = shape_new(shapes[i / 2], 0);
        check_against_predictors(fabric, i % 2 ? 8 : 1);
    }
}

const TestCase balanced_random_tests[] = {
    TEST(sound_on_random_fabrics),
    TEST(never_worse_than_a_loop_free_predictor),
    {0},
};
