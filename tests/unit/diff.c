#include "analysis/diff/diff.h"

#include <string.h>

#include "ibsim/base/text/json.h"
#include "tests/support/cabling.h"

enum {
    SEEDS = 15
};

static IbfDiff *diff_of(const IbfFabric *planned, const IbfFabric *found)
{
    IbfDiff *diff = ibf_diff_new(planned, found, NULL, MUST);
    REQUIRE(diff);
    return diff;
}

static void check_told(const char *planned_text, const char *found_text, const char *expected)
{
    g_autoptr(IbfFabric) planned = test_fabric(planned_text), found = test_fabric(found_text);
    g_autoptr(IbfDiff) diff = diff_of(planned, found);
    g_autofree char *told = ibf_findings_to_text(ibf_diff_findings(diff));
    CHECK_TEXT(told, expected);
}

static const char plan[] = "SW_8 leaf1\n P1 -4x-50G-> HCA_1 n1 P1\n P2 -> HCA_1 n2 P1\n"
                           " P7 -> SW_8 top1 P1\n P8 -> SW_8 top2 P1\n"
                           "SW_8 leaf2\n P1 -> HCA_1 n3 P1\n P2 -> HCA_1 n4 P1\n"
                           " P7 -> SW_8 top1 P2\n P8 -> SW_8 top2 P2\n";

