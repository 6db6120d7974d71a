#include <math.h>

#include "analysis/testplan/cover.h"
#include "analysis/testplan/locate.h"
#include "analysis/testplan/plan.h"
#include "tests/support/sharing.h"

typedef struct {
    IbfFabric *fabric;
    IbfRouting *routing;
    IbfTestNet net;
} Routed;

/* Takes the fabric. */
static void open_routed(Routed *routed, IbfFabric *fabric, const char *engine)
{
    REQUIRE(fabric && ibf_fabric_complete_lids(fabric, IBF_NONE, MUST));
    routed->fabric = fabric;
    routed->routing = test_route(fabric, engine, NULL);
    REQUIRE(ibf_test_net_init(&routed->net, fabric, routed->routing, MUST));
}

static void close_routed(Routed *routed)
{
    ibf_test_net_clear(&routed->net);
    ibf_routing_unref(routed->routing);
    ibf_fabric_free(routed->fabric);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Routed, close_routed)

/* By the plain walk; NULL if it does not arrive. */
static GArray *egresses_of(const Routed *routed, const IbfTest *test)
{
    GArray *egresses =
        plain_walk(routed->fabric, routed->routing, test->from, test->to, test->offset);
    return egresses ? g_array_prepend_val(egresses, test->from) : NULL;
}

/* Checks that no round uses a directed link twice, and returns the tests on each directed link. */
static uint32_t *count_crossings(const Routed *routed, const GArray *tests)
{
    uint32_t *crossings = g_new0(uint32_t, routed->fabric->port_count);
    g_autofree uint32_t *round = g_new0(uint32_t, routed->fabric->port_count);
    uint32_t shared = 0;
    for (const IbfTest *test = (IbfTest *)tests->data; test < (IbfTest *)tests->data + tests->len;
         test++) {
        g_autoptr(GArray) egresses = egresses_of(routed, test);
        REQUIRE(egresses && test->from != test->to);
        for (guint i = 0; i < egresses->len; i++) {
            const IbfPortId egress = g_array_index(egresses, IbfPortId, i);
            shared += round[egress] >= test->round;
            round[egress] = test->round;
            crossings[egress]++;
        }
    }
    CHECK_INT(shared, 0);
    return crossings;
}

static bool *find_used(const Routed *routed, const bool *active)
{
    bool *used = g_new0(bool, routed->fabric->port_count);
    g_autoptr(GArray) hosts = test_hosts(routed->fabric);
    for (guint pair = 0; pair < hosts->len * hosts->len; pair++) {
        IbfTest test = {.from = g_array_index(hosts, IbfPortId, pair / hosts->len),
                        .to = g_array_index(hosts, IbfPortId, pair % hosts->len)};
        if (test.from == test.to || !active[test.from] || !active[test.to])
            continue;
        for (; test.offset < 1U << routed->fabric->ports[test.to].lmc; test.offset++) {
            g_autoptr(GArray) egresses = egresses_of(routed, &test);
            for (guint i = 0; egresses && i < egresses->len; i++)
                used[g_array_index(egresses, IbfPortId, i)] = true;
        }
    }
    return used;
}

