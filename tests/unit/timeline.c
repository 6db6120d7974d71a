#include "analysis/fail/timeline.h"
#include "tests/support/shapes.h"

static void drawn_timelines_match_the_closed_form(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("fattree:radix=20,hosts=200", 0);
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_auto(IbfFaultTargets) targets;
    ibf_fault_targets_init(&targets, fabric, routing);
    g_auto(IbfFaultLog) log = {.classes = g_array_new(FALSE, FALSE, sizeof(IbfFaultClass))};
    g_array_append_vals(log.classes, &(IbfFaultClass){.count = 50, .repair_days = 10}, 1);
    /* 0.01 faults a server-day that last 10 days: a server is up for a share of exp(-0.1). Short
     * timelines show that this holds from day 0 on. */
    double lost = 0, faults = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        g_autoptr(GArray) drawn = ibf_faults_draw(&log, 5000, &targets, 5, seed);
        g_auto(IbfTimeline) timeline = {0};
        REQUIRE(ibf_timeline_init(&timeline, &targets, &log, drawn, 5, NULL, NULL, MUST));
        CHECK_NEAR(timeline.class_days[0], timeline.server_days_lost, 1e-9);
        lost += timeline.server_days_lost / (500 * 5 * 200);
        faults += timeline.faults / 500.0;
    }
    CHECK_NEAR(lost, 0.0952, 0.003);
    CHECK_NEAR(faults, 30, 0.8);
}

/* A server has a link to each of two leaves, and is up while neither has a fault. */
static void leaves_take_their_servers_as_the_closed_form_says(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("rail:servers=16,rails=2,radix=8", 0);
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_auto(IbfFaultTargets) targets;
    ibf_fault_targets_init(&targets, fabric, routing);
    CHECK_INT(ibf_fault_targets_count(&targets, IBF_TAKES_LEAF), 8);
    g_auto(IbfFaultLog) log = {.classes = g_array_new(FALSE, FALSE, sizeof(IbfFaultClass))};
    g_array_append_vals(
        log.classes, &(IbfFaultClass){.takes = IBF_TAKES_LEAF, .count = 40, .repair_days = 1}, 1);
    /* 0.4 faults are open on average, 0.05 on each leaf: a share of exp(-0.1) again. */
    const double days = 20000;
    g_autoptr(GArray) drawn = ibf_faults_draw(&log, 1600, &targets, days, 1);
    g_auto(IbfTimeline) timeline = {0};
    REQUIRE(ibf_timeline_init(&timeline, &targets, &log, drawn, days, NULL, NULL, MUST));
    CHECK_NEAR(timeline.server_days_lost / (16 * days), 0.0952, 0.004);
    CHECK_NEAR(timeline.class_days[0], timeline.server_days_lost, 1e-3);
    CHECK_NEAR(ibf_timeline_availability(&timeline, 16, 16), 0.6703, 0.012); /* exp(-0.4) */
}

static void classes_take_the_part_that_they_name(void)
{
    static const char *const cases[][3] = {
        {"Hardware", "GPU", "server"},
        {"Hardware", "Power Supply", "server"},
        {"Hardware", "NVSwitch", "server"},
        {"Hardware", "PCIe switch", "server"},
        {"Hardware", "CPU core", "server"},
        {"Hardware", "Power cable", "server"},
        {"Hardware", "Server power", "server"},
        {"Hardware", "Cable", "link"},
        {"Network", "HCA", "link"},
        {"Network", "Host-to-leaf cable", "link"},
        {"Network", "NIC firmware", "link"},
        {"Network", "Leaf switch", "leaf"},
        {"Network", "ToR", "leaf"},
        {"Network", "LeafSwitches", "leaf"},
        {"Leaf switch", "Fan", "leaf"},
        {"Network", "spine_switch", "spine"},
        {"Network", "Super-spine", "core"},
        {"Network", "IB switch", "switch"},
        {"Hardware", "Switch power supply", "switch"},
        {"Network", "Spine cable", "switch-link"},
        {"Network", "Leaf-spine link", "switch-link"},
        {"Network", "Leaf uplink", "switch-link"},
        {"Network", "Switch-to-switch cable", "switch-link"},
        {"Network", "Core transceiver", "core-link"},
        {"Network", "Transceiver", "?"},
        {"Network", "Cable", "?"},
        {"Network", "Leaf cable", "?"},
        {"Network", "Switch port", "?"},
        {"Network", "Firmware", "?"},
        {"Network", "Ethernet switch", "?"},
        {"Facility", "Power supply", "?"},
        {"Hardware", "Power", "?"},
        {"Hardware", "Rack power", "?"},
        {"Other Failure", "Gremlins", "?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("%s: %s", cases[i][0], cases[i][1]);
        const char *takes = ibf_takes_names[ibf_fault_class_takes(cases[i][0], cases[i][1])];
        CHECK_TEXT(takes ? takes : "?", cases[i][2]);
    }
}

const TestCase timeline_tests[] = {
    TEST(drawn_timelines_match_the_closed_form),
    TEST(leaves_take_their_servers_as_the_closed_form_says),
    TEST(classes_take_the_part_that_they_name),
    {0},
};
