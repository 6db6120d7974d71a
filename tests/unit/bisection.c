#include <math.h>

#include "analysis/compare/bisection.h"
#include "tests/support/fabrics.h"

static IbfBisection bisect(const IbfFabric *fabric, unsigned threads)
{
    IbfBisection bisection;
    REQUIRE(ibf_bisection_find(&bisection, fabric, 0, threads, NULL, MUST));
    return bisection;
}

static IbfBisection bisect_generated(const char *text)
{
    test_context("%s", text);
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(text, NULL, MUST);
    REQUIRE(fabric);
    return bisect(fabric, 0);
}

static void closed_forms_are_proven(void)
{
    static const struct {
        const char *text;
        uint32_t width;
    } cases[] = {
        {"fattree:radix=36,hosts=35", 17},         {"fattree:radix=36,hosts=648", 324},
        {"fattree:radix=12,hosts=432", 216},       {"fattree:radix=36,hosts=864,blocking=2", 216},
        {"qsnet:hosts=256,bandwidth=reduced", 64}, {"rail:servers=64,planes=2", 2 * 256},
        {"torus:dims=6x6x6,hosts=4", 72},          {"torus:dims=4x12,hosts=4", 8},
        {"torus:dims=2200,parallel=2", 4},         {"hypercube:dims=7,hosts=2", 64},
        {"hyperx:dims=12x8,hosts=7", 192},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const IbfBisection found = bisect_generated(cases[i].text);
        CHECK_INT(found.links.cut, cases[i].width);
        CHECK_INT(found.links.bound, cases[i].width);
    }
}

static void rates_weigh(void)
{
    const IbfBisection even = bisect_generated("fattree:radix=8,hosts=32,rate=EDR");
    CHECK_NEAR(even.gbps.cut, 1600, 0);
    /* Half the uplinks, but at twice the rate. */
    const IbfBisection mixed =
        bisect_generated("fattree:radix=12,hosts=96,blocking=2,rate=HDR,hostrate=2x");
    CHECK_INT(mixed.links.cut, 24);
    CHECK_NEAR(mixed.gbps.cut, 4800, 0);
    CHECK_NEAR(mixed.gbps.bound, 4800, 0);
}

/* Whatever its size, a fat tree that is not blocking must have its full width. */
static void fat_trees_of_any_size_are_full(void)
{
    for (uint32_t hosts = 2; hosts <= 250; hosts += 3) {
        g_autofree char *text = g_strdup_printf("fattree:radix=%u,hosts=%u", 6 + hosts % 5, hosts);
        CHECK_INT(bisect_generated(text).links.bound, hosts / 2);
    }
}

static double weight_of(const IbfFabric *fabric, IbfPortId port, bool rated)
{
    return rated ? ibf_rate_gbps(fabric->ports[port].rate) : 1;
}

/* Tries every side for every switch. cheapest[k] is the least cost with k hosts on side 1. */
static double plain_width(const IbfFabric *fabric, const IbfPlane *plane, bool rated)
{
    double best = INFINITY;
    g_autofree double *cheapest = g_new0(double, plane->host_count + 1);
    for (uint32_t sides = 0; sides < 1U << plane->switch_count; sides++) {
        cheapest[0] = 0;
        for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
            if ((sides >> link->from & 1) > (sides >> link->to & 1))
                cheapest[0] += weight_of(
                    fabric, ibf_switch_port(fabric, plane, link->from, link->port), rated);
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const double weight = weight_of(fabric, plane->destinations[host].port, rated);
            const bool on_one = sides >> plane->destinations[host].sw & 1;
            cheapest[host + 1] = INFINITY;
            for (uint32_t k = host + 2; k-- > 0;)
                cheapest[k] = fmin(cheapest[k] + (on_one ? weight : 0),
                                   k ? cheapest[k - 1] + (on_one ? 0 : weight) : INFINITY);
        }
        best = fmin(best, cheapest[plane->host_count / 2]);
    }
    return best;
}

static void brackets_hold_the_true_width(void)
{
    uint32_t exact = 0;
    for (uint32_t seed = 1; seed <= 150; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .switches = 1 + seed % 9});
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (IbfPortId port = 0; port < fabric->port_count; port++) {
            const IbfPortId peer = fabric->ports[port].peer;
            const IbfRate rate = {
                4,
                (uint8_t)g_rand_int_range(random, IBF_SPEED_DDR, IBF_SPEED_DDR + 2 + (int)seed % 3),
                false};
            if (peer != IBF_NONE)
                fabric->ports[port].rate = fabric->ports[peer].rate = rate;
        }
        const IbfGraph *graph = ibf_fabric_graph(fabric, MUST);
        REQUIRE(graph && graph->plane_count == 1);
        const IbfBisection found = bisect(fabric, 1), threaded = bisect(fabric, seed % 10 ? 1 : 3);
        CHECK_NEAR(threaded.gbps.bound, found.gbps.bound, 0);
        const double links = plain_width(fabric, graph->planes, false);
        const double gbps = plain_width(fabric, graph->planes, true);
        CHECK(found.links.bound <= links && links <= found.links.cut);
        CHECK(found.gbps.bound <= gbps && gbps <= found.gbps.cut + 1e-9);
        exact += found.links.cut == links;
    }
    CHECK(exact >= 140);
}

const TestCase bisection_tests[] = {
    TEST(closed_forms_are_proven),
    TEST(rates_weigh),
    TEST(fat_trees_of_any_size_are_full),
    TEST(brackets_hold_the_true_width),
    {0},
};
