#include <ibfab/command.h>
#include <ibfab/path.h>

#include "analysis/check/check.h"

#include "analysis/path/path.h"
#include "ibsim/base/text/json.h"
#include "report/verdict.h"
#include "tests/support/shapes.h"

static IbfCheck *check_with(const IbfFabric *fabric, const IbfRouting *routing,
                            IbfCheckOptions options)
{
    IbfCheck *check = ibf_check_new(fabric, routing, &options, MUST);
    REQUIRE(check);
    return check;
}

/* Does the step's flow really take this link and then the next? */
static bool flow_takes(const IbfFabric *fabric, const IbfRouting *routing, IbfLoopStep step,
                       IbfLoopStep next)
{
    REQUIRE(step.source != IBF_NONE && step.destination != IBF_NONE);
    g_autoptr(GArray) exits = plain_walk(fabric, routing, step.source, step.destination,
                                         step.lid - fabric->ports[step.destination].lid);
    for (guint i = 0; exits && i + 1 < exits->len; i++)
        if (g_array_index(exits, IbfPortId, i) == step.port)
            return g_array_index(exits, IbfPortId, i + 1) == next.port;
    return false;
}

static void compare_loads(const IbfFabric *fabric, const IbfGraph *graph, const IbfCheck *check,
                          const PlainVerdict *plain)
{
    unsigned wrong = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        for (uint32_t l = 0; l < plane->link_count; l++)
            wrong += check->load[p][l] !=
                     plain->load[ibf_switch_port(fabric, plane, plane->links[l].from,
                                                 plane->links[l].port)];
    }
    g_autoptr(GArray) links = ibf_check_link_loads(check, fabric, MUST);
    for (guint i = 0; i < links->len; i++) {
        const IbfLinkLoad link = g_array_index(links, IbfLinkLoad, i);
        wrong += link.paths != plain->load[link.port];
    }
    CHECK_INT(wrong, 0);
    CHECK_INT(check->max_link_load, plain->max_load);
}

/* Returns the length of the shortest loop. */
static uint32_t compare(const IbfFabric *fabric, const IbfRouting *routing)
{
    g_auto(PlainVerdict) plain = plain_verdict(fabric, routing);
    g_autoptr(IbfCheck) check = check_with(fabric, routing, (IbfCheckOptions){.threads = 1});
    CHECK_INT(check->pairs.pairs - check->pairs.apart_pairs, plain.pairs);
    CHECK_INT(check->unreachable - check->pairs.apart_pairs, plain.unreachable);
    CHECK_INT(check->non_shortest, plain.non_shortest);
    CHECK_INT(check->missing_paths, check->pairs.paths - ibf_histogram_total(&check->path_hops));
    for (uint32_t hops = 0; hops <= fabric->node_count; hops++)
        CHECK_INT(ibf_histogram_get(&check->path_hops, hops), plain.hops[hops]);
    compare_loads(fabric, routing->graph, check, &plain);
    const IbfLoopStep *loop = ibf_check_figures(check)->loop;
    const size_t length = ibf_check_figures(check)->loop_length;
    CHECK_INT(length, plain.shortest_cycle);
    for (size_t i = 0; i < length; i++)
        CHECK(flow_takes(fabric, routing, loop[i], loop[(i + 1) % length]));

    g_autoptr(IbfCheck) again = check_with(fabric, routing, (IbfCheckOptions){.threads = 2});
    g_autoptr(json_t) one = ibf_findings_to_json(check->findings);
    g_autoptr(json_t) two = ibf_findings_to_json(again->findings);
    CHECK(json_equal(one, two));
    return plain.shortest_cycle;
}

static void agrees_with_a_walk_of_each_pair(void)
{
    unsigned loops = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed,
                                           .lmc = seed % 3,
                                           .islands = 1 + (seed % 7 == 0),
                                           .switches = seed % 100 == 0 ? 100 : 0});
        g_autoptr(IbfRouting) routing = test_route(fabric, "enhanced", NULL);
        test_damage(routing, fabric, seed,
                    seed % 2 ? 0 : 3 * (seed % 40) + (seed % 100 ? 0 : 3000));
        loops += compare(fabric, routing) > 0;
    }
    CHECK(loops > 20 && loops < 180);
}

