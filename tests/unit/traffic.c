#include "analysis/flows/traffic.h"

#include <math.h>

#include "analysis/workload/placement.h"
#include "tests/support/sharing.h"

static IbfTraffic *run(const IbfFabric *fabric, const IbfRouting *routing,
                       IbfTrafficOptions options)
{
    IbfTraffic *traffic = ibf_traffic_new(fabric, routing, &options, MUST);
    REQUIRE(traffic);
    return traffic;
}

static IbfPortId host_at(const GArray *hosts, uint32_t index)
{
    return g_array_index(hosts, IbfPortId, index);
}

static double line_rate(const IbfFabric *fabric, IbfPortId host)
{
    return ibf_rate_gbps(fabric->ports[host].rate);
}

/* Irregular fabrics, islands and damaged trees, under static, broken and adaptive tables. */
static IbfRouting *draw_case(uint32_t seed, IbfFabric **fabric)
{
    static const char *const engines[] = {"minhop", "ar_minhop", "ar_updn"};
    if (seed % 2) {
        *fabric = test_random_fabric((TestShape){seed, .islands = seed % 7 ? 1 : 2});
    } else {
        *fabric =
            test_generated(seed % 4 ? "fattree:radix=6,hosts=54" : "fattree:radix=12,hosts=48");
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (uint32_t cuts = seed % 5; cuts;) {
            const IbfPortId port = g_rand_int(random) % (*fabric)->port_count;
            const IbfPortId peer = (*fabric)->ports[port].peer;
            if (peer != IBF_NONE && !ibf_fabric_is_host(*fabric, port) &&
                !ibf_fabric_is_host(*fabric, peer) && cuts--)
                ibf_fabric_disconnect(*fabric, port);
        }
    }
    if (seed % 7 < 4)
        test_mix_rates(*fabric, seed);
    IbfRouting *routing = test_route(*fabric, engines[seed % 3], NULL);
    if (seed % 9 == 0)
        test_damage(routing, *fabric, seed, 12);
    return routing;
}

static GArray *draw_flows(const GArray *hosts, uint32_t seed, uint32_t count, GArray *plain)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *flows = g_array_new(FALSE, FALSE, sizeof(IbfFlow));
    while (flows->len < count) {
        IbfFlow flow = {.from = host_at(hosts, g_rand_int(random) % hosts->len)};
        flow.to = host_at(hosts, g_rand_int(random) % hosts->len);
        if (flow.from != flow.to) {
            g_array_append_val(flows, flow);
            g_array_append_val(plain, ((PlainFlow){flow.from, flow.to, 0}));
        }
    }
    return flows;
}

static void listed_flows_match_the_plain_solver(void)
{
    for (uint32_t seed = 1; seed <= 150; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = NULL;
        g_autoptr(IbfRouting) routing = draw_case(seed, &fabric);
        g_autoptr(GArray) hosts = test_hosts(fabric);
        g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(PlainFlow));
        g_autoptr(GArray) flows = draw_flows(hosts, seed, 1 + seed * 7 % 140, plain);
        const IbfJob job = {.flows = (void *)flows->data, .flow_count = flows->len};
        for (IbfTrafficModel model = IBF_MODEL_FAIR; model <= IBF_MODEL_COUNT; model++) {
            const double most = plain_share(fabric, routing, plain, model == IBF_MODEL_FAIR);
            g_autoptr(IbfTraffic) traffic = run(
                fabric, routing, (IbfTrafficOptions){.jobs = &job, .job_count = 1, .model = model});
            uint32_t lost = 0;
            for (uint32_t i = 0; i < flows->len; i++) {
                CHECK_NEAR(traffic->flows[i].gbps, g_array_index(plain, PlainFlow, i).gbps, 1e-7);
                lost += g_array_index(plain, PlainFlow, i).gbps == 0;
            }
            CHECK_INT(traffic->all.unrouted, lost);
            CHECK_NEAR(traffic->figures.max_link_flows, most, 1e-7);
        }
    }
}

