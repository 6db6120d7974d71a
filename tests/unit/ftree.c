#include "routing/engines/dmodk/ftree.h"

#include <string.h>

#include "tests/support/shapes.h"

/* The most flows on one link, over all shifts of the hosts in ftree's order. */
static uint32_t worst_shift(const IbfFabric *fabric, const IbfRouting *routing, unsigned offset)
{
    const IbfPlane *plane = shape_plane(fabric);
    g_autofree uint32_t *order = ibf_ftree_host_order_new(plane, NULL, 0);
    REQUIRE(order);
    uint32_t worst = 0;
    for (uint32_t shift = 1; shift < plane->host_count; shift++) {
        g_autofree uint32_t *flows = g_new0(uint32_t, fabric->port_count);
        for (uint32_t i = 0; i < plane->host_count; i++) {
            const uint32_t to = order[(i + shift) % plane->host_count];
            g_autoptr(GArray) path = plain_walk(fabric, routing, plane->destinations[order[i]].port,
                                                plane->destinations[to].port, offset);
            REQUIRE(path);
            for (guint hop = 0; hop < path->len; hop++) {
                const uint32_t count = ++flows[g_array_index(path, IbfPortId, hop)];
                worst = MAX(worst, count);
            }
        }
    }
    return worst;
}

static void no_shift_contends_however_it_is_cabled(void)
{
    static const char *const trees[] = {
        "pgft:down=5x7,up=5",
        "pgft:down=6x4,up=2,parallel=3",
        "pgft:down=4x4x8,up=4x4",
        "pgft:down=4x4x3,up=4x2,parallel=1x2",
        "pgft:down=4x2x3,up=2x2,parallel=2x2",
        "pgft:down=2x3x2x4,up=2x3x2",
        "pgft:down=66x2,up=66",
    };
    for (uint32_t seed = 0; seed < 3 * G_N_ELEMENTS(trees); seed++) {
        const unsigned lmc = seed % 3;
        test_context("%s, LMC %u", trees[seed / 3], lmc);
        g_autoptr(IbfFabric) tidy = shape_new(trees[seed / 3], 0);
        g_autoptr(IbfFabric) fabric = shape_shuffled(tidy, seed, lmc);
        g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
        CHECK_INT(worst_shift(fabric, routing, (1U << lmc) - 1), 1);
        check_sound(fabric, routing, 1);
    }
}

/* Each core is cabled to each spine of each pod, which no PGFT describes. */
static void cores_may_join_all_spines(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned sw = 0; sw < 9; sw++) {
        for (unsigned i = 0; i < 3; i++)
            g_string_append_printf(text,
                                   "Cougar H%u-%u P1 SW_12 L%u P%u\n"
                                   "SW_12 L%u P%u SW_12 S%u P%u\n"
                                   "SW_12 S%u P%u SW_12 C%u P%u\n",
                                   sw, i, sw, i + 1, sw, i + 4, sw / 3 * 3 + i, sw % 3 + 1, sw,
                                   i + 4, i, sw + 1);
    }
    g_autoptr(IbfFabric) tidy = test_fabric(text->str);
    for (uint32_t seed = 0; seed < 5; seed++) {
        g_autoptr(IbfFabric) fabric = shape_shuffled(tidy, seed, 0);
        g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
        CHECK_INT(worst_shift(fabric, routing, 0), 1);
        check_sound(fabric, routing, 1);
    }
}

static void lids_of_a_host_take_different_uplinks(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("pgft:down=4x4x4,up=4x4", 2);
    g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
    CHECK_NEAR(shared_first_links(fabric, routing), 0, 0);
}

static void uneven_and_damaged_trees_stay_sound(void)
{
    for (uint32_t seed = 0; seed < 120; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) tidy = shape_new(
            seed % 2 ? "pgft:down=4x4x3,up=4x4,radix=12" : "pgft:down=6x7,up=6,radix=14", 0);
        shape_remove_hosts(tidy, "leaf003", seed % 5);
        shape_add_hosts(tidy, "leaf002", seed % 3);
        shape_add_hosts(tidy, "spine001", seed / 2 % 2);
        shape_add_hosts(tidy, "spine004", seed / 4 % 3);
        shape_cut_cables(tidy, seed, seed % 7);
        g_autoptr(IbfFabric) fabric = shape_shuffled(tidy, seed, seed % 3);
        g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
        check_sound(fabric, routing, 1);
    }
}

/* The host that lost its link down shares five others with ten leaves: not all ten take one. */
static void a_missing_cable_is_shared_out(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("pgft:down=6x11,up=6", 0);
    shape_cut_cables(fabric, 1, 1);
    g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
    CHECK(check_sound(fabric, routing, 1) <= 60 + 3 * 6);
}

static void other_fabrics_need_roots(void)
{
    g_autoptr(IbfFabric) torus = shape_new("torus:dims=4x4", 0);
    g_autoptr(GError) error = NULL;
    CHECK(!ibf_route(torus, &ibf_engine_ftree, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_ROUTING, "ftree needs a fat tree");
    CHECK(!ibf_ftree_host_order_new(shape_plane(torus), NULL, 0));
    for (uint32_t seed = 1; seed <= 300; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){seed, .lmc = seed % 2});
        const IbfPlane *plane = shape_plane(fabric);
        const IbfNodeId roots[] = {plane->switches[0].node,
                                   plane->switches[seed % plane->switch_count].node};
        const IbfRouteOptions options = {.roots = roots, .root_count = 2};
        g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", &options);
        check_sound(fabric, routing, 1);
    }
}

static void threads_change_nothing(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("fattree:radix=12,hosts=432", 1);
    shape_cut_cables(fabric, 1, 20);
    g_autoptr(IbfRouting) one = test_route(fabric, "ftree", &(IbfRouteOptions){.threads = 1});
    g_autoptr(IbfRouting) three = test_route(fabric, "ftree", &(IbfRouteOptions){.threads = 3});
    CHECK(memcmp(one->storage, three->storage, one->storage_size) == 0);
}

const TestCase ftree_tests[] = {
    TEST(no_shift_contends_however_it_is_cabled),
    TEST(cores_may_join_all_spines),
    TEST(lids_of_a_host_take_different_uplinks),
    TEST(uneven_and_damaged_trees_stay_sound),
    TEST(a_missing_cable_is_shared_out),
    TEST(other_fabrics_need_roots),
    TEST(threads_change_nothing),
    {0},
};
