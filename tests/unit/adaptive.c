#include <math.h>

#include "analysis/check/check.h"
#include "routing/paths/groups.h"
#include "tests/support/sharing.h"

/* By pair of ports: can a packet that left by the first leave the next switch by the second? */
typedef struct {
    double *load;
    bool *waits;
    uint64_t unreachable;
} Plain;

static bool joins_switches(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE && !ibf_fabric_is_host(fabric, port) &&
           !ibf_fabric_is_host(fabric, fabric->ports[port].peer);
}

static void add_pair(Plain *plain, const IbfFabric *fabric, const IbfRouting *routing,
                     IbfPortId from, IbfPortId to)
{
    g_autofree double *parts = g_new0(double, fabric->port_count);
    if (!plain_spread(fabric, routing, from, to, false, parts)) {
        plain->unreachable++;
        return;
    }
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (parts[port] == 0 || !joins_switches(fabric, port))
            continue;
        plain->load[port] += parts[port];
        const IbfNode *next = ibf_port_node(fabric, fabric->ports[port].peer);
        for (IbfPortId out = next->port0; out <= next->port0 + next->port_count; out++)
            plain->waits[port * fabric->port_count + out] |=
                parts[out] > 0 && joins_switches(fabric, out);
    }
}

/* Takes away the ports that wait for nothing, until none does. */
static bool has_cycle(const bool *waits, uint32_t count)
{
    g_autofree bool *gone = g_new0(bool, count);
    uint32_t left = count;
    for (uint32_t before = 0; before != left;) {
        before = left;
        for (uint32_t port = 0; port < count; port++) {
            bool held = gone[port];
            for (uint32_t other = 0; !held && other < count; other++)
                held = waits[port * count + other] && !gone[other];
            gone[port] |= !held;
            left -= !held;
        }
    }
    return left > 0;
}

/* Returns whether there is a loop. */
static bool check_against_plain(const IbfFabric *fabric, const IbfRouting *routing)
{
    g_autofree double *load = g_new0(double, fabric->port_count);
    g_autofree bool *waits = g_new0(bool, (size_t)fabric->port_count * fabric->port_count);
    Plain plain = {load, waits, 0};
    g_autoptr(GArray) hosts = test_hosts(fabric);
    for (uint32_t i = 0; i < hosts->len * hosts->len; i++)
        if (i / hosts->len != i % hosts->len)
            add_pair(&plain, fabric, routing, g_array_index(hosts, IbfPortId, i / hosts->len),
                     g_array_index(hosts, IbfPortId, i % hosts->len));
    g_autoptr(IbfCheck) check =
        ibf_check_new(fabric, routing, &(IbfCheckOptions){.bound = true}, MUST);
    REQUIRE(check);
    CHECK_INT(check->unreachable, plain.unreachable);
    const IbfPlane *plane = routing->graph->planes;
    for (uint32_t l = 0; l < plane->link_count; l++)
        CHECK_INT(
            check->load[0][l],
            ceil(load[ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port)] -
                 1e-9));
    if (!plain.unreachable) {
        CHECK_INT(check->loop_count > 0, has_cycle(waits, fabric->port_count));
        CHECK(check->link_load_bound.load <= check->max_link_load);
    }
    return check->loop_count > 0;
}

static void check_entries_lie_in_groups(const IbfRouting *routing)
{
    const IbfPlane *plane = routing->graph->planes;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        for (const IbfDestination *to = plane->destinations;
             to < plane->destinations + plane->host_count; to++) {
            const uint8_t port = ibf_tables_row(routing->tables, sw)[to->column];
            const uint64_t *group = ibf_port_group(routing->tables, plane, sw, to->sw);
            const unsigned slot = plane->slot[sw][port];
            if (sw != to->sw && port != IBF_NO_ROUTE)
                CHECK(group[slot / 64] >> slot % 64 & 1);
        }
    }
}

static void check_covers_every_port_of_the_groups(void)
{
    unsigned loops = 0, hidden = 0;
    for (uint32_t seed = 1; seed <= 60; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){seed, .switches = 2 + seed % 13, .ports = 5 + seed % 3});
        g_autoptr(IbfRouting) up_down = test_route(fabric, "ar_updn", NULL);
        CHECK(!check_against_plain(fabric, up_down));
        check_entries_lie_in_groups(up_down);
        g_autoptr(IbfCheck) check = ibf_check_new(fabric, up_down, NULL, MUST);
        CHECK(check && !check->unreachable);

        g_autoptr(IbfRouting) shortest = test_route(fabric, "ar_minhop", NULL);
        const bool loop = check_against_plain(fabric, shortest);
        check_entries_lie_in_groups(shortest);
        g_auto(PlainVerdict) entries = plain_verdict(fabric, shortest);
        loops += loop;
        hidden += loop && !entries.shortest_cycle;
    }
    CHECK(loops > 0 && hidden > 0);
}

/* Each leaf spreads its hosts' paths to all others over its uplinks. One has over 64 links. */
static void a_whole_tree_is_loaded_evenly(void)
{
    static const char *const engines[] = {"ar_minhop", "ar_updn", "ar_ftree"};
    static const struct {
        const char *fabric;
        uint32_t load;
    } cases[] = {{"fattree:radix=6,hosts=54", 51}, {"fattree:radix=144,hosts=216", 144}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autoptr(IbfFabric) fabric = test_generated(cases[c].fabric);
        for (size_t e = 0; e < G_N_ELEMENTS(engines); e++) {
            test_context("%s, %s", cases[c].fabric, engines[e]);
            g_autoptr(IbfRouting) routing = test_route(fabric, engines[e], NULL);
            g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, NULL, MUST);
            REQUIRE(check);
            CHECK(ibf_check_passes(check));
            CHECK_INT(check->max_link_load, cases[c].load);
            check_entries_lie_in_groups(routing);
        }
    }
}

/* Ports are added and removed at random, which makes dead ends and cycles. */
static void a_bad_port_in_a_group_loses_its_pairs(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=4,hosts=8");
    unsigned faults = 0;
    for (uint32_t seed = 1; seed <= 60; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfRouting) routing = test_route(fabric, "ar_ftree", NULL);
        const IbfPlane *plane = routing->graph->planes;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const uint32_t sw = g_rand_int(random) % plane->switch_count;
        const uint32_t target = plane->leaves[g_rand_int(random) % plane->leaf_count];
        *ibf_port_group(routing->tables, plane, sw, target) ^=
            1U << g_rand_int(random) % plane->switches[sw].link_count;
        check_against_plain(fabric, routing);
        g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, NULL, MUST);
        faults += check && ibf_findings_find(check->findings, "adaptive-dead-end");
    }
    CHECK(faults > 0);
}

const TestCase adaptive_tests[] = {
    TEST(check_covers_every_port_of_the_groups),
    TEST(a_whole_tree_is_loaded_evenly),
    TEST(a_bad_port_in_a_group_loses_its_pairs),
    {0},
};