static void each_mistake_is_told_once(void)
{
    /* Two replacements in the plan's text, and what is then told. */
    static const struct {
        const char *from, *to, *also_from, *also_to, *told;
    } cases[] = {
        {"n1 ", "N1.example.org ", "", "", ""},
        {" P2 -> HCA_1 n2 P1\n", "", "", "",
         "fault: server n2 is missing (1 cable, to leaf1/P2) [missing-device]\n"},
        {" P7 -> SW_8 top1 P2\n", "", "", "",
         "fault: the cable between top1/P2 and leaf2/P7 is missing or down [missing-cable]\n"},
        {"SW_8 leaf2\n", "SW_8 leaf2\n P6 -> SW_8 leaf1 P6\n", "", "",
         "fault: the cable between leaf1/P6 and leaf2/P6 is not in the plan [extra-cable]\n"},
        {"P2 -> HCA_1 n2", "P3 -> HCA_1 n2", "", "",
         "fault: the cable from n2/U1/P1 is in leaf1/P3; move it to leaf1/P2 [wrong-port]\n"},
        {"n2 P1", "n2 P2", "", "",
         "fault: the cable from leaf1/P2 is in n2/U1/P2; move it to n2/U1/P1 [wrong-port]\n"},
        {"P7 -> SW_8 top1 P2", "P6 -> SW_8 top1 P5", "", "",
         "fault: the cable between top1/P5 and leaf2/P6 should be between top1/P2 and leaf2/P7 "
         "[wrong-port]\n"},
        {"P7 -> SW_8 top1 P1", "P8 -> SW_8 top1 P1", "P8 -> SW_8 top2 P1", "P7 -> SW_8 top2 P1",
         "fault: the cables in leaf1/P7 and leaf1/P8 are swapped: the first should lead to "
         "top1/P1, "
         "the second to top2/P1 [swapped-cables]\n"},
        {"n4", "n9", "", "", "fault: n9 is cabled where n4 should be [wrong-device]\n"},
        {" P8 -> SW_8 top2 P1\n", "", " P8 -> SW_8 top2 P2\n", "",
         "fault: switch top2 is missing (2 cables, one to leaf1/P8) [missing-device]\n"},
        {"-4x-50G->", "-1x-50G->", "", "",
         "fault: the cable between leaf1/P1 and n1/U1/P1 runs at 1x HDR, but is planned at 4x HDR "
         "[slow-link]\n"},
        {"P2 -> HCA_1 n2", "P2 -1x-100G-> HCA_1 n2", "", "",
         "fault: the cable between leaf1/P2 and n2/U1/P1 runs at 1x NDR, though its plugs can do "
         "4x "
         "[slow-link]\n"},
        {"-4x-50G->", "-2x-100G->", "P2 -> HCA_1 n2", "P2 -4x-25G-> HCA_1 n2", ""},
        {"-4x-50G->", "-4x-100G->", "", "", "note: faster than planned: 1 link [fast-link]\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("case %zu", i);
        g_autoptr(GString) found = g_string_new(plan);
        REQUIRE(g_string_replace(found, cases[i].from, cases[i].to, 1));
        REQUIRE(!*cases[i].also_from ||
                g_string_replace(found, cases[i].also_from, cases[i].also_to, 1));
        check_told(plan, found->str, cases[i].told);
    }
}

static void boxes_are_told_whole(void)
{
    check_told(plan,
               "SW_8 leaf1\n P1 -> HCA_1 n1 P1\n P2 -> HCA_1 n2 P1\n"
               " P7 -> SW_8 top1 P1\n P8 -> SW_8 top2 P1\n",
               "fault: switch leaf2 is missing (4 cables, one to n3/U1/P1), and with it 2 adapters "
               "behind it [missing-device]\n");
    check_told(
        "Gazelle G\n L1/P1 -> Lion a P1\n",
        "Gazelle G CFG: spine2=R,leaf3/U1=R\n L1/P1 -> Lion a P1\n",
        "fault: chip G/leaf3/U1 is missing (4 links, one to G/leaf3/U4/P4) [missing-device]\n"
        "fault: board spine2 of G is missing (3 chips, 24 links) [missing-device]\n");
    g_autoptr(GString) exchanged = g_string_new(plan);
    g_string_replace(exchanged, "leaf1", "leafX", 1);
    g_string_replace(exchanged, "leaf2", "leaf1", 1);
    g_string_replace(exchanged, "leafX", "leaf2", 1);
    check_told(plan, exchanged->str,
               "fault: leaf1/U1 and leaf2/U1 have each other's cables, on 4 ports; or each other's "
               "names [swapped-devices]\n");
}

static void rails_are_checked_under_any_names(void)
{
    static const char rails[] = "HCA_2 g\n U1/P1 -> SW_4 r1 P1\n U2/P1 -> SW_4 r2 P1\n";
    static const char header[] = "Switch,Port,Host,Port\n";
    static const char swapped[] = "fault: the cables in g/U1/P1 and g/U2/P1 are swapped: the first "
                                  "should lead to r1/P1, the second to r2/P1 [swapped-cables]\n";
    static const char by_order[] =
        "note: the two files name adapters differently; in 1 server they "
        "were paired in the order of their names [paired-by-order]\n";
    static const char *const cases[][3] = {
        {"r1,1,g,mlx5_0\nr2,1,g,mlx5_1\n", "", ""},
        {"r1,1,g,mlx5_1\nr2,1,g,mlx5_0\n", swapped, ""},
        {"r1,1,g,mlx5_1\nr2,1,g,mlx5_10\n", "", by_order},
        {"r1,1,g,ibp141s0\nr2,1,g,ibp75s0\n", swapped, by_order},
        {"r1,1,g,1\nr2,1,g,2\n", "", by_order},
        {"r1,1,g,2\nr2,1,g,1\n", swapped, by_order},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("case %zu", i);
        g_autofree char *found = g_strconcat(header, cases[i][0], NULL);
        g_autofree char *expected = g_strconcat(cases[i][1], cases[i][2], NULL);
        check_told(rails, found, expected);
    }
}

static void labels_are_compared_where_they_can_be(void)
{
    static const char chassis[] = "Gazelle core\n L1/P1 -> SW_8 leaf P1\n L2/P1 -> SW_8 leaf P2\n"
                                  " L3/P1 -> SW_8 leaf P3\n";
    check_told("Leaf,Port,Spine,Port\nleaf,1,core,Blade 1_Port 1\nleaf,2,core,Blade 2_Port 1\n"
               "leaf,3,core,Blade 3_Port 2\n",
               chassis,
               "fault: the cable from leaf/P3 is in core/L3/P1; move it to core/Blade 3_Port 2 "
               "[wrong-port]\n");
    check_told(
        "Leaf,Port,Spine,Port\nleaf,1,core,A\nleaf,2,core,B\nleaf,4,core,C\n", chassis,
        "fault: the cable between core/L3/P1 and leaf/P3 should be between core/C and leaf/P4 "
        "[wrong-port]\n"
        "undetermined: the two files do not name the plugs of 1 switch alike, such as core; there "
        "a "
        "cable in any plug counts as right [plugs-unchecked]\n");
}

static void labels_lead_on_to_nameless_hosts(void)
{
    check_told("Switch,Port,Host,HCA\nsw,IB1/1,a,ib0\nsw,IB1/2,b,ib0\nsw,IB1/3,c,ib0\n",
               "SW_4 sw\n P1 -> Lion a P1\n P2 -> Lion b P1\n P3 -> Lion H-00000000000000a1 P1\n",
               "");
}

static void labels_without_names_are_refused(void)
{
    g_autoptr(IbfFabric) planned = test_fabric("Leaf,Port,Spine,Port\ns,A,t,A\nt,B,u,A\nu,B,v,A\n");
    g_autoptr(IbfFabric) found = test_fabric("Leaf,Port,Spine,Port\ns,1,x,1\nx,2,y,1\ny,2,z,1\n");
    GError *error = NULL;
    CHECK(!ibf_diff_new(planned, found, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "have neither port numbers nor names");
}

static uint32_t draw(GRand *random, uint32_t count)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)count);
}

