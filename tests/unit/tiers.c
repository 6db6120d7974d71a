#include "ibsim/shape/tiers.h"

#include "ibsim/shape/search.h"
#include "tests/support/shapes.h"

static const char two_tiers[] = "pgft:down=6x8,up=6,radix=24";
static const char three_tiers[] = "pgft:down=4x4x4,up=4x4,radix=16";

/* The generators name each switch after its tier. */
static void check_named_tiers(const IbfFabric *fabric, uint32_t height, uint32_t roots)
{
    static const char *const names[] = {"leaf", "spine", "core", "level4"};
    const IbfPlane *plane = shape_plane(fabric);
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, NULL, 0);
    CHECK(tiers.is_tree);
    CHECK_INT(tiers.root_count, roots);
    REQUIRE(CHECK_INT(tiers.height, height));
    for (uint32_t s = 0; s < plane->switch_count; s++)
        CHECK_CONTAINS(fabric->nodes[plane->switches[s].node].name, names[tiers.tier[s]]);
}

static void whole_and_damaged_trees(void)
{
    static const struct {
        const char *generator;
        uint32_t height, roots;
    } trees[] = {
        {two_tiers, 2, 6},
        {three_tiers, 3, 16},
        {"pgft:down=4x4x3,up=4x2,parallel=1x2", 3, 8},
        {"pgft:down=3x3x3x3,up=3x3x3", 4, 27},
    };
    for (uint32_t seed = 0; seed < 20 * G_N_ELEMENTS(trees); seed++) {
        const size_t i = seed % G_N_ELEMENTS(trees);
        test_context("%s, seed %u", trees[i].generator, seed);
        g_autoptr(IbfFabric) whole = shape_new(trees[i].generator, 0);
        g_autoptr(IbfFabric) fabric = shape_shuffled(whole, seed, 0);
        shape_cut_cables(fabric, seed, seed / 4 % 3);
        check_named_tiers(fabric, trees[i].height, trees[i].roots);
    }
}

static void hosts_on_upper_switches(void)
{
    for (unsigned hosts = 1; hosts <= 6; hosts++) {
        test_context("%u hosts", hosts);
        g_autoptr(IbfFabric) small = shape_new(two_tiers, 0);
        shape_add_hosts(small, "spine002", hosts);
        check_named_tiers(small, 2, 6);
        g_autoptr(IbfFabric) large = shape_new(three_tiers, 0);
        shape_add_hosts(large, "spine005", hosts);
        shape_add_hosts(large, "core007", hosts);
        check_named_tiers(large, 3, 16);
    }
}

static void empty_leaves_and_pods_stay_at_the_bottom(void)
{
    g_autoptr(IbfFabric) small = shape_new(two_tiers, 0);
    shape_remove_hosts(small, "leaf001", 6);
    shape_remove_hosts(small, "leaf004", 5);
    check_named_tiers(small, 2, 6);
    g_autoptr(IbfFabric) large = shape_new(three_tiers, 0);
    static const char *const leaves[] = {"leaf001", "leaf002", "leaf003", "leaf004", "leaf009"};
    for (size_t i = 0; i < G_N_ELEMENTS(leaves); i++) {
        shape_remove_hosts(large, leaves[i], 4);
        check_named_tiers(large, 3, 16);
    }
}

/* Leaves keep one host each by chance, or all of theirs in one pod; a manager may be higher up. */
static void trees_being_brought_up(void)
{
    for (uint32_t seed = 0; seed < 960; seed++) {
        const bool small = seed % 2;
        const unsigned leaves = small ? 8 : 16, hosts = small ? 6 : 4, filled = seed / 2 % 4;
        const unsigned managers = seed / 8 % 3;
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(IbfFabric) fabric =
            shape_new(small ? two_tiers : "pgft:down=4x4x4,up=3x3,radix=16", 0);
        const unsigned first = (unsigned)g_rand_int_range(random, 0, (gint32)leaves);
        const unsigned stride = g_rand_boolean(random) ? 1 : 5;
        const unsigned kept = g_rand_boolean(random) ? 1 : hosts;
        char name[16];
        for (unsigned i = 0; i < leaves; i++) {
            g_snprintf(name, sizeof name, "leaf%03u", (first + i * stride) % leaves + 1);
            shape_remove_hosts(fabric, name, i < filled ? hosts - kept : hosts);
        }
        for (unsigned i = 0; i < MIN(managers, filled + 1); i++) {
            g_snprintf(name, sizeof name, "%s%03u", small || seed % 4 ? "spine" : "core", i + 1);
            shape_add_hosts(fabric, name, 1);
        }
        check_named_tiers(fabric, small ? 2 : 3, small ? 6 : 9);
    }
}

