#include <math.h>

#include "analysis/testplan/cover.h"
#include "analysis/testplan/locate.h"
#include "analysis/testplan/plan.h"
#include "tests/support/plain.h"

typedef struct {
    IbfFabric *fabric;
    IbfRouting *routing;
    IbfTestBed bed;
} Site;

/* Takes the fabric. */
static void open_site(Site *site, IbfFabric *fabric, const char *engine)
{
    REQUIRE(fabric && ibf_fabric_complete_lids(fabric, IBF_NONE, MUST));
    site->fabric = fabric;
    site->routing = test_route(fabric, engine, NULL);
    REQUIRE(ibf_test_bed_init(&site->bed, fabric, site->routing, MUST));
}

static void close_site(Site *site)
{
    ibf_test_bed_clear(&site->bed);
    ibf_routing_unref(site->routing);
    ibf_fabric_free(site->fabric);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, close_site)

/* By the plain walk; NULL if it does not arrive. */
static GArray *channels_of(const Site *site, const IbfTest *test)
{
    GArray *channels = plain_walk(site->fabric, site->routing, test->from, test->to, test->offset);
    return channels ? g_array_prepend_val(channels, test->from) : NULL;
}

/* Checks that no round uses a channel twice, and returns the tests on each channel. */
static uint32_t *count_crossings(const Site *site, const GArray *tests)
{
    uint32_t *crossings = g_new0(uint32_t, site->fabric->port_count);
    g_autofree uint32_t *round = g_new0(uint32_t, site->fabric->port_count);
    uint32_t shared = 0;
    for (const IbfTest *test = (IbfTest *)tests->data; test < (IbfTest *)tests->data + tests->len;
         test++) {
        g_autoptr(GArray) channels = channels_of(site, test);
        REQUIRE(channels && test->from != test->to);
        for (guint i = 0; i < channels->len; i++) {
            const IbfPortId channel = g_array_index(channels, IbfPortId, i);
            shared += round[channel] >= test->round;
            round[channel] = test->round;
            crossings[channel]++;
        }
    }
    CHECK_INT(shared, 0);
    return crossings;
}

static bool *find_used(const Site *site, const bool *active)
{
    bool *used = g_new0(bool, site->fabric->port_count);
    g_autoptr(GArray) hosts = test_hosts(site->fabric);
    for (guint pair = 0; pair < hosts->len * hosts->len; pair++) {
        IbfTest test = {.from = g_array_index(hosts, IbfPortId, pair / hosts->len),
                        .to = g_array_index(hosts, IbfPortId, pair % hosts->len)};
        if (test.from == test.to || !active[test.from] || !active[test.to])
            continue;
        for (; test.offset < 1U << site->fabric->ports[test.to].lmc; test.offset++) {
            g_autoptr(GArray) channels = channels_of(site, &test);
            for (guint i = 0; channels && i < channels->len; i++)
                used[g_array_index(channels, IbfPortId, i)] = true;
        }
    }
    return used;
}