typedef enum {
    KEEP_NOTHING,
    KEEP_HOST_NAMES,
    KEEP_GUIDS,
} Kept;

/* The same cables between nodes in another order, each a system named as a dump without
 * descriptions would name it. */
static IbfFabric *disguise(const IbfFabric *fabric, GRand *random, Kept kept)
{
    g_autofree IbfNodeId *order = g_new0(IbfNodeId, fabric->node_count);
    g_autofree IbfPortId *port0 = g_new0(IbfPortId, fabric->node_count);
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const uint32_t place = draw(random, id + 1);
        order[id] = order[place];
        order[place] = id;
    }
    IbfFabric *copy = ibf_fabric_new();
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const IbfNode *node = &fabric->nodes[order[id]];
        g_autofree char *nameless = g_strdup_printf("X-%016x", id);
        const bool named = kept == KEEP_HOST_NAMES && node->kind == IBF_NODE_ADAPTER;
        const char *name = named ? fabric->systems[node->system].name : nameless;
        IbfSystemId system = ibf_fabric_find_system(copy, name);
        system = system != IBF_NONE ? system : ibf_fabric_add_system(copy, name, NULL, MUST);
        REQUIRE(ibf_fabric_add_node(copy, system, named ? ibf_chip_name(fabric, node) : "U1",
                                    node->kind, node->port_count, MUST) == id);
        port0[order[id]] = copy->nodes[id].port0;
        copy->nodes[id].guid = kept == KEEP_GUIDS ? node->guid : id + 1;
        copy->nodes[id].guid_made_up = false;
    }
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer != IBF_NONE && port->peer > id) {
            const IbfPort *peer = &fabric->ports[port->peer];
            REQUIRE(ibf_fabric_connect(copy, port0[port->node] + port->number,
                                       port0[peer->node] + peer->number, port->rate, MUST));
        }
    }
    return copy;
}

static IbfPortId cabled_port(const IbfFabric *fabric, GRand *random)
{
    for (;;) {
        const IbfPortId port = draw(random, fabric->port_count);
        if (fabric->ports[port].peer != IBF_NONE)
            return port;
    }
}

/* Pulls or swaps some cables. Returns how many of the original links are left. */
static uint32_t damage(IbfFabric *fabric, const IbfFabric *original, GRand *random, unsigned count)
{
    while (count-- > 0) {
        const IbfPortId a = cabled_port(fabric, random), c = cabled_port(fabric, random);
        const IbfPort first = fabric->ports[a], second = fabric->ports[c];
        ibf_fabric_disconnect(fabric, a);
        if (a == c || first.peer == c || draw(random, 3) == 0)
            continue;
        ibf_fabric_disconnect(fabric, c);
        REQUIRE(ibf_fabric_connect(fabric, a, second.peer, first.rate, MUST));
        REQUIRE(ibf_fabric_connect(fabric, c, first.peer, second.rate, MUST));
    }
    uint32_t ends = 0;
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        ends += fabric->ports[id].peer != IBF_NONE &&
                fabric->ports[id].peer == original->ports[id].peer;
    return ends / 2;
}

/* Every link that is not in place must be in some finding. */
static void check_all_told(const IbfDiff *diff)
{
    for (int side = 0; side < 2; side++) {
        g_autoptr(json_t) links = json_object();
        for (uint32_t i = 0; i < ibf_findings_count(ibf_diff_findings(diff)); i++) {
            const IbfFinding *finding = ibf_findings_get(ibf_diff_findings(diff), i);
            IBF_EACH_JSON (link, json_object_get(finding->evidence, side ? "found" : "planned")) {
                const char *a = json_string_value(json_array_get(link, 0));
                const char *b = json_string_value(json_array_get(link, 1));
                json_object_set(links, strcmp(a, b) < 0 ? a : b, json_null());
            }
        }
        /* A cable from an absent switch to itself goes without saying. */
        if (!ibf_findings_find(ibf_diff_findings(diff), side ? "extra-device" : "missing-device"))
            CHECK_INT(json_object_size(links),
                      (side ? diff->summary.found : diff->summary.planned).links -
                          diff->summary.links_right);
    }
}

/* With neither GUIDs nor names to go by, the search may miss the shortest list of mistakes. Is true
 * if it did. In all other cases that is a failure. */
