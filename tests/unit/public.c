/* The calls for editing, shapes and added engines, through the public headers alone. */
#include "tests/support/test.h"

enum {
    HOSTS = 32,
    LEAVES = 8,
    SPINES = 4,
    PER_LEAF = HOSTS / LEAVES,
};

static IbfFabric *small_tree(void)
{
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    g_autoptr(IbfCall) call = ibf_call_new(ibf_load_syntax(), context);
    g_autoptr(GError) error = NULL;
    CHECK(!ibf_call_load(call, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "load needs FABRIC");
    REQUIRE(ibf_call_set(call, "fabric", "fattree:radix=8,hosts=32", MUST));
    REQUIRE(ibf_call_set(call, "lmc", "0", MUST));
    IbfFabric *fabric = ibf_call_load(call, MUST);
    REQUIRE(fabric && ibf_fabric_is_routable(fabric));
    return fabric;
}

static void a_tree_has_its_tiers_roots_and_hosts(void)
{
    g_autoptr(IbfFabric) fabric = small_tree();
    g_autoptr(GArray) tiers = ibf_fabric_tiers(fabric, MUST);
    g_autoptr(GArray) roots = ibf_fabric_roots(fabric, NULL, 0, MUST);
    g_autoptr(GArray) hosts = ibf_fabric_host_order(fabric, NULL, 0, MUST);
    REQUIRE(tiers && roots && hosts);
    unsigned sum = 0;
    for (guint i = 0; i < tiers->len; i++)
        sum += g_array_index(tiers, IbfSwitchTier, i).tier;
    CHECK_INT(tiers->len, LEAVES + SPINES);
    CHECK_INT(sum, SPINES);
    CHECK_INT(roots->len, SPINES);
    CHECK_INT(hosts->len, HOSTS);
}

/* The destination's LID picks among the ports on shortest paths. */
static bool route_by_lid(void *calls, const IbfFabric *fabric, IbfRouting *routing,
                         const IbfRouteOptions *options, GError **error)
{
    ++*(unsigned *)calls;
    g_autoptr(GArray) switches = ibf_fabric_tiers(fabric, error);
    for (guint s = 0; s < switches->len; s++) {
        const IbfNodeId node = g_array_index(switches, IbfSwitchTier, s).node;
        g_autoptr(GArray) targets =
            ibf_fabric_lid_ports(fabric, ibf_fabric_node(fabric, node)->port0, error);
        for (guint t = 0; t < targets->len; t++) {
            const IbfPortId to = g_array_index(targets, IbfPortId, t);
            const unsigned lid = ibf_fabric_port(fabric, to)->lid;
            uint8_t ports[IBF_MAX_NODE_PORTS];
            unsigned count;
            if (!ibf_min_hops_ports(options->min_hops, fabric, node, to, ports, &count, error) ||
                !ibf_routing_set(routing, fabric, node, lid, ports[lid % count], error))
                return false;
        }
    }
    return true;
}

static void a_function_is_an_engine(void)
{
    g_autoptr(IbfFabric) fabric = small_tree();
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    unsigned calls = 0;
    const IbfEngine *engine = ibf_context_add_engine(
        context, "mine", (IbfEngineCode){.route = route_by_lid, .data = &calls}, MUST);
    REQUIRE(engine);
    g_autoptr(IbfRouting) routing = ibf_route(fabric, engine, NULL, MUST);
    REQUIRE(routing);
    CHECK_INT(calls, 1);
    g_autoptr(GArray) loads = ibf_routing_port_loads(routing, fabric, 0, MUST);
    REQUIRE(loads);
    uint64_t sum = 0;
    for (guint i = 0; i < loads->len; i++)
        sum += g_array_index(loads, IbfLinkLoad, i).paths;
    CHECK_INT(loads->len, 2 * LEAVES * SPINES);
    CHECK_INT(sum, 2 * HOSTS * (HOSTS - PER_LEAF));
}

static void bad_entries_and_sls_change_nothing(void)
{
    g_autoptr(IbfFabric) fabric = small_tree();
    g_autoptr(IbfRouting) routing = ibf_routing_new_empty(fabric, "mine", MUST);
    g_autoptr(GArray) roots = ibf_fabric_roots(fabric, NULL, 0, MUST);
    REQUIRE(routing && roots);
    const IbfNodeId node = g_array_index(roots, IbfNodeId, 0);
    const IbfPortId from = ibf_fabric_node(fabric, node)->port0;
    g_autoptr(GError) error = NULL;
    CHECK(!ibf_routing_set_entries(routing, fabric, node, (IbfLftEntry[]){{1, 2}, {999, 2}}, 2,
                                   &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "has LID 999");
    uint8_t port;
    REQUIRE(ibf_routing_get(routing, fabric, node, 1, &port, MUST));
    CHECK_INT(port, IBF_NO_ROUTE);

    REQUIRE(ibf_routing_set_path_sl(routing, fabric, from, 1, 3, MUST));
    CHECK(!ibf_routing_set_path_sl(routing, fabric, from, 1, IBF_MAX_LANES, &error));
    CHECK_ERROR(&error, IBF_ERROR_LIMIT, "an SL is below 15");
    CHECK(!ibf_routing_set_path_sl(routing, fabric, from, 999, 1, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "has LID 999");
    CHECK(!ibf_fabric_set_lids(fabric, from, IBF_MAX_LID + 1, 0, &error));
    CHECK_ERROR(&error, IBF_ERROR_LIMIT, "a LID is at most");
    unsigned sl;
    REQUIRE(ibf_routing_get_path_sl(routing, fabric, from, 1, &sl, MUST));
    CHECK_INT(sl, 3);
    CHECK_INT(ibf_routing_lanes(routing), 4);
}

static void a_study_of_an_edited_fabric_is_stale(void)
{
    g_autoptr(IbfFabric) fabric = small_tree();
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", MUST), NULL, MUST);
    g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, NULL, MUST);
    g_autoptr(IbfFailSweep) sweep = ibf_fail_sweep_new(study, NULL, MUST);
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_autoptr(GArray) damage = ibf_damage_new();
    IbfImpact impact;
    REQUIRE(ibf_damage_remove(damage, fabric, "leaf001", MUST));
    REQUIRE(ibf_fail_assess(study, damage, &impact, NULL, MUST));
    CHECK_INT(impact.rerouted.cut_off.hosts, PER_LEAF);

    g_autoptr(GError) error = NULL;
    ibf_fabric_disconnect(fabric, ibf_fabric_find_port(fabric, "leaf001/P5"));
    CHECK(!ibf_fail_assess(study, damage, &impact, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_STALE, "routing");
    CHECK(!ibf_fail_sweep_new(study, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_STALE, "routing");
    CHECK(!ibf_fail_sweep_run(sweep, findings, &error));
    CHECK_ERROR(&error, IBF_ERROR_STALE, "routing");
}

static void the_result_of_a_failed_lookup_is_refused(void)
{
    g_autoptr(IbfFabric) fabric = small_tree();
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", MUST), NULL, MUST);
    g_autoptr(GError) error = NULL;
    CHECK(!ibf_route(fabric, ibf_engine_find("minhp", &error), NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "minhp");
    CHECK(!ibf_route(fabric, NULL, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "no engine");
    CHECK(!ibf_traffic_new(fabric, routing, &(IbfTrafficOptions){0}, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "needs a pattern");
    CHECK(!ibf_traffic_new(fabric, routing, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "needs a pattern");
    const IbfCheckOptions options = {.roots = &(IbfNodeId){IBF_NONE}, .root_count = 1};
    CHECK(!ibf_check_new(fabric, routing, &options, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "a root must be a switch");
    CHECK(!ibf_fabric_connect(fabric, 1, IBF_NONE, (IbfRate){0}, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "has no port");
    CHECK(!ibf_findings_get(ibf_fabric_findings(fabric), 5));
}

const TestCase public_tests[] = {
    TEST(a_tree_has_its_tiers_roots_and_hosts),     TEST(a_function_is_an_engine),
    TEST(bad_entries_and_sls_change_nothing),       TEST(a_study_of_an_edited_fabric_is_stale),
    TEST(the_result_of_a_failed_lookup_is_refused), {0},
};