/* Switches with many columns or over 64 links, and hosts in several blocks; see
 * routing/paths/tree_batch.h. */
static void agrees_on_wide_switches(void)
{
    static const char *const shapes[] = {"torus:dims=4,hosts=50,parallel=40",
                                         "fattree:radix=12,hosts=140", "torus:dims=3x4"};
    for (uint32_t seed = 0; seed < 18; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = shape_new(shapes[seed % 3], seed % 3 == 2 ? 7 : seed % 2);
        g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
        test_damage(routing, fabric, seed, seed / 6 * 40);
        compare(fabric, routing);
    }
}

/* A level for each host and LID, and if asked a lane for each pair of ports and level. */
static void scatter_lanes(IbfRouting *routing, GRand *random, bool with_maps, bool with_drops)
{
    const IbfPlane *plane = routing->graph->planes;
    IbfTables *tables = routing->tables;
    REQUIRE(ibf_tables_add_sls(tables, plane, plane->destination_count, MUST));
    for (uint32_t source = 0; source < plane->destination_count; source++) {
        tables->paths.row_of[source] = source;
        for (uint32_t column = 0; column < plane->column_count; column++)
            tables->paths.sls[source * tables->stride + column] = (uint8_t)(g_rand_int(random) % 3);
    }
    tables->lane_maps = with_maps ? g_new(uint64_t *, plane->switch_count) : NULL;
    for (uint32_t sw = 0; with_maps && sw < plane->switch_count; sw++) {
        const size_t side = plane->switches[sw].port_count + 1U;
        tables->lane_maps[sw] = g_new(uint64_t, side * side);
        for (size_t i = 0; i < side * side; i++)
            tables->lane_maps[sw][i] =
                (g_rand_int(random) & 0x333) | (with_drops && i % 11 == 0 ? 0xF0 : 0);
    }
}

static void follows_lanes(void)
{
    unsigned loops = 0;
    for (uint32_t seed = 0; seed < 150; seed++) {
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .lmc = seed % 2});
        g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
        scatter_lanes(routing, random, seed % 3 > 0, seed % 3 > 1);
        loops += compare(fabric, routing) > 0;
    }
    CHECK(loops > 10 && loops < 140);
}

/* A, B and C in a row, and D beside B; each has a host on port 1. */
static const char small[] = "Cougar ha P1 Buffalo A P1\nCougar hb P1 Buffalo B P1\n"
                            "Cougar hc P1 Buffalo C P1\nCougar hd P1 Buffalo D P1\n"
                            "Buffalo A P2 Buffalo B P2\nBuffalo B P3 Buffalo C P2\n"
                            "Buffalo B P4 Buffalo D P2\n";

static IbfFabric *with_lids(const char *text)
{
    IbfFabric *fabric = test_fabric(text);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
    return fabric;
}

static IbfPortId port_of(const IbfFabric *fabric, const char *name)
{
    const IbfPortId port = ibf_fabric_resolve(fabric, name, MUST);
    REQUIRE(port != IBF_NONE);
    return port;
}

static void set_entry(IbfRouting *routing, const IbfFabric *fabric, const char *sw, const char *to,
                      uint8_t port)
{
    REQUIRE(ibf_routing_set(routing, fabric, fabric->ports[port_of(fabric, sw)].node,
                            fabric->ports[port_of(fabric, to)].lid, port, MUST));
}

static void names_each_cause(void)
{
    static const struct {
        uint8_t port;
        const char *message;
    } cases[] = {
        {IBF_NO_ROUTE, "switch B/U1 (LID 3) has no entry for LID 7: this loses 3 pairs, such as"},
        {0, "takes LID 7 for its own"},
        {1, "hands LID 7 to the wrong node, at hb/P1"},
        {2, "switch A/U1 (LID 2) sends LID 7 round in a circle, by A/P2"},
        {8, "sends LID 7 to B/P8, which has no cable"},
        {9, "sends LID 7 to port 9, which it does not have"},
    };
    g_autoptr(IbfFabric) fabric = with_lids(small);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
        set_entry(routing, fabric, "B", "hc", cases[i].port);
        g_autoptr(IbfCheck) check = check_with(fabric, routing, (IbfCheckOptions){0});
        CHECK_INT(check->unreachable, 3);
        REQUIRE(ibf_findings_count(check->findings) == 1);
        CHECK_CONTAINS(ibf_findings_get(check->findings, 0)->message, cases[i].message);
    }
}

