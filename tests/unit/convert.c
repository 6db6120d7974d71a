/* The writers, and that what they write reads back. */
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/fabric.h"
#include "tests/support/cabling.h"

static const char *const plan_formats[] = {"topo", "cables", "csv", "xlsx", "graphml"};

/* A chip of a chassis may come back as a system of its own, under the chip's name. */
static const IbfNode *counterpart(const IbfFabric *fabric, const IbfNode *node,
                                  const IbfFabric *copy)
{
    g_autofree char *word = g_strdelimit(g_strdup(node->name), "/", '_');
    IbfNodeId id = ibf_fabric_find_node(copy, node->name);
    const char *names[] = {node->name, word, fabric->systems[node->system].name};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && id == IBF_NONE; i++)
        if (ibf_fabric_find_system(copy, names[i]) != IBF_NONE)
            id = copy->systems[ibf_fabric_find_system(copy, names[i])].first_node;
    REQUIRE(id != IBF_NONE);
    return &copy->nodes[id];
}

static void check_same_links(const IbfFabric *fabric, const IbfFabric *copy, bool with_rates)
{
    int ends = 0;
    for (IbfPortId id = 0; id < copy->port_count; id++)
        ends += copy->ports[id].peer != IBF_NONE;
    for (const IbfPort *port = fabric->ports; port < fabric->ports + fabric->port_count; port++) {
        if (port->peer == IBF_NONE)
            continue;
        ends--;
        const IbfPort *peer = &fabric->ports[port->peer];
        const IbfNode *node = counterpart(fabric, &fabric->nodes[port->node], copy);
        const IbfPort *same = &copy->ports[node->port0 + port->number];
        CHECK_INT(node->kind, fabric->nodes[port->node].kind);
        CHECK_INT(same->peer,
                  counterpart(fabric, &fabric->nodes[peer->node], copy)->port0 + peer->number);
        if (with_rates)
            CHECK_TEXT(ibf_rate_name(same->rate).text, ibf_rate_name(port->rate).text);
    }
    CHECK_INT(ends, 0);
}

static void random_fabrics_come_back(void)
{
    static const uint8_t widths[] = {1, 2, 4, 8, 12};
    for (uint32_t seed = 1; seed <= 25; seed++) {
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .islands = 1 + seed % 2});
        for (IbfPortId id = 0; id < fabric->port_count; id++) {
            const uint32_t link = MIN(id, fabric->ports[id].peer);
            fabric->ports[id].rate = (IbfRate){widths[link % 5], (uint8_t)(1 + link % 9), false};
        }
        for (size_t i = 0; i < G_N_ELEMENTS(plan_formats); i++) {
            test_context("seed %u, %s", seed, plan_formats[i]);
            g_autoptr(IbfFabric) copy = test_converted(fabric, plan_formats[i]);
            check_same_links(fabric, copy, strcmp(plan_formats[i], "cables") != 0);
        }
    }
}

static void typed_plans_keep_their_plugs(void)
{
    g_autoptr(IbfFabric) fabric =
        test_fabric("Gazelle G CFG: leaf2 = x, spine1=R\n"
                    " L1/P10 -12x-5G-> Reindeer S P3\n L3/P1 -> GZ H L8/P12\n"
                    "MQM9700 Q\n P64 -> HCA_mlx5_4 n mlx5_3/P2\n"
                    " P1 -> MQM9700 Q P2\n");
    g_autofree char *expected = test_links(fabric);
    for (size_t i = 0; i < G_N_ELEMENTS(plan_formats); i++) {
        test_context("%s", plan_formats[i]);
        g_autoptr(IbfFabric) copy = test_converted(fabric, plan_formats[i]);
        g_autofree char *found = test_links(copy);
        check_same_links(fabric, copy, false);
        if (strcmp(plan_formats[i], "cables") == 0)
            continue;
        CHECK_TEXT(found, expected);
        CHECK_TEXT(copy->systems[ibf_fabric_find_system(copy, "G")].config, "leaf2=R,spine1=R");
    }
}

static void an_edited_chassis_is_not_written_as_its_type(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("Gazelle G\n L1/P1 -> Lion a P1\n");
    ibf_fabric_disconnect(fabric, ibf_fabric_find_port(fabric, "G/spine1/U1/P1"));
    for (size_t i = 0; i < G_N_ELEMENTS(plan_formats); i++) {
        g_autoptr(IbfFabric) copy = test_converted(fabric, plan_formats[i]);
        check_same_links(fabric, copy, true);
    }
}