static void other_shapes_are_no_trees(void)
{
    static const char *const shapes[] = {
        "torus:dims=4x4",   "torus:dims=5",       "mesh:dims=3x3",
        "hypercube:dims=3", "hyperx:dims=4x3",    "dragonfly:a=4",
        "slimfly:q=5",      "dragonfly+:radix=8", "jellyfish:switches=30,degree=4"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        test_context("%s", shapes[i]);
        g_autoptr(IbfFabric) fabric = shape_new(shapes[i], 0);
        const IbfPlane *plane = shape_plane(fabric);
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, NULL, 0);
        CHECK(!tiers.is_tree);
        CHECK_INT(tiers.root_count, 0);
        for (uint32_t s = 0; s < plane->switch_count; s++)
            CHECK_INT(tiers.tier[s], !plane->switches[s].host_count);
    }
}

static void check_no_tree(const char *shape, unsigned hosts, unsigned stride)
{
    test_context("%s with %u hosts", shape, hosts);
    g_autoptr(IbfFabric) fabric = shape_new(shape, 0);
    unsigned seen = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (ibf_fabric_is_host(fabric, port) && (++seen > hosts * stride || seen % stride))
            ibf_fabric_disconnect(fabric, port);
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, shape_plane(fabric), NULL, 0);
    CHECK(!tiers.is_tree);
}

static void few_hosts_make_no_tree(void)
{
    check_no_tree("torus:dims=4x4", 1, 1);
    for (unsigned hosts = 1; hosts <= 3; hosts++) {
        check_no_tree("hypercube:dims=5", hosts, 1);
        check_no_tree("hypercube:dims=7", hosts, 1);
        for (unsigned stride = 1; stride <= 8; stride++)
            check_no_tree("torus:dims=6x6", hosts, stride);
    }
}

static void given_roots_stand(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("torus:dims=5", 0);
    const IbfPlane *plane = shape_plane(fabric);
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, &plane->switches[2].node, 1);
    REQUIRE(tiers.is_tree && tiers.root_count == 1);
    CHECK_INT(tiers.roots[0], 2);
    static const uint16_t expected[] = {0, 1, 2, 1, 0};
    for (uint32_t s = 0; s < G_N_ELEMENTS(expected); s++)
        CHECK_INT(tiers.tier[s], expected[s]);
}

/* In a hypercube, the hops between two switches are the bits in which their numbers differ. */
static void a_search_finds_the_nearest_start(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("hypercube:dims=6");
    const IbfPlane *plane = shape_plane(fabric);
    for (uint16_t other = 0; other < 63; other++) {
        uint16_t order[64] = {63, other}, distance[64], filled[64];
        REQUIRE(ibf_plane_search(plane, order, 2, distance) == 64);
        for (unsigned sw = 0; sw < 64; sw++)
            filled[sw] = sw == 63 || sw == other ? 0 : IBF_NO_SWITCH;
        ibf_plane_fill_distances(plane, filled);
        uint64_t listed = 0;
        for (unsigned sw = 0; sw < 64; sw++) {
            CHECK_INT(distance[sw],
                      MIN(__builtin_popcount(sw ^ 63), __builtin_popcount(sw ^ other)));
            CHECK_INT(filled[sw], distance[sw]);
            CHECK(!sw || distance[order[sw - 1]] <= distance[order[sw]]);
            listed |= UINT64_C(1) << order[sw];
        }
        CHECK(listed == UINT64_MAX);
    }
}

const TestCase tiers_tests[] = {
    TEST(a_search_finds_the_nearest_start),
    TEST(whole_and_damaged_trees),
    TEST(hosts_on_upper_switches),
    TEST(empty_leaves_and_pods_stay_at_the_bottom),
    TEST(trees_being_brought_up),
    TEST(other_shapes_are_no_trees),
    TEST(few_hosts_make_no_tree),
    TEST(given_roots_stand),
    {0},
};
