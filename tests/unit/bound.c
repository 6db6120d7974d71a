#include "routing/bound/bound.h"

#include "tests/support/plain.h"

static uint64_t bound_of(const IbfFabric *fabric, uint64_t achieved)
{
    g_autoptr(IbfMinHops) hops = ibf_min_hops_new(fabric, 1, MUST);
    REQUIRE(hops);
    return ibf_link_load_bound(hops->graph->planes, hops->planes, achieved).load;
}

static void closed_forms(void)
{
    static const struct {
        const char *fabric;
        unsigned lmc, load;
    } cases[] = {
        {"fattree:radix=36,hosts=648", 0, 648 - 18},
        {"fattree:radix=36,hosts=648", 2, 4 * (648 - 18)},
        {"pgft:down=8x8x8,up=1x8x2", 0, 64 * 448 / 16},   /* a pod's cut */
        {"torus:dims=4x4x12,hosts=2", 0, 192 * 192 / 32}, /* across the long side */
        {"torus:dims=5x7x9", 0, 140 * 175 / 70},
        {"mesh:dims=8x8,hosts=2", 0, 64 * 64 / 8},
        {"hypercube:dims=6", 0, 32},
        {"slimfly:q=5,hosts=1", 0, (7 + 42 * 2) / 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("%s", cases[i].fabric);
        g_autoptr(IbfFabric) fabric = ibf_fabric_read(cases[i].fabric, NULL, MUST);
        REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, cases[i].lmc, MUST));
        CHECK_INT(bound_of(fabric, 0), cases[i].load);
    }
}

/* Tries every port of every switch for the columns from `column` on, and lowers best. */
static void search(IbfRouting *routing, uint32_t column, const uint64_t *before, uint64_t *best)
{
    const IbfPlane *plane = routing->graph->planes;
    uint64_t worst = 0;
    for (uint32_t link = 0; link < plane->link_count; link++)
        worst = MAX(worst, before[link]);
    if (column == plane->host_count || worst >= *best) {
        *best = MIN(*best, worst);
        return;
    }
    const uint32_t root = plane->destinations[column].sw;
    uint32_t choices = 1;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        choices *= sw == root ? 1 : plane->switches[sw].link_count;
    for (uint32_t choice = 0; choice < choices; choice++) {
        uint32_t next[4], rest = choice;
        for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
            const uint32_t count = sw == root ? 1 : plane->switches[sw].link_count;
            next[sw] = plane->switches[sw].first_link + rest % count;
            rest /= count;
        }
        g_autofree uint64_t *load = g_memdup2(before, plane->link_count * sizeof *before);
        bool arrives = true;
        for (uint32_t from = 0; from < plane->switch_count; from++) {
            uint32_t sw = from;
            for (uint32_t hops = 0; sw != root && hops < plane->switch_count; hops++) {
                load[next[sw]] += plane->switches[from].host_count;
                sw = plane->links[next[sw]].to;
            }
            arrives &= sw == root;
        }
        if (arrives)
            search(routing, column + 1, load, best);
    }
}

static IbfFabric *tiny_fabric(GRand *random)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned used[4] = {0};
    for (unsigned i = 0; i < 5; i++) {
        const unsigned a = i < 3 ? i + 1 : g_rand_int(random) % 4,
                       b = g_rand_int(random) % (i < 3 ? a : 4);
        const unsigned port = ++used[a];
        g_string_append_printf(text, "SW_24 s%u P%u SW_24 s%u P%u\n", a, port, b, ++used[b]);
    }
    for (unsigned host = 0; host < 6; host++) {
        const unsigned sw = g_rand_int(random) % 4;
        g_string_append_printf(text, "HCA_1 h%u P1 SW_24 s%u P%u\n", host, sw, ++used[sw]);
    }
    IbfFabric *fabric = test_fabric(text->str);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
    return fabric;
}

static void never_above_the_best_of_all_tables(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned met = 0;
    for (unsigned round = 0; round < 60; round++) {
        test_context("round %u", round);
        g_autoptr(IbfFabric) fabric = tiny_fabric(random);
        g_autoptr(IbfRouting) routing = ibf_routing_new(fabric, "search", MUST);
        uint64_t best = UINT64_MAX;
        search(routing, 0, (const uint64_t[10]){0}, &best);
        CHECK(bound_of(fabric, 0) <= best);
        met += bound_of(fabric, 0) == best;
    }
    CHECK(met >= 54);
}

static void never_above_an_engine(void)
{
    for (uint32_t seed = 1; seed <= 60; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .lmc = seed % 3});
        g_autoptr(IbfRouting) routing = test_route(fabric, seed % 2 ? "balanced" : "sssp", NULL);
        g_auto(PlainVerdict) verdict = plain_verdict(fabric, routing);
        const uint64_t bound = bound_of(fabric, 0);
        CHECK(bound <= verdict.max_load);
        CHECK_INT(bound_of(fabric, verdict.max_load), bound);
    }
}

const TestCase bound_tests[] = {
    TEST(closed_forms),
    TEST(never_above_the_best_of_all_tables),
    TEST(never_above_an_engine),
    {0},
};