static void graphml_holds_everything(void)
{
    g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = 7, .lmc = 2});
    fabric->nodes[0] = (IbfNode){.name = fabric->nodes[0].name,
                                 .description = " <a> & \"b\"\t",
                                 .attributes = "x=1",
                                 .guid = 0xabc,
                                 .system_guid = 0xdef,
                                 .next_in_system = fabric->nodes[0].next_in_system,
                                 .vendor_id = 713,
                                 .device_id = 54000,
                                 .revision = 160,
                                 .port_count = fabric->nodes[0].port_count};
    for (IbfPortId id = 0; id <= fabric->nodes[0].port_count; id++)
        fabric->ports[id].guid = 0x123;
    fabric->ports[1].plug = "1/1/\"2\"";
    g_autoptr(IbfFabric) copy = test_converted(fabric, "graphml");
    REQUIRE(copy->port_count == fabric->port_count);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *a = &fabric->ports[id], *b = &copy->ports[id];
        CHECK(a->guid == b->guid && a->peer == b->peer && a->lid == b->lid && a->lmc == b->lmc &&
              g_strcmp0(a->plug, b->plug) == 0);
        const IbfNode *m = ibf_port_node(fabric, id), *n = ibf_port_node(copy, id);
        CHECK(!strcmp(m->name, n->name) && !g_strcmp0(m->description, n->description) &&
              !g_strcmp0(m->attributes, n->attributes) && m->guid == n->guid &&
              m->system_guid == n->system_guid && m->guid_made_up == n->guid_made_up &&
              m->vendor_id == n->vendor_id && m->device_id == n->device_id &&
              m->revision == n->revision && m->kind == n->kind);
    }
}

static void odd_names_stay_text(void)
{
    g_autoptr(IbfFabric) fabric =
        test_fabric("Switch,Port,Host,Port\n"
                    "=1+1,1,\"a \"\"b\"\", <c> & #d\",mlx5_0\n"
                    "=1+1,2,a b,mlx5_0\n=1+1,3,a_b,mlx5_0\n=1+1,4,#\\,ib0\n");
    g_autofree char *expected = test_links(fabric);
    for (size_t i = 2; i < G_N_ELEMENTS(plan_formats); i++) {
        g_autoptr(IbfFabric) copy = test_converted(fabric, plan_formats[i]);
        g_autofree char *found = test_links(copy);
        CHECK_TEXT(found, expected);
    }
    g_autoptr(GBytes) csv = test_written(fabric, "csv", NULL),
                      dot = test_written(fabric, "dot", NULL);
    CHECK_CONTAINS(g_bytes_get_data(csv, NULL), "\n2,'=1+1,P1,");
    CHECK_CONTAINS(g_bytes_get_data(dot, NULL), "label=\"a \\\"b\\\", <c> &amp; #d\"");
    CHECK_CONTAINS(g_bytes_get_data(dot, NULL), "label=\"#\\\\\"");
    g_autoptr(IbfFabric) words = test_converted(fabric, "topo");
    CHECK_INT(words->system_count, 5);
    CHECK_INT(words->ports[ibf_fabric_find_port(words, "a_b/mlx5_0/P1")].peer, 3);
    CHECK_INT(words->ports[ibf_fabric_find_port(words, "a_b-2/mlx5_0/P1")].peer, 2);
}

static void losses_are_told(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("SW_4 idle\nSW_4 S\n P1 -4x-50G-> HCA_1 a P1\n"
                                              " P2 -> HCA_1 r P1\n");
    fabric->nodes[ibf_fabric_find_node(fabric, "r/U1")].kind = IBF_NODE_ROUTER;
    fabric->nodes[0].description = "spare";
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    g_autoptr(GBytes) bytes = test_written(fabric, "cables", losses);
    CHECK_TEXT(g_bytes_get_data(bytes, NULL), "SW_4 S P1 HCA_1 a U1/P1\n");
    g_autofree char *told = ibf_findings_to_text(losses);
    CHECK_TEXT(told,
               "warning: routers are left out, with their cables (1 router) [not-written]\n"
               "warning: systems without a cable are left out (1 system) [not-written]\n"
               "warning: link rates are left out (1 cable) [not-written]\n"
               "note: GUIDs, LIDs and node descriptions are left out (1 node) [not-written]\n");
}