static void check_all_to_all(const IbfFabric *fabric, const IbfJobResult *result,
                             const PlainFlow *flows)
{
    const uint32_t others = result->ranks - 1;
    double sum = 0, least = 1;
    uint32_t lost = 0;
    for (uint32_t rank = 0; rank < result->ranks; rank++, flows += others) {
        double slowest = INFINITY;
        uint32_t routed = 0;
        for (uint32_t i = 0; i < others; i++) {
            routed += flows[i].gbps > 0;
            slowest = flows[i].gbps > 0 ? MIN(slowest, flows[i].gbps) : slowest;
        }
        const double share =
            routed ? slowest * routed / line_rate(fabric, flows->from) * routed / others : 0;
        sum += share;
        least = MIN(least, share);
        lost += others - routed;
    }
    CHECK_NEAR(result->throughput, sum / result->ranks, 1e-8);
    CHECK_NEAR(result->min_throughput, least, 1e-8);
    CHECK_INT(result->unrouted, lost);
    CHECK_INT(result->flows, result->ranks * others);
}

/* With other flows beside it, whose rates depend on all of the all-to-all's. */
static void all_to_all_matches_the_plain_solver(void)
{
    for (uint32_t seed = 1; seed <= 40; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = NULL;
        g_autoptr(IbfRouting) routing = draw_case(seed, &fabric);
        g_autoptr(GArray) hosts = test_hosts(fabric);
        g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(PlainFlow));
        const uint32_t beside = seed % 5 < 3 ? 8 : 0, ranks = MIN(hosts->len, 40);
        g_autoptr(GArray) flows = draw_flows(hosts, seed, beside, plain);
        for (uint32_t from = 0; from < ranks; from++)
            for (uint32_t to = 0; to < ranks; to++)
                if (from != to)
                    g_array_append_val(plain,
                                       ((PlainFlow){host_at(hosts, from), host_at(hosts, to), 0}));
        const IbfJob jobs[] = {{&ibf_pattern_alltoall, (void *)hosts->data, ranks, NULL, 0},
                               {.flows = (void *)flows->data, .flow_count = beside}};
        for (IbfTrafficModel model = IBF_MODEL_FAIR; model <= IBF_MODEL_COUNT; model++) {
            const double most = plain_share(fabric, routing, plain, model == IBF_MODEL_FAIR);
            g_autoptr(IbfTraffic) traffic = run(
                fabric, routing, (IbfTrafficOptions){.jobs = jobs, .job_count = 2, .model = model});
            for (uint32_t i = 0; i < beside; i++)
                CHECK_NEAR(traffic->flows[i].gbps, g_array_index(plain, PlainFlow, i).gbps, 1e-6);
            check_all_to_all(fabric, &traffic->jobs[0], &g_array_index(plain, PlainFlow, beside));
            CHECK_NEAR(traffic->figures.max_link_flows, most, 1e-7);
        }
    }
}

/* On one switch only the hosts' own links count, so each pattern has a closed form. */
static void patterns_on_one_switch(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=36,hosts=36,levels=1");
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    for (uint32_t n = 2; n <= 36; n++) {
        const uint32_t steps = g_bit_storage(n) - 1, power = 1U << steps;
        const struct {
            const IbfPattern *pattern;
            uint32_t flows;
            double messages; /* that pass over the busiest link in all */
        } cases[] = {
            {&ibf_pattern_bisection, 100 * (n & ~1U), 1},
            {&ibf_pattern_shift, n * (n - 1), n - 1},
            {&ibf_pattern_alltoall, n * (n - 1), n - 1},
            {&ibf_pattern_incast, 100 * (n - 1), n - 1},
            {&ibf_pattern_gex, n * (n - 1), n == power ? n - 1 : 2 * power - 1},
            {&ibf_pattern_ring, n, 2.0 * (n - 1) / n},
            {&ibf_pattern_tree, 4 * (n - 1),
             n == 2   ? 1
             : n == 3 ? 1.5
                      : 2},
            {&ibf_pattern_halving_doubling, steps * power + 2 * (n - power),
             2.0 * (power - 1) / power + (n == power ? 0 : 2)},
            {&ibf_pattern_sharp, n, 1},
        };
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            test_context("%s on %u", ibf_pattern_name(cases[i].pattern), n);
            const IbfJob job = {cases[i].pattern, (void *)hosts->data, n, NULL, 0};
            g_autoptr(IbfTraffic) traffic = run(
                fabric, routing, (IbfTrafficOptions){.jobs = &job, .job_count = 1, .bytes = 1e9});
            CHECK_INT(traffic->all.flows, cases[i].flows);
            CHECK_NEAR(traffic->all.seconds,
                       cases[i].messages * 8 / line_rate(fabric, host_at(hosts, 0)), 1e-9);
        }
    }
}