static void covers_what_routes_use(void)
{
    for (uint32_t seed = 1; seed <= 80; seed++) {
        test_context("seed %u", seed);
        g_auto(Routed) routed;
        open_routed(
            &routed,
            test_random_fabric((TestShape){
                .seed = seed, .switches = 2 + seed % 13, .islands = 1 + seed % 2, .lmc = seed % 3}),
            "minhop");
        test_damage(routed.routing, routed.fabric, seed, seed % 4 * 5);
        g_autofree bool *active = g_new(bool, routed.fabric->port_count);
        for (IbfPortId port = 0; port < routed.fabric->port_count; port++)
            active[port] = seed % 5 || port % 3;
        IbfTestPlanOptions options = {
            .hosts = active, .cover = 1 + seed % 7 / 5, .seed = seed, .threads = 1};
        g_autoptr(IbfTestPlan) plan = ibf_test_plan_new(&routed.net, &options, MUST);
        REQUIRE(plan);
        g_autofree uint32_t *crossings = count_crossings(&routed, plan->tests);
        g_autofree bool *used = find_used(&routed, active);
        uint32_t count = 0, wrong = 0;
        for (IbfPortId port = 0; port < routed.fabric->port_count; port++) {
            count += used[port];
            wrong += used[port] ? crossings[port] < options.cover : crossings[port] > 0;
        }
        for (guint i = 0; i < plan->unused->len; i++)
            wrong += used[g_array_index(plan->unused, IbfPortId, i)];
        CHECK_INT(wrong, 0);
        CHECK_INT(plan->links, count);
        CHECK(plan->least_rounds <= plan->rounds);
        options.threads = 3;
        g_autoptr(IbfTestPlan) again = ibf_test_plan_new(&routed.net, &options, MUST);
        CHECK(again && again->tests->len == plan->tests->len &&
              again->least_rounds == plan->least_rounds);
    }
}

static void tiers_of_a_reduced_qsnet(void)
{
    static const struct {
        const char *fabric;
        uint32_t at_once[4];
    } cases[] = {{"qsnet:hosts=128,bandwidth=reduced", {128, 64, 64}},
                 {"qsnet:hosts=512,bandwidth=reduced", {512, 512, 256, 256}},
                 {"qsnet:hosts=64", {64, 64, 64}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Routed) routed;
        open_routed(&routed, ibf_fabric_read(cases[i].fabric, NULL, MUST), "ftree");
        for (unsigned tier = 1; tier <= 4 && cases[i].at_once[tier - 1]; tier++) {
            test_context("%s, level %u", cases[i].fabric, tier);
            g_autoptr(IbfTestPlan) plan =
                ibf_test_plan_new(&routed.net, &(IbfTestPlanOptions){.tier = tier}, MUST);
            REQUIRE(plan);
            g_autofree uint32_t *crossings = count_crossings(&routed, plan->tests);
            CHECK_INT(plan->tests->len, plan->rounds * cases[i].at_once[tier - 1]);
            CHECK_INT(plan->missed->len, 0);
            g_autofree uint32_t *sends = g_new0(uint32_t, routed.fabric->port_count);
            for (guint t = 0; t < plan->tests->len; t++)
                sends[g_array_index(plan->tests, IbfTest, t).from] |=
                    1U << g_array_index(plan->tests, IbfTest, t).round;
            for (guint t = 0; t < plan->tests->len; t++) {
                const IbfTest *test = &g_array_index(plan->tests, IbfTest, t);
                g_autoptr(GArray) egresses = egresses_of(&routed, test);
                CHECK(egresses->len == 2 * tier && sends[test->to] >> test->round & 1);
            }
        }
    }
}