static void a_lid_in_no_table_is_one_cause(void)
{
    g_autoptr(IbfFabric) fabric = with_lids(small);
    g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
    for (const char *sw = "ABCD"; *sw; sw++)
        set_entry(routing, fabric, (char[]){*sw, 0}, "hc", IBF_NO_ROUTE);
    g_autoptr(IbfCheck) check = check_with(fabric, routing, (IbfCheckOptions){0});
    REQUIRE(ibf_findings_count(check->findings) == 1);
    CHECK_CONTAINS(ibf_findings_get(check->findings, 0)->message, "no switch has an entry");
}

static void switch_paths_only_on_request(void)
{
    g_autoptr(IbfFabric) fabric = with_lids(small);
    g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
    set_entry(routing, fabric, "A", "C", IBF_NO_ROUTE);
    g_autoptr(IbfCheck) hosts = check_with(fabric, routing, (IbfCheckOptions){0});
    g_autoptr(IbfCheck) all = check_with(fabric, routing, (IbfCheckOptions){.switch_paths = true});
    CHECK(!ibf_findings_have_fault(hosts->findings));
    CHECK_INT(all->switch_paths, 8 * 7 - 4 * 3);
    CHECK_INT(all->missing_switch_paths, 2);
    CHECK_INT(all->unreachable, 0);
}

static void counts_paths_that_turn_up(void)
{
    g_autoptr(IbfFabric) fabric = with_lids(small);
    g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
    const IbfNodeId roots[] = {ibf_fabric_find_node(fabric, "A/U1"),
                               ibf_fabric_find_node(fabric, "C/U1")};
    for (uint32_t count = 1; count <= 2; count++) {
        g_autoptr(IbfCheck) check = check_with(
            fabric, routing,
            (IbfCheckOptions){.require_up_down = true, .roots = roots, .root_count = count});
        CHECK_INT(check->up_down_violations, count == 2 ? 2 : 0);
        CHECK_INT(ibf_findings_have_fault(check->findings), count == 2);
    }
}

/* The codes of the findings for groups of ports, such as "A/P1 A/P2; B/P1". */
static char *judge_multicast(const char *cabling, const char *groups, bool loops)
{
    g_autoptr(IbfFabric) fabric = with_lids(cabling);
    g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
    routing->multicast = g_array_new(FALSE, FALSE, sizeof(IbfMulticastEntry));
    g_auto(GStrv) words = g_strsplit(groups, " ", -1);
    int mlid = 0xC000;
    for (char **word = words; *word; word++) {
        mlid += **word == ';';
        if (**word != ';')
            g_array_append_vals(
                routing->multicast,
                &(IbfMulticastEntry){ibf_fabric_find_port(fabric, *word), (uint16_t)mlid}, 1);
    }
    g_autoptr(IbfCheck) check =
        check_with(fabric, routing, (IbfCheckOptions){.multicast_loops = loops});
    GString *codes = g_string_new(NULL);
    for (uint32_t i = 0; i < ibf_findings_count(check->findings); i++)
        g_string_append_printf(codes, "%s%s", i ? " " : "",
                               ibf_findings_get(check->findings, i)->code);
    return g_string_free(codes, FALSE);
}

