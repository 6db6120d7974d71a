#include <string.h>

#include "analysis/check/check.h"
#include "routing/engine.h"
#include "tests/support/shapes.h"

static IbfRouting *balance(const IbfFabric *fabric, unsigned lanes)
{
    return test_route(fabric, "balanced", &(IbfRouteOptions){.lanes = lanes});
}

static void closed_forms(void)
{
    static const struct {
        const char *generator;
        unsigned allowed, lanes;
        uint64_t load;
    } cases[] = {
        /* Each link of a whole tree carries the paths to one host from outside its leaf. */
        {"pgft:down=4x4x4,up=4x4", 8, 1, 60},
        /* 140 LIDs leave a leaf of 20 hosts by 16 cables, 9 by the busiest. */
        {"pgft:down=20x8,up=4,parallel=4", 8, 1, 180},
        /* A ring of 2n + 1 has n(n + 1) / 2 shortest paths on each link, which loop on one lane. */
        {"torus:dims=7", 8, 2, 6},
        {"torus:dims=101", 2, 2, 1275},
        /* Hoffman-Singleton: 7 paths of one link and 42 of two, from each switch with 7 links. */
        {"slimfly:q=5,hosts=1", 8, 2, 13},
        /* Half the switches of a grid send to the other half over one link a row. */
        {"mesh:dims=6x6", 8, 1, 18 * 18 / 6},
        {"hypercube:dims=5", 8, 1, 16},
        {"hyperx:dims=5x4", 8, 1, 5},
    };
    for (uint32_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        test_context("%s, %s", cases[i / 2].generator, i % 2 ? "shuffled" : "in order");
        g_autoptr(IbfFabric) tidy = shape_new(cases[i / 2].generator, 0);
        g_autoptr(IbfFabric) fabric = i % 2 ? shape_shuffled(tidy, i, 0) : ibf_fabric_copy(tidy);
        g_autoptr(IbfRouting) routing = balance(fabric, cases[i / 2].allowed);
        CHECK_INT(check_sound(fabric, routing, cases[i / 2].allowed), cases[i / 2].load);
        CHECK_INT(ibf_routing_lanes(routing), cases[i / 2].lanes);
        CHECK_INT(ibf_findings_count(routing->findings), 0);
    }
}

/* A leaf with h of the H hosts and u uplinks forces h x ceil((H - h) / u). */
static void damaged_trees_come_near_the_leaf_bound(void)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            shape_new(seed % 2 ? "pgft:down=8x16,up=8" : "pgft:down=6x4x5,up=6x6", 0);
        shape_cut_cables(fabric, seed, 5);
        const IbfPlane *plane = shape_plane(fabric);
        uint64_t bound = 0;
        for (uint32_t i = 0; i < plane->leaf_count; i++) {
            const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
            const uint32_t others = plane->host_count - leaf->host_count;
            bound = MAX(bound, leaf->host_count * ((others - 1) / leaf->link_count + 1));
        }
        g_autoptr(IbfRouting) routing = balance(fabric, 8);
        CHECK(100 * check_sound(fabric, routing, 1) <= 106 * bound);
    }
}

static void slow_links_carry_less(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("pgft:down=4x8,up=4,rate=NDR", 0);
    const IbfPlane *plane = shape_plane(fabric);
    const IbfPortId slow =
        ibf_switch_port(fabric, plane, plane->leaves[0],
                        plane->links[plane->switches[plane->leaves[0]].first_link].port);
    const IbfPortId peer = fabric->ports[slow].peer;
    ibf_fabric_disconnect(fabric, slow);
    REQUIRE(ibf_fabric_connect(fabric, slow, peer, (IbfRate){4, IBF_SPEED_HDR, false}, MUST));
    g_autoptr(IbfRouting) routing = balance(fabric, 8);
    g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
    /* 112 paths each way, over three and a half links. */
    CHECK_INT(verdict.max_load, 32);
    CHECK_INT(verdict.load[slow], 16);
    CHECK_INT(verdict.load[peer], 16);
}