static void check_slurm(const char *text, const char *expected)
{
    g_autoptr(IbfFabric) fabric =
        strchr(text, '\n') ? test_fabric(text) : ibf_fabric_read(text, NULL, MUST);
    REQUIRE(fabric);
    g_autoptr(GBytes) bytes = test_written(fabric, "slurm", NULL);
    CHECK_TEXT(strchr(g_bytes_get_data(bytes, NULL), '\n') + 1, expected);
}

static void slurm_gets_a_tree(void)
{
    check_slurm(
        "SW_16 s\n P1 -> Lion n9 P1\n P2 -> Lion n10 P1\n P3 -> Lion n12 P1\n P4 -> Lion m P1\n"
        " P5 -> Lion g09 P1\n P6 -> Lion g10 P1\n P7 -> Lion g1 P1\n P8 -> Lion k1 P1\n",
        "SwitchName=s Nodes=g[1,09-10],k1,m,n[9-10,12]\n");
    check_slurm(
        "SW_4 a\n P1 -> Lion n1 P1\nSW_4 b\n P1 -> Lion n2 P1\nLion n3\n P1 -> Lion n4 P1\n",
        "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\nSwitchName=back-to-back Nodes=n[3-4]\n");
    g_autoptr(GString) tree = g_string_new("SW_8 top1\n P8 -> Lion admin P1\n");
    for (unsigned leaf = 1; leaf <= 4; leaf++)
        g_string_append_printf(
            tree,
            "SW_8 leaf%u\n P1 -> Lion n%u P1\n P2 -> Lion n%u P1\n P3 -> Lion n%u P2\n"
            " P7 -> SW_8 top1 P%u\n P8 -> SW_8 top2 P%u\n",
            leaf, 2 * leaf - 1, 2 * leaf, 9 - 2 * leaf, leaf, leaf);
    check_slurm(tree->str, "SwitchName=top1-hosts Nodes=admin\nSwitchName=leaf1 Nodes=n[1-2]\n"
                           "SwitchName=leaf2 Nodes=n[3-4]\nSwitchName=leaf3 Nodes=n[5-6]\n"
                           "SwitchName=leaf4 Nodes=n[7-8]\n"
                           "SwitchName=top1 Switches=leaf[1-4],top1-hosts\n");
    check_slurm("clusters/FourRails.topo", "SwitchName=rail1 Nodes=gpu[01-16]\n");
}

static void other_tools_graphs_are_read(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric(
        "<graphml><key id='d0' attr.name='label'/><key id='d1' "
        "attr.name='speed'><default>200G</default>"
        "</key><graph edgedefault='directed'><node id='g'><graph edgedefault='directed'>"
        "<node id='0'><data key='d0'>a &amp; b</data></node></graph></node><node id='1'/><node "
        "id='2'/>"
        "<edge source='0' target='1'/><edge source='1' target='0'/>"
        "<edge source='2' target='1' targetport='1'><data key='d1'><![CDATA[4x EDR]]></data></edge>"
        "</graph></graphml>");
    g_autofree char *links = test_links(fabric);
    CHECK_TEXT(links, "1/P1 2/U1/P1 4x EDR\n1/P2 a & b/U1/P1 4x HDR\n");
    CHECK(ibf_findings_find(fabric->findings, "guessed-kind"));
    static const char *const cases[][2] = {
        {"<graphml><node id='a'/>\n<edge source='a' target='b'/></graphml>",
         "in:2: 'b' is no node"},
        {"<graphml><node id='a'/><node id='a'/></graphml>", "a second node with the id 'a'"},
        {"<graphml><node id='a'/><hyperedge/></graphml>", "a cable has two ends"},
        {"<graphml><node id='a'>\n", "not well-formed XML"},
        {"<!DOCTYPE graphml [<!ENTITY e 'x'>]><graphml><node id='&e;'/></graphml>", "own entities"},
        {"<graphml></graphml>", "the graph has no node"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = test_refusal(cases[i][0]);
        CHECK_CONTAINS(message, cases[i][1]);
    }
}

const TestCase convert_tests[] = {
    TEST(random_fabrics_come_back),
    TEST(typed_plans_keep_their_plugs),
    TEST(an_edited_chassis_is_not_written_as_its_type),
    TEST(graphml_holds_everything),
    TEST(odd_names_stay_text),
    TEST(losses_are_told),
    TEST(slurm_gets_a_tree),
    TEST(other_tools_graphs_are_read),
    {0},
};