static void d_mod_k_has_its_closed_forms(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=36,hosts=648");
    g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
    g_autoptr(IbfTraffic) shift =
        run(fabric, routing, (IbfTrafficOptions){.pattern = &ibf_pattern_shift});
    CHECK_NEAR(shift->figures.max_link_flows, 1, 0);
    CHECK_NEAR(shift->all.min_throughput, 1, 0);
    g_autoptr(IbfTraffic) both =
        run(fabric, routing,
            (IbfTrafficOptions){.pattern = &ibf_pattern_bisection, .model = IBF_MODEL_COUNT});
    CHECK_NEAR(both->all.throughput, 0.663, 0.005);

    g_autoptr(GArray) hosts = test_hosts(fabric);
    g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(IbfFlow));
    for (uint32_t stage = 0; stage < 100; stage++) {
        ibf_hosts_arrange(fabric, (void *)hosts->data, hosts->len, IBF_PLACE_RANDOM, stage);
        for (uint32_t i = 0; i < hosts->len; i += 2)
            g_array_append_val(flows,
                               ((IbfFlow){host_at(hosts, i), host_at(hosts, i + 1), stage, 0}));
    }
    const IbfJob job = {.flows = (void *)flows->data, .flow_count = flows->len};
    g_autoptr(IbfTraffic) one_way =
        run(fabric, routing,
            (IbfTrafficOptions){.jobs = &job, .job_count = 1, .model = IBF_MODEL_COUNT});
    CHECK_NEAR(one_way->all.throughput, 0.81, 0.01);
}

static void the_interval_covers_the_mean_95_times_in_100(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=8,hosts=32");
    g_autoptr(IbfRouting) routing = test_route(fabric, "ftree", NULL);
    IbfTrafficOptions options = {.pattern = &ibf_pattern_bisection, .samples = 20000};
    g_autoptr(IbfTraffic) many = run(fabric, routing, options);
    unsigned covered = 0;
    options.samples = 8;
    for (options.seed = 1; options.seed <= 400; options.seed++) {
        g_autoptr(IbfTraffic) few = run(fabric, routing, options);
        covered += fabs(few->all.throughput - many->all.throughput) <= few->figures.confidence;
    }
    CHECK_NEAR(covered, 380, 13);
}

static void what_is_cut_off_counts_as_lost(void)
{
    g_autoptr(IbfFabric) intact = test_generated("fattree:radix=12,hosts=48");
    g_autoptr(IbfFabric) fabric = ibf_fabric_copy(intact);
    g_autoptr(GArray) hosts = test_hosts(intact);
    ibf_fabric_disconnect(fabric, host_at(hosts, 5));
    g_autoptr(IbfRouting) routing = test_route(fabric, "ar_updn", NULL);
    const IbfPattern *pattern;
    for (unsigned i = 0; (pattern = ibf_pattern_at(i)); i++) {
        test_context("%s", ibf_pattern_name(pattern));
        g_autoptr(IbfTraffic) traffic =
            run(fabric, routing, (IbfTrafficOptions){.pattern = pattern, .intact = intact});
        CHECK(traffic->all.unrouted > 0 && isinf(traffic->all.seconds));
        CHECK(traffic->unrouted_from == host_at(hosts, 5) ||
              traffic->unrouted_to == host_at(hosts, 5));
        CHECK_NEAR(traffic->all.min_throughput, 0, 0);
        if (pattern == &ibf_pattern_shift || pattern == &ibf_pattern_alltoall) {
            CHECK_INT(traffic->all.unrouted, 2 * 47);
            CHECK_NEAR(traffic->all.throughput, 46.0 / 48, 1e-9);
        }
    }
}

/* A tree takes single links, however many like them adaptive routing has. */
static void an_aggregation_tree_is_as_slow_as_its_links(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=8,hosts=32");
    for (IbfPort *port = fabric->ports; port < fabric->ports + fabric->port_count; port++)
        if (port->peer != IBF_NONE && !ibf_fabric_is_host(fabric, port->peer) &&
            fabric->nodes[port->node].kind == IBF_NODE_SWITCH)
            port->rate.width = 1;
    g_autoptr(IbfRouting) routing = test_route(fabric, "ar_updn", NULL);
    g_autoptr(IbfTraffic) traffic =
        run(fabric, routing, (IbfTrafficOptions){.pattern = &ibf_pattern_sharp});
    CHECK_NEAR(traffic->all.throughput, 0.25, 1e-12);
}