static void covers_are_the_smallest(void)
{
    enum {
        SETS = 10,
        ELEMENTS = 9
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 400; round++) {
        test_context("round %u", round);
        g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        uint32_t unions[1 << SETS] = {0};
        for (uint32_t set = 0; set < SETS; set++) {
            uint32_t bits = 0;
            for (unsigned i = 0; i <= round % 4; i++)
                bits |= 1U << g_rand_int(random) % ELEMENTS;
            g_ptr_array_add(sets, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
            for (uint32_t element = 0; element < ELEMENTS; element++)
                g_array_append_vals(sets->pdata[set], &element, bits >> element & 1);
            for (uint32_t choice = 0; choice < 1U << set; choice++)
                unions[choice | 1U << set] = unions[choice] | bits;
        }
        int fewest = SETS + 1;
        uint32_t in_any = 0, chosen = 0, standing = 0;
        for (uint32_t choice = 0; choice < 1U << SETS; choice++) {
            if (unions[choice] != unions[(1 << SETS) - 1] || __builtin_popcount(choice) > fewest)
                continue;
            in_any = __builtin_popcount(choice) < fewest ? choice : in_any | choice;
            fewest = __builtin_popcount(choice);
        }
        g_auto(IbfCover) cover;
        ibf_cover_init(&cover, sets, ELEMENTS);
        for (guint i = 0; i < cover.chosen->len; i++)
            chosen |= 1U << g_array_index(cover.chosen, uint32_t, i);
        for (uint32_t set = 0; set < SETS; set++)
            standing |= (uint32_t)(cover.stands_for[set] != UINT32_MAX) << set;
        CHECK(cover.proven && unions[chosen] == unions[(1 << SETS) - 1]);
        CHECK_INT(cover.chosen->len, fewest);
        CHECK_INT(standing, in_any);
    }
}

/* loss is by egress: the part of its rate that it has lost. */
static void measure(const Routed *routed, GArray *tests, guint first, const double *loss,
                    double noise, GRand *random)
{
    for (guint t = first; t < tests->len; t++) {
        IbfTest *test = &g_array_index(tests, IbfTest, t);
        g_autoptr(GArray) egresses = egresses_of(routed, test);
        test->measured = INFINITY;
        for (guint i = 0; i < egresses->len; i++) {
            const IbfPortId egress = g_array_index(egresses, IbfPortId, i);
            test->measured = MIN(test->measured, ibf_rate_gbps(routed->fabric->ports[egress].rate) *
                                                     (1 - loss[egress]));
        }
        const double normal =
            sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
        test->measured *= 0.95 * (1 + noise * normal);
    }
}

/* Does each fault hold a slow cable among its suspects, and is each of those held? */
static bool is_right(const Routed *routed, const IbfDiagnosis *diagnosis, const double *loss,
                     unsigned slowed)
{
    unsigned held = 0;
    for (guint f = 0; f < diagnosis->faults->len; f++) {
        const GArray *suspects = g_array_index(diagnosis->faults, IbfFault, f).suspects;
        const unsigned before = held;
        for (guint s = 0; s < suspects->len; s++) {
            const IbfSuspect *suspect = &g_array_index(suspects, IbfSuspect, s);
            held += suspect->kind <= IBF_SUSPECT_HOST &&
                    loss[suspect->egress] + loss[routed->fabric->ports[suspect->egress].peer] > 0;
        }
        if (held == before)
            return false;
    }
    return held == slowed && !diagnosis->unexplained->len;
}

static void simulated_trials(void)
{
    g_auto(Routed) routed;
    open_routed(&routed, ibf_fabric_read("fattree:radix=12,hosts=432", NULL, MUST), "ftree");
    g_autoptr(IbfTestPlan) plan = ibf_test_plan_new(&routed.net, &(IbfTestPlanOptions){0}, MUST);
    REQUIRE(plan);
    g_autofree uint32_t *crossings = count_crossings(&routed, plan->tests);
    unsigned right = 0, exact = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree double *loss = g_new0(double, routed.fabric->port_count);
        for (unsigned slowed = 0; slowed < seed % 4;) {
            const IbfPortId port = g_rand_int(random) % routed.fabric->port_count;
            if (!crossings[port] || loss[port] + loss[routed.fabric->ports[port].peer] > 0)
                continue;
            loss[port] = g_rand_boolean(random) ? 0.5 : 0.75;
            loss[routed.fabric->ports[port].peer] = seed % 3 ? loss[port] : 0;
            slowed++;
        }
        g_autoptr(GArray) tests = g_array_copy(plan->tests);
        measure(&routed, tests, 0, loss, 0.05, random);
        g_autoptr(IbfDiagnosis) first = ibf_diagnosis_new(&routed.net, tests, 0);
        CHECK(seed % 4 || !first->slow->len);
        right += is_right(&routed, first, loss, seed % 4);

        g_free(count_crossings(&routed, first->further));
        for (guint t = 0; t < first->further->len; t++)
            g_array_index(first->further, IbfTest, t).round += plan->rounds;
        g_array_append_vals(tests, first->further->data, first->further->len);
        measure(&routed, tests, plan->tests->len, loss, 0.05, random);
        g_autoptr(IbfDiagnosis) second = ibf_diagnosis_new(&routed.net, tests, 0);
        guint suspects = 0;
        for (guint f = 0; f < second->faults->len; f++)
            suspects += g_array_index(second->faults, IbfFault, f).suspects->len;
        exact += is_right(&routed, second, loss, seed % 4) && suspects == seed % 4;
    }
    test_context("%u right, %u exact after the further tests", right, exact);
    CHECK(right >= 194);
    CHECK(exact >= 190);
}