static void checks_multicast_trees(void)
{
    g_autofree char *ring = g_strconcat(small, "Buffalo A P3 Buffalo C P3\n", NULL);
    static const char three_trees[] =
        "A/P1 A/P2 B/P2 B/P3 C/P2 C/P1 ; B/P1 B/P3 C/P2 C/P3 A/P3 A/P1"
        " ; C/P1 C/P3 A/P3 A/P2 B/P2 B/P1";
    static const struct {
        const char *groups, *codes;
        bool loops;
    } cases[] = {
        {"A/P1 A/P2 B/P2 B/P1", "", false},
        {"A/P1 A/P2 B/P1", "multicast-one-way multicast-split", false},
        {"A/P1 B/P1", "multicast-split", false},
        {"A/P1 A/P8", "multicast-dead-port", false},
        {"A/P1 A/P2 B/P2 B/P3 C/P2 C/P3 A/P3", "multicast-loop", false},
        {three_trees, "", false},
        {three_trees, "credit-loop credit-loop", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *codes = judge_multicast(ring, cases[i].groups, cases[i].loops);
        CHECK_TEXT(codes, cases[i].codes);
    }
}

/* exits are those of the switches on a plain walk from a host, or NULL if that is lost. */
static void compare_public_path(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                                unsigned lid, const GArray *exits)
{
    g_autoptr(IbfPath) path = ibf_path_new(fabric, routing, from, IBF_NONE, lid, MUST);
    REQUIRE(path);
    const IbfPathInfo *info = ibf_path_info(path);
    CHECK_INT(!info->fault, exits != NULL);
    CHECK_INT(info->lost_at == IBF_NONE, exits != NULL);
    CHECK_INT(info->steps[0].port, from);
    for (uint32_t i = 1; exits && i < info->step_count; i++)
        CHECK_INT(info->steps[i].port, g_array_index(exits, IbfPortId, i - 1));
}

static void a_path_ends_where_the_walk_does(void)
{
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    unsigned circles = 0;
    for (uint32_t seed = 0; seed < 40; seed++) {
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = seed});
        g_autoptr(IbfRouting) routing = test_route(fabric, "standard", NULL);
        test_damage(routing, fabric, seed, 200);
        const IbfPlane *plane = routing->graph->planes;
        for (uint32_t to = 1; to < plane->host_count; to++) {
            const IbfPathEnd end = ibf_path_follow(fabric, plane, routing->tables, 0, to, to, hops);
            g_autoptr(GArray) exits = plain_walk(fabric, routing, plane->destinations[0].port,
                                                 plane->destinations[to].port, 0);
            CHECK_INT(end == IBF_PATH_ARRIVES ? hops->len : 0, exits ? exits->len : 0);
            const IbfHop *all = (const IbfHop *)hops->data, *last = &all[hops->len - 1];
            unsigned returns = 0, repeats = 0;
            for (const IbfHop *hop = all; hop <= last; hop++) {
                returns += hop->sw == plane->neighbour[last->sw][last->out];
                repeats += hop->sw == last->sw;
            }
            CHECK_INT(returns, end == IBF_PATH_CIRCLES);
            CHECK_INT(repeats, 1);
            circles += returns;
            compare_public_path(fabric, routing, plane->destinations[0].port,
                                plane->destinations[to].lid, exits);
        }
    }
    CHECK(circles > 10);
}

static void ibdmchk_prints_the_verdict_of_the_check(void)
{
    static const char *const cases[][2] = {
        {"fattree:radix=4,hosts=8", "Verdict            sound\n"},
        {"torus:dims=5,hosts=1", "Verdict            FAULTY\n"}};
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(IbfCall) call = ibf_call_new(ibf_command_find("ibdmchk", MUST), context);
        ibf_call_set(call, "topology", cases[i][0], MUST);
        g_autoptr(IbfResult) result = ibf_call_run(call, MUST);
        REQUIRE(result);
        g_autofree char *text = ibf_result_render(result, IBF_RENDER_TEXT);
        CHECK_CONTAINS(text, cases[i][1]);
    }
}

const TestCase check_tests[] = {
    TEST(agrees_with_a_walk_of_each_pair),
    TEST(agrees_on_wide_switches),
    TEST(follows_lanes),
    TEST(names_each_cause),
    TEST(a_lid_in_no_table_is_one_cause),
    TEST(switch_paths_only_on_request),
    TEST(counts_paths_that_turn_up),
    TEST(checks_multicast_trees),
    TEST(a_path_ends_where_the_walk_does),
    TEST(ibdmchk_prints_the_verdict_of_the_check),
    {0},
};