/* The stencil's last flows still wait for their paths when the tree is added. */
static void a_slow_tree_leaves_the_job_before_it_alone(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=36,hosts=36,levels=1");
    g_autoptr(GArray) hosts = test_hosts(fabric);
    IbfPort *slow = &fabric->ports[host_at(hosts, 18)];
    slow->rate.speed = fabric->ports[slow->peer].rate.speed = IBF_SPEED_SDR;
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    const IbfPortId *all = (void *)hosts->data;
    const IbfJob jobs[] = {{&ibf_pattern_stencil, all, 18, NULL, 0},
                           {&ibf_pattern_sharp, all + 18, 18, NULL, 0}};
    g_autoptr(IbfTraffic) traffic =
        run(fabric, routing, (IbfTrafficOptions){.jobs = jobs, .job_count = 2});
    CHECK_NEAR(traffic->jobs[0].min_throughput, 1, 0);
    CHECK_NEAR(traffic->jobs[1].min_throughput, 8 / line_rate(fabric, all[0]), 1e-12);
}

static void threads_change_nothing(void)
{
    for (uint32_t seed = 1; seed <= 6; seed++) {
        g_autoptr(IbfFabric) fabric = NULL;
        g_autoptr(IbfRouting) routing = draw_case(seed, &fabric);
        IbfTrafficOptions options = {.bottlenecks = 1, .samples = 30};
        for (unsigned i = 0; (options.pattern = ibf_pattern_at(i)); i++) {
            test_context("seed %u, %s", seed, ibf_pattern_name(options.pattern));
            options.threads = 1;
            g_autoptr(IbfTraffic) one = run(fabric, routing, options);
            options.threads = 3;
            g_autoptr(IbfTraffic) three = run(fabric, routing, options);
            CHECK(one->all.throughput == three->all.throughput &&
                  one->figures.median == three->figures.median);
            CHECK(one->all.seconds == three->all.seconds &&
                  one->figures.confidence == three->figures.confidence);
            CHECK(!one->bottleneck_count || one->bottlenecks->loss == three->bottlenecks->loss);
        }
    }
}

static void stop_at_once(void *data, G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED uint64_t done,
                         G_GNUC_UNUSED uint64_t total)
{
    ibf_monitor_stop(data, true);
}

static void every_pattern_shows_progress_and_stops(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=12,hosts=48");
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_autoptr(GError) error = NULL;
    IbfMonitor monitor;
    IbfTrafficOptions options = {.monitor = &monitor, .threads = 1};
    for (unsigned i = 0; (options.pattern = ibf_pattern_at(i)); i++) {
        monitor = (IbfMonitor){stop_at_once, &monitor, 0};
        CHECK(!ibf_traffic_new(fabric, routing, &options, &error));
        CHECK_ERROR(&error, IBF_ERROR_STOPPED, "interrupted");
    }
}

static void vl15_leaves_a_flow_no_path(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=12,hosts=48");
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    const IbfTrafficOptions shift = {.pattern = &ibf_pattern_shift};
    g_autoptr(IbfTraffic) before = run(fabric, routing, shift);
    CHECK_INT(before->all.unrouted, 0);
    test_drop_on_vl15(routing);
    const IbfPlane *plane = routing->graph->planes;
    const uint32_t on_leaf = plane->switches[plane->destinations[47].sw].host_count;
    /* All from host 0, that from 1 to 2, and all to host 47 but from its leaf or from host 0. */
    const uint32_t dropped = 47 + 1 + (48 - on_leaf - 1);
    g_autoptr(IbfTraffic) in_turn = run(fabric, routing, shift);
    g_autoptr(IbfTraffic) at_once =
        run(fabric, routing, (IbfTrafficOptions){.pattern = &ibf_pattern_alltoall});
    CHECK_INT(in_turn->all.unrouted, dropped);
    CHECK_INT(at_once->all.unrouted, dropped);
    CHECK_INT(at_once->all.flows, 48 * 47);
}

const TestCase traffic_tests[] = {
    TEST(listed_flows_match_the_plain_solver),
    TEST(all_to_all_matches_the_plain_solver),
    TEST(patterns_on_one_switch),
    TEST(d_mod_k_has_its_closed_forms),
    TEST(the_interval_covers_the_mean_95_times_in_100),
    TEST(what_is_cut_off_counts_as_lost),
    TEST(an_aggregation_tree_is_as_slow_as_its_links),
    TEST(a_slow_tree_leaves_the_job_before_it_alone),
    TEST(vl15_leaves_a_flow_no_path),
    TEST(threads_change_nothing),
    TEST(every_pattern_shows_progress_and_stops),
    {0},
};
