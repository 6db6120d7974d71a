#include "analysis/fail/worst.h"
#include "ibsim/base/random.h"
#include "tests/support/shapes.h"

enum {
    SCENARIOS = 12
};

typedef struct {
    GArray *damage[SCENARIOS];
    IbfImpact impacts[SCENARIOS];
} Batch;

static bool describe(void *data, uint32_t index, GArray *damage)
{
    const GArray *own = ((Batch *)data)->damage[index];
    return g_array_append_vals(damage, own->data, own->len) != NULL;
}

static bool finish(void *data, uint32_t index, const IbfImpact *impact,
                   GError **error G_GNUC_UNUSED)
{
    ((Batch *)data)->impacts[index] = *impact;
    return true;
}

/* One to three parts of any kind, and at times any cable, which may be a host's. */
static GArray *draw_damage(const IbfFabric *fabric, uint64_t *state)
{
    GArray *damage = ibf_damage_new();
    const uint32_t kind = ibf_random_below(state, 8);
    g_autoptr(GArray) parts =
        ibf_parts_new(fabric, kind > IBF_PART_SYSTEM ? IBF_PART_LINK : (IbfPartKind)kind);
    for (uint32_t n = ibf_random_below(state, 3); parts->len && n != UINT32_MAX; n--) {
        const GArray *own =
            g_array_index(parts, IbfPart, ibf_random_below(state, parts->len)).damage;
        g_array_append_vals(damage, own->data, own->len);
    }
    const IbfLinkChange any = {.port = ibf_random_below(state, fabric->port_count), .down = true};
    if (kind % 2)
        g_array_append_vals(damage, &any, 1);
    return damage;
}

static void check_same(const IbfFailState *found, const IbfFailState *expected)
{
    CHECK_INT(found->cut_off.hosts, expected->cut_off.hosts);
    CHECK_INT(found->cut_off.servers, expected->cut_off.servers);
    CHECK_INT(found->pairs_lost, expected->pairs_lost);
    CHECK_INT(found->max_link_load, expected->max_link_load);
    CHECK_INT(found->credit_loop, expected->credit_loop);
}

/* `pairs` is those that the plain checker finds joined in the whole fabric, and those apart there.
 */
static void check_plainly(const IbfFailState *state, const IbfFabric *fabric,
                          const IbfRouting *routing, uint64_t pairs)
{
    g_auto(PlainVerdict) plain = plain_verdict(fabric, routing);
    CHECK_INT(state->pairs_lost, pairs - plain.pairs + plain.unreachable);
    CHECK_INT(state->max_link_load, plain.max_load);
    CHECK_INT(state->credit_loop, plain.shortest_cycle > 0);
}

/* Returns how many of the scenarios were repaired. */
static unsigned try_scenarios(const IbfFabric *fabric, const char *engine, unsigned lanes,
                              uint32_t seed)
{
    const IbfFailOptions options = {.engine = ibf_engine_find(engine, MUST),
                                    .route = {.threads = 1 + (seed == 1), .lanes = lanes}};
    g_autoptr(IbfRouting) routing = test_route(fabric, engine, &options.route);
    g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, &options, MUST);
    REQUIRE(study);
    const IbfFailState *before = ibf_fail_before(study);
    g_auto(PlainVerdict) whole = plain_verdict(fabric, routing);
    const uint64_t pairs = whole.pairs + before->pairs_lost - whole.unreachable;
    Batch batch;
    uint64_t state = seed;
    for (unsigned i = 0; i < SCENARIOS; i++)
        batch.damage[i] = draw_damage(fabric, &state);
    REQUIRE(
        ibf_fail_assess_many(study, &(IbfScenarios){SCENARIOS, describe, finish, &batch}, MUST));
    unsigned repaired = 0;
    for (unsigned i = 0; i < SCENARIOS; i++) {
        test_context("%s on %s, seed %u, scenario %u", engine, ibf_fabric_source(fabric), seed, i);
        g_autoptr(GArray) damage = batch.damage[i];
        g_auto(IbfDamaged) after = {0};
        IbfImpact full;
        const IbfImpact *quick = &batch.impacts[i];
        REQUIRE(ibf_fail_assess(study, damage, &full, &after, MUST));
        check_same(&quick->stale, &full.stale);
        check_same(&quick->rerouted, &full.rerouted);
        CHECK_INT(quick->entries_changed, full.entries_changed);
        CHECK_INT(quick->sls_changed, full.sls_changed);
        CHECK_INT(quick->changeover, full.changeover);
        CHECK_TEXT(quick->method, full.method);
        check_plainly(&quick->stale, after.fabric, after.stale, pairs);
        check_plainly(&quick->rerouted, after.fabric, after.rerouted, pairs);
        g_auto(PlainVerdict) plain = plain_verdict(after.fabric, after.rerouted);
        CHECK_INT(plain.unreachable, 0);
        CHECK(before->credit_loop || !plain.shortest_cycle);
        CHECK(plain.lanes <= ibf_routing_lanes(routing));
        repaired += g_str_equal(quick->method, "repair");
    }
    return repaired;
}