static void whole_boxes(void)
{
    static const struct {
        const char *name;
        IbfSuspectKind kind;
    } cases[] = {{"node0003", IBF_SUSPECT_SERVER}, {"spine001", IBF_SUSPECT_SWITCH}};
    g_auto(Routed) routed;
    open_routed(&routed, ibf_fabric_read("rail:servers=16,rails=4,radix=16", NULL, MUST), "ftree");
    g_autoptr(IbfTestPlan) plan =
        ibf_test_plan_new(&routed.net, &(IbfTestPlanOptions){.cover = 2}, MUST);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; plan && i < G_N_ELEMENTS(cases); i++) {
        const IbfSystemId system = ibf_fabric_find_system(routed.fabric, cases[i].name);
        g_autofree double *loss = g_new0(double, routed.fabric->port_count);
        for (IbfPortId port = 0; port < routed.fabric->port_count; port++)
            if (ibf_port_node(routed.fabric, port)->system == system &&
                routed.fabric->ports[port].peer != IBF_NONE)
                loss[port] = loss[routed.fabric->ports[port].peer] = 0.5;
        measure(&routed, plan->tests, 0, loss, 0.02, random);
        g_autoptr(IbfDiagnosis) diagnosis = ibf_diagnosis_new(&routed.net, plan->tests, 0);
        REQUIRE(diagnosis->faults->len == 1);
        const IbfSuspect *suspect =
            (IbfSuspect *)g_array_index(diagnosis->faults, IbfFault, 0).suspects->data;
        CHECK_INT(suspect->kind, cases[i].kind);
        CHECK_INT(ibf_port_node(routed.fabric, suspect->port)->system, system);
    }
}

static void what_vl15_drops_is_not_planned(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("fattree:radix=12,hosts=48");
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    test_drop_on_vl15(routing);
    g_auto(IbfTestNet) net = {0};
    REQUIRE(ibf_test_net_init(&net, fabric, routing, MUST));
    const IbfDestination *hosts = routing->graph->planes->destinations;
    for (unsigned tier = 0; tier <= 2; tier++) {
        const IbfTestPlanOptions options = {.tier = tier, .cover = 8};
        g_autoptr(IbfTestPlan) plan = ibf_test_plan_new(&net, &options, MUST);
        REQUIRE(plan && plan->tests->len);
        for (guint t = 0; t < plan->tests->len; t++) {
            const IbfTest *test = &g_array_index(plan->tests, IbfTest, t);
            CHECK(test->from != hosts[0].port);
            CHECK(test->from != hosts[1].port || test->to != hosts[2].port);
            CHECK(test->to != hosts[47].port ||
                  ibf_graph_destination(routing->graph, test->from)->sw == hosts[47].sw);
        }
        const GArray *untested = ibf_test_plan_untested(plan);
        unsigned named = 0;
        for (guint i = 0; i < untested->len; i++)
            named += g_array_index(untested, IbfPortId, i) == hosts[0].port;
        CHECK_INT(named, 1);
    }
}

const TestCase testplan_tests[] = {
    TEST(covers_what_routes_use),
    TEST(tiers_of_a_reduced_qsnet),
    TEST(covers_are_the_smallest),
    TEST(simulated_trials),
    TEST(whole_boxes),
    TEST(what_vl15_drops_is_not_planned),
    {0},
};