static void lids_of_a_host_keep_apart(void)
{
    g_autoptr(IbfFabric) tree = shape_new("pgft:down=6x12,up=6", 1);
    shape_cut_cables(tree, 1, 4);
    g_autoptr(IbfRouting) on_tree = balance(tree, 8);
    CHECK_NEAR(shared_first_links(tree, on_tree), 0, 0.01);

    /* Of the 24 other switches, 8 lie in line and have one shortest way. The others have two
     * first links, so chance alone would give 16 of 24. */
    g_autoptr(IbfFabric) torus = shape_new("torus:dims=5x5,hosts=2", 1);
    g_autoptr(IbfRouting) on_torus = balance(torus, 8);
    CHECK(shared_first_links(torus, on_torus) < 11.0 / 24);

    /* Dimension order has the least load, and so has its reverse. 7 of 19 switches lie in line. */
    g_autoptr(IbfFabric) grid = shape_new("hyperx:dims=5x4", 1);
    g_autoptr(IbfRouting) on_grid = balance(grid, 8);
    CHECK_INT(check_sound(grid, on_grid, 2), 2 * 5);
    CHECK_NEAR(shared_first_links(grid, on_grid), 7.0 / 19, 1e-9);
}

static void check_threads(const IbfFabric *fabric)
{
    g_autoptr(IbfRouting) one = test_route(fabric, "balanced", &(IbfRouteOptions){.threads = 1});
    g_autoptr(IbfRouting) two = test_route(fabric, "balanced", &(IbfRouteOptions){.threads = 2});
    const IbfPathSls *first = &one->tables->paths, *second = &two->tables->paths;
    CHECK(memcmp(one->storage, two->storage, one->storage_size) == 0);
    REQUIRE(first->row_count == second->row_count);
    CHECK(!first->sls ||
          memcmp(first->sls, second->sls, first->row_count * one->tables->stride) == 0);
    g_autoptr(IbfCheck) check =
        ibf_check_new(fabric, two, &(IbfCheckOptions){.switch_paths = true}, MUST);
    CHECK(check && ibf_check_passes(check));
}

/* These are large enough for passes in batches. */
static void threads_change_nothing(void)
{
    g_autoptr(IbfFabric) tree = shape_new("fattree:radix=16,hosts=1024", 1);
    shape_cut_cables(tree, 1, 30);
    check_threads(tree);
    g_autoptr(IbfFabric) dense = shape_new("jellyfish:switches=64,degree=48,hosts=36", 0);
    check_threads(dense);
}

typedef struct {
    IbfMonitor monitor;
    unsigned calls;
} Countdown;

static void stop_after_some_calls(void *data, G_GNUC_UNUSED const char *stage,
                                  G_GNUC_UNUSED uint64_t done, G_GNUC_UNUSED uint64_t total)
{
    Countdown *countdown = data;
    if (countdown->calls-- == 0)
        ibf_monitor_stop(&countdown->monitor, true);
}

static void can_be_stopped_at_any_point(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("torus:dims=5x3", 0);
    for (unsigned calls = 0; calls < 1000; calls += 37) {
        Countdown countdown = {{stop_after_some_calls, &countdown, 0}, calls};
        g_autoptr(GError) error = NULL;
        g_autoptr(IbfRouting) routing =
            ibf_route(fabric, &ibf_engine_balanced,
                      &(IbfRouteOptions){.monitor = &countdown.monitor}, &error);
        if (countdown.monitor.stop)
            CHECK_ERROR(&error, IBF_ERROR_STOPPED, "");
        else
            check_sound(fabric, routing, 8);
    }
}

const TestCase balanced_tests[] = {
    TEST(closed_forms),
    TEST(damaged_trees_come_near_the_leaf_bound),
    TEST(slow_links_carry_less),
    TEST(lids_of_a_host_keep_apart),
    TEST(threads_change_nothing),
    TEST(can_be_stopped_at_any_point),
    {0},
};