static void increments_equal_fresh_analyses_on_irregular_fabrics(void)
{
    static const char *const engines[] = {"minhop", "standard", "balanced", "dfsssp"};
    enum {
        FABRICS = 48
    };
    unsigned repaired = 0;
    for (uint32_t seed = 1; seed <= FABRICS; seed++) {
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = seed,
                                                                     .switches = 3 + seed % 9,
                                                                     .islands = 1 + (seed % 7 == 0),
                                                                     .lmc = seed % 3 == 0});
        repaired += try_scenarios(fabric, engines[seed % 4], seed % 8 == 2 ? 1 : 8, seed);
    }
    CHECK(repaired > FABRICS * SCENARIOS * 3 / 4);
}

static void increments_equal_fresh_analyses_on_regular_fabrics(void)
{
    static const struct {
        const char *generator, *engine;
        unsigned lanes;
    } cases[] = {
        {"fattree:radix=6,hosts=54", "balanced", 8},
        {"fattree:radix=6,hosts=54", "ftree", 8},
        {"fattree:radix=6,hosts=54", "minhop", 8},
        {"fattree:radix=8,hosts=16", "updn", 8},
        {"torus:dims=5x4", "balanced", 8},
        {"torus:dims=5x4", "balanced", 1},
        {"torus:dims=5x4", "minhop", 1},
        {"dragonfly:p=1,a=4,h=2", "balanced", 8},
    };
    for (uint32_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(IbfFabric) fabric = shape_new(cases[i].generator, i % 2);
        CHECK(try_scenarios(fabric, cases[i].engine, cases[i].lanes, i) > 0);
    }
}

/* Marks each turn that a packet for this LID can take from a switch on, under either table. */
static void explore(const IbfDamaged *after, unsigned lid, IbfPortId held, IbfNodeId node,
                    bool *seen, bool *turns)
{
    const IbfFabric *fabric = after->fabric;
    for (unsigned side = 0; side < 2 && fabric->nodes[node].kind == IBF_NODE_SWITCH; side++) {
        uint8_t number = IBF_NO_ROUTE;
        ibf_routing_get(side ? after->rerouted : after->stale, fabric, node, lid, &number, NULL);
        const IbfPortId out = fabric->nodes[node].port0 + number;
        if (number > fabric->nodes[node].port_count || fabric->ports[out].peer == IBF_NONE)
            continue;
        if (held != IBF_NONE)
            turns[held * fabric->port_count + out] = true;
        if (!seen[out]) {
            seen[out] = true;
            explore(after, lid, out, fabric->ports[fabric->ports[out].peer].node, seen, turns);
        }
    }
}

/* On one lane. Ports that wait for none are struck off until only loops are left. */
static bool mixture_can_deadlock(const IbfDamaged *after)
{
    const IbfFabric *fabric = after->fabric;
    const size_t ports = fabric->port_count;
    g_autoptr(GArray) hosts = test_hosts(fabric);
    g_autofree bool *turns = g_new0(bool, ports *ports);
    for (guint to = 0; to < hosts->len; to++) {
        g_autofree bool *seen = g_new0(bool, ports);
        for (guint from = 0; from < hosts->len; from++)
            explore(after, fabric->ports[g_array_index(hosts, IbfPortId, to)].lid, IBF_NONE,
                    fabric->ports[fabric->ports[g_array_index(hosts, IbfPortId, from)].peer].node,
                    seen, turns);
    }
    g_autofree bool *struck = g_new0(bool, ports);
    for (bool more = true; more;) {
        more = false;
        for (size_t a = 0; a < ports; a++) {
            bool waits = struck[a];
            for (size_t b = 0; b < ports && !waits; b++)
                waits = turns[a * ports + b] && !struck[b];
            more |= !waits;
            struck[a] |= !waits;
        }
    }
    return memchr(struck, 0, ports) != NULL;
}