static void covers_what_routes_use(void)
{
    for (uint32_t seed = 1; seed <= 80; seed++) {
        test_context("seed %u", seed);
        g_auto(Site) site;
        open_site(
            &site,
            test_random_fabric((TestShape){
                .seed = seed, .switches = 2 + seed % 13, .islands = 1 + seed % 2, .lmc = seed % 3}),
            "minhop");
        test_damage(site.routing, site.fabric, seed, seed % 4 * 5);
        g_autofree bool *active = g_new(bool, site.fabric->port_count);
        for (IbfPortId port = 0; port < site.fabric->port_count; port++)
            active[port] = seed % 5 || port % 3;
        IbfTestPlanOptions options = {
            .hosts = active, .cover = 1 + seed % 7 / 5, .seed = seed, .threads = 1};
        g_autoptr(IbfTestPlan) plan = ibf_test_plan_new(&site.bed, &options, MUST);
        REQUIRE(plan);
        g_autofree uint32_t *crossings = count_crossings(&site, plan->tests);
        g_autofree bool *used = find_used(&site, active);
        uint32_t count = 0, wrong = 0;
        for (IbfPortId port = 0; port < site.fabric->port_count; port++) {
            count += used[port];
            wrong += used[port] ? crossings[port] < options.cover : crossings[port] > 0;
        }
        for (guint i = 0; i < plan->unused->len; i++)
            wrong += used[g_array_index(plan->unused, IbfPortId, i)];
        CHECK_INT(wrong, 0);
        CHECK_INT(plan->channels, count);
        CHECK(plan->least_rounds <= plan->rounds);
        options.threads = 3;
        g_autoptr(IbfTestPlan) again = ibf_test_plan_new(&site.bed, &options, MUST);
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
        g_auto(Site) site;
        open_site(&site, ibf_fabric_read(cases[i].fabric, NULL, MUST), "ftree");
        for (unsigned tier = 1; tier <= 4 && cases[i].at_once[tier - 1]; tier++) {
            test_context("%s, level %u", cases[i].fabric, tier);
            g_autoptr(IbfTestPlan) plan =
                ibf_test_plan_new(&site.bed, &(IbfTestPlanOptions){.tier = tier}, MUST);
            REQUIRE(plan);
            g_autofree uint32_t *crossings = count_crossings(&site, plan->tests);
            CHECK_INT(plan->tests->len, plan->rounds * cases[i].at_once[tier - 1]);
            CHECK_INT(plan->missed->len, 0);
            g_autofree uint32_t *sends = g_new0(uint32_t, site.fabric->port_count);
            for (guint t = 0; t < plan->tests->len; t++)
                sends[g_array_index(plan->tests, IbfTest, t).from] |=
                    1U << g_array_index(plan->tests, IbfTest, t).round;
            for (guint t = 0; t < plan->tests->len; t++) {
                const IbfTest *test = &g_array_index(plan->tests, IbfTest, t);
                g_autoptr(GArray) channels = channels_of(&site, test);
                CHECK(channels->len == 2 * tier && sends[test->to] >> test->round & 1);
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

/* loss is by channel: the part of its rate that it has lost. */
static void measure(const Site *site, GArray *tests, guint first, const double *loss, double noise,
                    GRand *random)
{
    for (guint t = first; t < tests->len; t++) {
        IbfTest *test = &g_array_index(tests, IbfTest, t);
        g_autoptr(GArray) channels = channels_of(site, test);
        test->measured = INFINITY;
        for (guint i = 0; i < channels->len; i++) {
            const IbfPortId channel = g_array_index(channels, IbfPortId, i);
            test->measured = MIN(test->measured, ibf_rate_gbps(site->fabric->ports[channel].rate) *
                                                     (1 - loss[channel]));
        }
        const double normal =
            sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
        test->measured *= 0.95 * (1 + noise * normal);
    }
}

/* Does each fault hold a slow cable among its suspects, and is each of those held? */
static bool is_right(const Site *site, const IbfDiagnosis *diagnosis, const double *loss,
                     unsigned slowed)
{
    unsigned held = 0;
    for (guint f = 0; f < diagnosis->faults->len; f++) {
        const GArray *suspects = g_array_index(diagnosis->faults, IbfFault, f).suspects;
        const unsigned before = held;
        for (guint s = 0; s < suspects->len; s++) {
            const IbfSuspect *suspect = &g_array_index(suspects, IbfSuspect, s);
            held += suspect->kind <= IBF_SUSPECT_HOST &&
                    loss[suspect->channel] + loss[site->fabric->ports[suspect->channel].peer] > 0;
        }
        if (held == before)
            return false;
    }
    return held == slowed && !diagnosis->unexplained->len;
}

static void simulated_trials(void)
{
    g_auto(Site) site;
    open_site(&site, ibf_fabric_read("fattree:radix=12,hosts=432", NULL, MUST), "ftree");
    g_autoptr(IbfTestPlan) plan = ibf_test_plan_new(&site.bed, &(IbfTestPlanOptions){0}, MUST);
    REQUIRE(plan);
    g_autofree uint32_t *crossings = count_crossings(&site, plan->tests);
    unsigned right = 0, exact = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree double *loss = g_new0(double, site.fabric->port_count);
        for (unsigned slowed = 0; slowed < seed % 4;) {
            const IbfPortId port = g_rand_int(random) % site.fabric->port_count;
            if (!crossings[port] || loss[port] + loss[site.fabric->ports[port].peer] > 0)
                continue;
            loss[port] = g_rand_boolean(random) ? 0.5 : 0.75;
            loss[site.fabric->ports[port].peer] = seed % 3 ? loss[port] : 0;
            slowed++;
        }
        g_autoptr(GArray) tests = g_array_copy(plan->tests);
        measure(&site, tests, 0, loss, 0.05, random);
        g_autoptr(IbfDiagnosis) first = ibf_diagnosis_new(&site.bed, tests, 0);
        CHECK(seed % 4 || !first->slow->len);
        right += is_right(&site, first, loss, seed % 4);

        g_free(count_crossings(&site, first->further));
        for (guint t = 0; t < first->further->len; t++)
            g_array_index(first->further, IbfTest, t).round += plan->rounds;
        g_array_append_vals(tests, first->further->data, first->further->len);
        measure(&site, tests, plan->tests->len, loss, 0.05, random);
        g_autoptr(IbfDiagnosis) second = ibf_diagnosis_new(&site.bed, tests, 0);
        guint suspects = 0;
        for (guint f = 0; f < second->faults->len; f++)
            suspects += g_array_index(second->faults, IbfFault, f).suspects->len;
        exact += is_right(&site, second, loss, seed % 4) && suspects == seed % 4;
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
    g_auto(Site) site;
    open_site(&site, ibf_fabric_read("rail:servers=16,rails=4,radix=16", NULL, MUST), "ftree");
    g_autoptr(IbfTestPlan) plan =
        ibf_test_plan_new(&site.bed, &(IbfTestPlanOptions){.cover = 2}, MUST);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; plan && i < G_N_ELEMENTS(cases); i++) {
        const IbfSystemId system = ibf_fabric_find_system(site.fabric, cases[i].name);
        g_autofree double *loss = g_new0(double, site.fabric->port_count);
        for (IbfPortId port = 0; port < site.fabric->port_count; port++)
            if (ibf_port_node(site.fabric, port)->system == system &&
                site.fabric->ports[port].peer != IBF_NONE)
                loss[port] = loss[site.fabric->ports[port].peer] = 0.5;
        measure(&site, plan->tests, 0, loss, 0.02, random);
        g_autoptr(IbfDiagnosis) diagnosis = ibf_diagnosis_new(&site.bed, plan->tests, 0);
        REQUIRE(diagnosis->faults->len == 1);
        const IbfSuspect *suspect =
            (IbfSuspect *)g_array_index(diagnosis->faults, IbfFault, 0).suspects->data;
        CHECK_INT(suspect->kind, cases[i].kind);
        CHECK_INT(ibf_port_node(site.fabric, suspect->port)->system, system);
    }
}

const TestCase testplan_tests[] = {
    TEST(covers_what_routes_use),
    TEST(tiers_of_a_reduced_qsnet),
    TEST(covers_are_the_smallest),
    TEST(simulated_trials),
    TEST(whole_boxes),
    {0},
};