static bool check_damage_is_found(IbfFabric *planned, uint32_t seed, unsigned mistakes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (IbfNodeId id = 0; id < planned->node_count; id++)
        planned->nodes[id].guid_made_up = false;
    g_autoptr(IbfFabric) damaged = ibf_fabric_copy(planned);
    const uint32_t left = damage(damaged, planned, random, mistakes);
    bool missed = false;
    for (Kept kept = KEEP_NOTHING; kept <= KEEP_GUIDS; kept++) {
        test_context("%s, seed %u, %u mistakes, kept %d", planned->source, seed, mistakes, kept);
        g_autoptr(IbfFabric) found = disguise(damaged, random, kept);
        g_autoptr(IbfDiff) diff = diff_of(planned, found);
        check_all_told(diff);
        CHECK_INT(ibf_findings_have_fault(ibf_diff_findings(diff)),
                  diff->summary.links_right < diff->summary.planned.links);
        /* Without GUIDs, a shorter story than the true one may fit. */
        if (kept == KEEP_NOTHING && mistakes)
            missed = diff->summary.links_right < left;
        else if (kept == KEEP_GUIDS || diff->summary.links_right < left)
            CHECK_INT(diff->summary.links_right, left);
    }
    return missed;
}

static void regular_fabrics_get_the_shortest_story(void)
{
    static const char *const designs[] = {
        "fattree:radix=8,hosts=32",        "fattree:radix=8,hosts=128",
        "fattree:radix=12,hosts=300",      "clusters/FourRails.topo",
        "clusters/DualPlane.topo",         "torus:dims=4x4x4,hosts=2",
        "clusters/FullCbbReindeer.cables",
    };
    unsigned missed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_autoptr(IbfFabric) planned = ibf_fabric_read(designs[i], NULL, MUST);
        REQUIRE(planned);
        for (uint32_t seed = 0; seed < SEEDS; seed++)
            missed += check_damage_is_found(planned, seed, seed % 5);
    }
    CHECK(missed <= 1);
}

static void irregular_fabrics_get_the_shortest_story(void)
{
    unsigned missed = 0;
    for (uint32_t seed = 1; seed <= 7 * SEEDS; seed++) {
        g_autoptr(IbfFabric) planned = test_random_fabric((TestShape){
            .seed = seed, .switches = 8 + seed % 30, .islands = 1 + seed % 2, .ports = 12});
        missed += check_damage_is_found(planned, seed, seed % 3);
    }
    CHECK(missed <= 1);
}

static void guids_tell_renamed_from_replaced(void)
{
    g_autoptr(IbfFabric) before = test_fabric(plan);
    g_autoptr(GString) text = g_string_new(plan);
    g_string_replace(text, "n4", "n9", 1);
    g_autoptr(IbfFabric) after = test_fabric(text->str);
    for (IbfNodeId id = 0; id < before->node_count; id++) {
        before->nodes[id].guid = after->nodes[id].guid = id + 1;
        before->nodes[id].guid_made_up = after->nodes[id].guid_made_up = false;
    }
    after->nodes[0].guid = 0xff;
    g_autoptr(IbfDiff) diff = diff_of(before, after);
    g_autofree char *told = ibf_findings_to_text(ibf_diff_findings(diff));
    CHECK_TEXT(told, "warning: leaf1/U1 has been replaced: its GUID was 0x0000000000000001, and is "
                     "0x00000000000000ff [replaced]\n"
                     "warning: n4 is now called n9 [renamed]\n");
}

static void ids_out_of_range_name_no_node(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("SW_4 sw\n P1 -> Lion a P1\n P2 -> Lion b P1\n");
    g_autoptr(IbfDiff) diff = diff_of(fabric, fabric);
    CHECK_INT(ibf_diff_found_node(diff, 1), 1);
    CHECK_INT(ibf_diff_found_node(diff, fabric->node_count), IBF_NONE);
    const IbfDiffOptions options = {&(IbfAnchor){0, fabric->node_count}, .anchor_count = 1};
    GError *error = NULL;
    CHECK(!ibf_diff_new(fabric, fabric, &options, &error));
    CHECK_ERROR(&error, IBF_ERROR_USAGE, "anchor 1 names no node");
}

const TestCase diff_tests[] = {
    TEST(each_mistake_is_told_once),
    TEST(boxes_are_told_whole),
    TEST(rails_are_checked_under_any_names),
    TEST(labels_are_compared_where_they_can_be),
    TEST(labels_lead_on_to_nameless_hosts),
    TEST(labels_without_names_are_refused),
    TEST(regular_fabrics_get_the_shortest_story),
    TEST(irregular_fabrics_get_the_shortest_story),
    TEST(guids_tell_renamed_from_replaced),
    TEST(ids_out_of_range_name_no_node),
    {0},
};