static void changeover_agrees_with_a_plain_search(void)
{
    unsigned verdicts[IBF_CHANGEOVER_UNSAFE + 1] = {0};
    for (uint32_t seed = 1; seed <= 60; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .switches = 7, .ports = 8});
        const IbfFailOptions options = {.full = seed % 2, .route = {.lanes = 1}};
        g_autoptr(IbfRouting) routing = test_route(fabric, "balanced", &options.route);
        g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, &options, MUST);
        uint64_t state = seed;
        g_autoptr(GArray) damage = draw_damage(fabric, &state);
        g_auto(IbfDamaged) after = {0};
        IbfImpact impact;
        REQUIRE(study && ibf_fail_assess(study, damage, &impact, &after, MUST));
        CHECK_INT(impact.changeover != IBF_CHANGEOVER_SAFE, mixture_can_deadlock(&after));
        verdicts[impact.changeover]++;
    }
    CHECK(verdicts[IBF_CHANGEOVER_SAFE] && verdicts[IBF_CHANGEOVER_STAGED] &&
          verdicts[IBF_CHANGEOVER_UNSAFE]);
}

static void repair_of_a_tree_is_short_even_and_whole(void)
{
    g_autoptr(IbfFabric) fabric = shape_new("fattree:radix=8,hosts=128", 0);
    g_autoptr(IbfRouting) routing = test_route(fabric, "balanced", NULL);
    g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, NULL, MUST);
    g_autoptr(GArray) parts = ibf_parts_new(fabric, IBF_PART_LINK);
    REQUIRE(study);
    for (guint i = 0; i < parts->len; i += 17) {
        g_auto(IbfDamaged) after = {0};
        IbfImpact impact;
        REQUIRE(
            ibf_fail_assess(study, g_array_index(parts, IbfPart, i).damage, &impact, &after, MUST));
        g_auto(PlainVerdict) plain = plain_verdict(after.fabric, after.rerouted);
        CHECK_TEXT(impact.method, "repair");
        CHECK_INT(plain.non_shortest, 0);
        /* Three uplinks are left for four destinations, so one of them gets two: 2 x 124. */
        CHECK(plain.max_load <= 248);
        const IbfPlane *plane = shape_plane(after.fabric);
        IbfTables *tables = &after.rerouted->tables[0];
        g_auto(IbfTree) tree;
        ibf_tree_init(&tree, plane);
        for (uint32_t d = 0; d < plane->destination_count; d++) {
            for (uint16_t sw = 0; sw < plane->switch_count; sw++) {
                ibf_tree_follow(&tree, tables, &plane->destinations[d],
                                plane->destinations[d].column, &sw, 1);
                REQUIRE(!tree.broken);
            }
        }
    }
}

typedef struct {
    const IbfFabric *fabric;
    const GArray *parts;
    uint32_t most;
} Cutter;

/* Only hosts that are cut off count as harm here, so that nothing leads the search to the cut. */
static bool count_cut_off(void *data, const uint32_t *sets, uint32_t size, uint32_t count,
                          IbfImpact *impacts, GError **error G_GNUC_UNUSED)
{
    Cutter *cutter = data;
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(GArray) damage = ibf_damage_new();
        for (uint32_t k = 0; k < size; k++)
            g_array_append_vals(
                damage, g_array_index(cutter->parts, IbfPart, sets[i * size + k]).damage->data, 1);
        impacts[i].rerouted.cut_off = ibf_damage_cut_off(damage, cutter->fabric, NULL);
        cutter->most = MAX(cutter->most, impacts[i].rerouted.cut_off.hosts);
    }
    return true;
}

static void worst_finds_a_cut_that_no_smaller_set_hints_at(void)
{
    /* Two cliques of ten switches, each with one host, and three cables between them. */
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned a = 0; a < 20; a++) {
        g_string_append_printf(text, "Cougar H%u P1 SW_36 S%u P36\n", a, a);
        for (unsigned b = a + 1; b < 20; b++)
            if (a / 10 == b / 10 || (a >= 7 && b == a + 10))
                g_string_append_printf(text, "SW_36 S%u P%u SW_36 S%u P%u\n", a, b + 1, b, a + 1);
    }
    g_autoptr(IbfFabric) fabric = test_fabric(text->str);
    g_autoptr(GArray) parts = ibf_parts_new(fabric, IBF_PART_LINK);
    CHECK(!ibf_worst_is_exhaustive(parts->len, 3));
    for (uint32_t size = 2; size <= 4; size++) {
        Cutter cutter = {fabric, parts, 0};
        REQUIRE(ibf_worst_search(fabric, parts, size, count_cut_off, &cutter, MUST));
        CHECK_INT(cutter.most, size < 3 ? 0 : 10);
    }
}

const TestCase fail_tests[] = {
    TEST(increments_equal_fresh_analyses_on_irregular_fabrics),
    TEST(increments_equal_fresh_analyses_on_regular_fabrics),
    TEST(changeover_agrees_with_a_plain_search),
    TEST(repair_of_a_tree_is_short_even_and_whole),
    TEST(worst_finds_a_cut_that_no_smaller_set_hints_at),
    {0},
};
