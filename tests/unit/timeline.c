#include "analysis/fail/timeline.h"
#include "tests/support/shapes.h"

static void drawn_timelines_match_the_closed_form(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("fattree:radix=20,hosts=200", 0);
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_auto(IbfServers) servers;
    ibf_servers_init(&servers, fabric, routing);
    g_auto(IbfFaultLog) log = {.classes = g_array_new(FALSE, FALSE, sizeof(IbfFaultClass))};
    g_array_append_vals(log.classes, &(IbfFaultClass){.count = 50, .repair_days = 10}, 1);
    /* 0.01 faults a server-day that last 10 days: a server is up for a share of exp(-0.1). Short
     * timelines show that this holds from day 0 on. */
    double lost = 0, faults = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        g_autoptr(GArray) drawn = ibf_faults_draw(&log, 5000, servers.count, 5, seed);
        g_auto(IbfTimeline) timeline = {0};
        REQUIRE(ibf_timeline_init(&timeline, &servers, &log, drawn, 5, NULL, MUST));
        CHECK_NEAR(timeline.class_days[0], timeline.server_days_lost, 1e-9);
        lost += timeline.server_days_lost / (500 * 5 * 200);
        faults += timeline.faults / 500.0;
    }
    CHECK_NEAR(lost, 0.0952, 0.003);
    CHECK_NEAR(faults, 30, 0.8);
}

const TestCase timeline_tests[] = {
    TEST(drawn_timelines_match_the_closed_form),
    {0},
};
