/* The oddities of dumps, one at a time. */
#include "tests/support/dumps.h"

#include <string.h>

#include "ibsim/base/text/scan.h"
#include "ibsim/base/text/text.h"
#include "ibsim/fabric.h"

#define LEAF "\"S-00000000000000a1\""
#define HOST "\"H-00000000000000b1\""

static const IbfPort *port_called(const IbfFabric *fabric, const char *name)
{
    test_context("%s", name);
    const IbfPortId port = ibf_fabric_find_port(fabric, name);
    REQUIRE(port != IBF_NONE);
    return &fabric->ports[port];
}

static void check_peer(const IbfFabric *fabric, const char *port, const char *peer,
                       const char *rate)
{
    const IbfPort *end = port_called(fabric, port);
    REQUIRE(end->peer != IBF_NONE);
    g_autofree char *name = ibf_fabric_port_name(fabric, end->peer);
    CHECK_TEXT(name, peer);
    CHECK_TEXT(ibf_rate_name(end->rate).text, rate);
}

static const char *message_of(const IbfFindings *findings, const char *code)
{
    const IbfFinding *finding = ibf_findings_find(findings, code);
    return finding ? finding->message : "none";
}

static guint host_count(const IbfFabric *fabric)
{
    g_autoptr(GArray) hosts = test_hosts(fabric);
    return hosts->len;
}

static void check_refusal(const char *text, const char *part)
{
    g_autofree char *message = test_refusal(text);
    CHECK_CONTAINS(message, part);
}

typedef struct {
    const char *description;
    unsigned system_guid;
    const char *name; /* the one that it must get */
} Leaf;

/* Nodes with GUIDs from 0xb1 up, each on a port of one switch. */
static char *star(const char *kind, const Leaf *leaves, unsigned count)
{
    const int letter = kind[0] == 'C' ? 'H' : kind[0];
    GString *text = g_string_new("Switch 40 " LEAF " # \"hub\"\n");
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "[%u] \"%c-%016x\"[1]\n", i + 1, letter, 0xb1 + i);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(
            text, "\nsysimgguid=0x%x\n%s 2 \"%c-%016x\" # \"%s\"\n[1] " LEAF "[%u]\n",
            leaves[i].system_guid, kind, letter, 0xb1 + i, leaves[i].description, i + 1);
    return g_string_free(text, FALSE);
}

static IbfFabric *check_names(const char *kind, const Leaf *leaves, unsigned count)
{
    g_autofree char *text = star(kind, leaves, count);
    IbfFabric *fabric = test_fabric(text);
    for (unsigned i = 0; i < count; i++)
        CHECK_TEXT(fabric->nodes[i + 1].name, leaves[i].name);
    return fabric;
}

static void adapters_are_grouped_into_servers(void)
{
    static const Leaf adapters[] = {
        {"n1 HCA-2", 0, "n1/U2"},
        {" N1  mlx5_3 ", 0, "n1/mlx5_3"},
        {"MT4123 ConnectX6   Mellanox Technologies", 7, "n2/U2"},
        {"n2 HCA-1", 7, "n2/U1"},
        {"n3 HCA-1 (old card)", 7, "n3/U1"},
        {"MT4123 ConnectX6   Mellanox Technologies", 0, "H-00000000000000b6/U1"},
        {"MT4123 ConnectX6   Mellanox Technologies", 8, "H-00000000000000b7/U1"},
        {"MT4123 ConnectX6   Mellanox Technologies", 8, "H-00000000000000b7/U2"},
        {"localhost HCA-1", 0, "localhost-00000000000000b9/U1"},
        {"localhost HCA-2", 0, "localhost-00000000000000ba/U2"},
        {"fresh mlx5_0", 0, "fresh-00000000000000bb/mlx5_0"},
        {"fresh mlx5_0", 0, "fresh-00000000000000bc/mlx5_0"},
        {"rack1 node7", 0, "rack1 node7/U1"},
        {"rack1 node8", 0, "rack1 node8/U1"},
        {"say \"hi\" # lid 3", 0, "say \"hi\" # lid 3/U1"},
        {"", 0, "H-00000000000000c0/U1"},
        {"Mellanox Technologies Aggregation Node", 0, "hub/AN"},
    };
    g_autoptr(IbfFabric) fabric = check_names("Ca", adapters, G_N_ELEMENTS(adapters));
    CHECK_INT(host_count(fabric), G_N_ELEMENTS(adapters) - 1);
    CHECK_CONTAINS(message_of(fabric->findings, "shared-name"), "2 systems are called 'localhost'");
}

static void switches_are_grouped_into_chassis(void)
{
    static const Leaf chips[] = {
        {"MF0;core:MCS8500/L07/U2", 0, "core/L07/U2"},
        {"MF0;core:MCS8500/S03/U1", 0, "core/S03/U1"},
        {"MF0;edge:NEW9999/U1", 0, "edge/U1"},
        {"QLogic 12800-40 GUID=0x0006 L101", 0, "QLogic-12800-40-0006/L101"},
        {"QLogic 12800-40 GUID=0x0006 S201A", 0, "QLogic-12800-40-0006/S201A"},
        {"big MT47396 Infiniscale-III Mellanox Technologies", 1, "big/U1"},
        {"big MT47396 Infiniscale-III Mellanox Technologies", 2, "big/U2"},
        {"Quantum Mellanox Technologies", 3, "S-00000000000000b8/U1"},
        {"Quantum Mellanox Technologies", 3, "S-00000000000000b8/U2"},
        {"director L1", 4, "director/L1"},
        {"director S1", 4, "director/S1"},
        {"left", 5, "left/U1"},
        {"right", 5, "right/U1"},
        {"old/leaf2/U3", 0, "old/leaf2/U3"},
    };
    g_autoptr(IbfFabric) fabric = check_names("Switch", chips, G_N_ELEMENTS(chips));
    check_peer(fabric, "hub/P1", "core/L07/U2/P1", "unknown");
    check_peer(fabric, "hub/P3", "edge/P1", "unknown");
}

static void addresses_are_taken_as_recorded(void)
{
    g_autoptr(IbfFabric) fabric =
        test_fabric("Switch 8 " LEAF " # \"leaf\" enhanced port 0 lid 7 lmc 0\n"
                    "[3] " HOST "[2](1234) # \"n1 HCA-1\" lid 10 2xNDR s=4 w=2 v=4\n"
                    "[4] \"R-00000000000000c1\"[1](c2) # \"gate\" lid 3 4xZDR\n"
                    "vendid=0x0002c9\ndevid=0x1021\n"
                    "Ca 2 " HOST " # \"n1 HCA-1\"\n"
                    "[2](1234) " LEAF "[3] # lid 10 lmc 1 \"leaf\" lid 7 2xNDR\n"
                    "Rt 1 \"R-00000000000000c1\" # \"gate\"\n"
                    "[1](c2) " LEAF "[4] # lid 3 lmc 0 \"leaf\" lid 7 4xZDR\n");
    const IbfPort *host = port_called(fabric, "n1/U1/P2");
    CHECK_INT(host->guid, 0x1234);
    CHECK_INT(host->lid, 10);
    CHECK_INT(host->lmc, 1);
    CHECK_INT(fabric->nodes[host->node].device_id, 0x1021);
    CHECK_INT(fabric->ports[0].lid, 7);
    CHECK_INT(host_count(fabric), 1);
    check_peer(fabric, "leaf/P3", "n1/U1/P2", "2x NDR");
    check_peer(fabric, "leaf/P4", "gate/U1/P1", "4x unknown");
    CHECK_CONTAINS(message_of(fabric->findings, "unknown-rate"), "in:3: 'ZDR'");
}

static void panel_labels_become_plugs(void)
{
    g_autoptr(IbfFabric) labelled = test_fabric(
        "# This database file was automatically generated by IBDIAG\n"
        "Switch 65 " LEAF " # \"MF0;leaf:MQM9700/U1\" enhanced port 0 lid 7 lmc 0\n"
        "[14](1/7/2) " HOST "[1](1)(00000000000000b2) # \"n1 mlx5_0\" lid 9 4xNDR\n"
        "Ca 1 " HOST " # \"n1 mlx5_0\"\n"
        "[1](1)(00000000000000b2) " LEAF "[14](1/7/2) # lid 9 lmc 0 \"leaf\" lid 7 4xNDR\n");
    check_peer(labelled, "n1/mlx5_0/P1", "leaf/1/7/2", "4x NDR");
    CHECK_INT(port_called(labelled, "leaf/1/7/2")->number, 14);
    CHECK_INT(port_called(labelled, "n1/mlx5_0/P1")->guid, 0xb2);

    g_autoptr(IbfFabric) grouped = test_fabric(
        "Chassis 1 (guid 0x99)\n\n# Spine Nodes\n"
        "switchguid=0xa2(a2) # ISR9096 Spine 2 Chip 1\n"
        "Switch 24 \"S-00000000000000a2\" # \"ISR9096 Voltaire sFB-4\" base port 0 lid 2\n"
        "[1] " LEAF "[1] # \"x\" lid 7 4xSDR\n"
        "switchguid=0xa1(a1) # ISR9096 Line 3 Chip 2\n"
        "Switch 24 " LEAF " # \"ISR9096 Voltaire sLB-24\" base port 0 lid 7 lmc 0\n"
        "[1] \"S-00000000000000a2\"[1] # \"x\" lid 2 4xSDR\n"
        "[13][ext 6] " HOST "[1](b2) # \"n1 HCA-1\" lid 9 4xSDR\n"
        "\nNon-Chassis Nodes\n"
        "Ca 1 " HOST " # \"n1 HCA-1\"\n"
        "[1](b2) " LEAF "[13][ext 6] # lid 9 lmc 0 \"x\" lid 7 4xSDR\n");
    check_peer(grouped, "n1/U1/P1", "ISR9096/L3/P6", "4x SDR");
    check_peer(grouped, "ISR9096/L3/U2/P1", "ISR9096/S2/U1/P1", "4x SDR");
    CHECK_INT(ibf_findings_count(grouped->findings), 0);
}

static void net_files_need_very_little(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("Switch 8 \"A\" # the only one\n"
                                              "[1] \"x\"\n[2] \"y\" [2] w=12 s=2\n\n"
                                              "Hca 2 \"x\"\nHca 2 \"y\"\n[2] \"A\"[2]\n");
    check_peer(fabric, "A/P1", "x/U1/P1", "unknown");
    check_peer(fabric, "A/P2", "y/U1/P2", "12x DDR");
    CHECK(fabric->nodes[0].guid_made_up);
    CHECK_INT(ibf_findings_count(fabric->findings), 0);
}

static void mistakes_are_refused_by_line(void)
{
    check_refusal("Switch 8 \"A\"\n[1] \"typo\"[1]\n", "in:2: there is no node \"typo\"");
    check_refusal("Switch 8 \"A\"\n[9] \"x\"[1]\nHca 1 \"x\"\n",
                  "in:2: there is no port 9: line 1");
    check_refusal("Switch 8 \"A\"\n[0] \"x\"[1]\nHca 1 \"x\"\n", "in:2: a link joins ports 1 to");
    check_refusal("Switch 255 \"A\"\n", "in:1: a node may have at most 254 ports");
    check_refusal("Switch 8 \"A\"\nSwitch 8 \"A\"\n", "in:2: line 1 has a node \"A\" already");
    check_refusal("Switch 8 \"A\"\n[1] x[1]\nHca 1 \"x\"\n", "in:2: this line is damaged");
    check_refusal("[1] \"x\"[1]\nHca 1 \"x\"\n", "in:1: this port belongs to no node");
    check_refusal("Switch 8 \"A\"\ninclude \"more\"\n", "in:2: ibsim's include");
    check_refusal("Switch 8 \"A\"\n[1] \"x\"[1]\n[2] \"x\"[1]\nHca 1 \"x\"\n",
                  "in:3: the link from A/P2 to x/U1/P1 needs a port that line 2 links elsewhere");
    check_refusal("START_NODES\nNodeGUID,NodeType\n0x1,2\nEND_NODES\n", "no section LINKS");
    check_refusal("START_NODES\nNodeGUID\nEND_NODES\n",
                  "in:2: section NODES has no column NodeType");
}

static void no_host_is_lost_to_a_duplicate_guid(void)
{
    static const char head[] = "Switch 8 " LEAF " # \"leaf\" base port 0 lid 7 lmc 0\n"
                               "[1] " HOST "[1](b2) # \"n1 HCA-1\" lid 1 4xEDR\n"
                               "[2] " HOST "[1](b2) # \"n2 HCA-1\" lid 2 4xEDR\n"
                               "Ca 1 " HOST " # \"n1 HCA-1\"\n"
                               "[1](b2) " LEAF "[1] # lid 1 lmc 0 \"leaf\" lid 7 4xEDR\n";
    g_autoptr(IbfFabric) once = test_fabric(head);
    CHECK_INT(host_count(once), 2);
    CHECK_CONTAINS(message_of(once->findings, "duplicate-guid"), "GUID 0x00000000000000b1");
    CHECK_TEXT(message_of(once->findings, "cut-short"), "none");

    g_autofree char *text = g_strconcat(
        head, "Ca 1 " HOST " # \"n2 HCA-1\"\n[1](b2) " LEAF "[2] # lid 2 lmc 0\n", NULL);
    g_autoptr(IbfFabric) twice = test_fabric(text);
    check_peer(twice, "leaf/P2", "n2/U1/P1", "4x EDR");
    CHECK_TEXT(message_of(twice->findings, "duplicate-guid"),
               "in: n1/U1 and n2/U1 both have GUID 0x00000000000000b1");
}

static void odd_lids_and_links_are_named(void)
{
    g_autoptr(IbfFabric) fabric =
        test_fabric("SW 7 1 0xa1 4x EDR - CA 4 1 0xb1 ( 'leaf' - 'n1 HCA-1' )\n"
                    "SW 7 2 0xa1 4x EDR - CA 4 1 0xb2 ( leaf - n2 HCA-1 )\n"
                    "SW 7 3 0xa1 4x EDR - CA -1 1 0xb3 ( 'leaf' - 'it's - n3' )\n"
                    "SW 7 4 0xa1 4x EDR - SW 7 5 0xa1 ( 'leaf' - 'leaf' )\n"
                    "SW 7 5 0xa1 1x EDR - SW 7 4 0xa1 ( 'leaf' - 'leaf' )\n"
                    "SW 7 6 0xa1 4x EDR - SW 7 5 0xa1 ( 'leaf' - 'leaf' )\n"
                    "SW 7 9 0xa1 4x ???           'leaf'\n");
    CHECK_INT(fabric->nodes[0].port_count, 9);
    check_peer(fabric, "leaf/P3", "it's - n3/U1/P1", "4x EDR");
    check_peer(fabric, "leaf/P4", "leaf/P5", "1x EDR");
    const IbfFindings *findings = fabric->findings;
    CHECK_TEXT(message_of(findings, "duplicate-lid"), "in: n1/U1/P1 and n2/U1/P1 both have LID 4");
    CHECK_CONTAINS(message_of(findings, "bad-lid"), "in:3: ");
    CHECK_CONTAINS(message_of(findings, "no-lid"), "n3/U1/P1 has no LID");
    CHECK_CONTAINS(message_of(findings, "self-loop"), "in:4: the link from leaf/P4 to leaf/P5");
    CHECK_CONTAINS(message_of(findings, "rate-mismatch"), "in:4: ");
    CHECK_CONTAINS(message_of(findings, "conflicting-links"), "in:6: ");
    CHECK_CONTAINS(message_of(findings, "cut-short"), "(and 2 more like it)");
}

static void iblinkinfo_of_switches_alone(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric(
        "Switch 0x00000000000000a1 leaf:\n"
        " 7 1[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==> 9 1[  ] \"n1 HCA-1\" ( Could be 5.0 Gbps)\n"
        " 7 2[  ] ==( 4X 2.5 Gbps   Down/ Polling)==>    [  ] \"\" ( )\n"
        " 7 3[  ] ==( 4X 5.0 Gbps Active/  LinkUp)==>    [  ] \"\" ( )\n"
        " 7 4[  ] ==( 4X 100 Gbps Initialize/ LinkUp) (HOQ:16 VL_Stall:7)==> 8 2[  ] \"n2\" ( )\n");
    check_peer(fabric, "leaf/P1", "n1/U1/P1", "4x SDR");
    check_peer(fabric, "leaf/P4", "n2/U1/P2", "4x unknown");
    CHECK_CONTAINS(message_of(fabric->findings, "could-be-faster"), "in:2: ");
    CHECK_CONTAINS(message_of(fabric->findings, "silent-peer"), "in:4: ");
    CHECK_CONTAINS(message_of(fabric->findings, "inactive-link"), "in:5: ");
    CHECK_CONTAINS(message_of(fabric->findings, "listed-once"), "only switches");
    CHECK(!ibf_findings_have_fault(fabric->findings));
}

static void db_csv_columns_are_found_by_name(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric(
        "START_LINKS;;;\nportnum2;nodeguid2;portnum1;nodeguid1\n1;0xhost;14;0xa1\nEND_LINKS;;;\n"
        "START_OTHER\n\"\nEND_OTHER\n"
        "START_PORT_HIERARCHY_INFO\nNodeGUID,PortNum,ExtendedLabel\n0xa1,14,\"1/7/2\"\n"
        "END_PORT_HIERARCHY_INFO\n"
        "START_NODES\nNodeType, NodeGUID, NodeDesc\n2, 0xa1, \"leaf, \xE9\"\n1, 0xhost, n1 mlx5_0\n"
        "END_NODES\n"
        "START_PORTS\nNodeGuid,PortNumber,LID,LinkWidthActv,LinkSpeedActv,PortState\n"
        "0xa1,0,7,0,0,0\n0xa1,14,0,16,2052,4\n0xhost,1,9,ERR,N/A,4\n0xa1,2,0,2,4,2\nEND_PORTS\n");
    check_peer(fabric, "n1/mlx5_0/P1", "leaf, \xEF\xBF\xBD/1/7/2", "2x NDR");
    CHECK_INT(fabric->ports[0].lid, 7);
    CHECK_CONTAINS(message_of(fabric->findings, "silent-peer"), "in:22: port 2");
}

/* Two Q3400s with a cable between them, and an adapter whose planes from `planes` on are down. */
static IbfFabric *xdr_fabric(unsigned planes, unsigned last_far_port)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) adapter = g_string_new("Ca 4 " HOST " # \"n1 mlx5_0\"\n");
    for (unsigned chip = 8; chip-- > 0;) {
        const unsigned plane = chip % 4 + 1, box = chip / 4;
        const unsigned far_port = plane == 4 ? last_far_port : 9;
        g_string_append_printf(text,
                               "Switch 149 \"S-%016x\" # \"MF0;q%u:Q3400_RA/U%u\" lid %u lmc 0\n"
                               "[%u] \"S-%016x\"[%u] # 1xXDR\n[145] \"S-%016x\"[145] # 1xXDR\n",
                               0xa0 + chip, box, plane, 20 + chip, box ? far_port : 9,
                               0xa0 + (chip ^ 4), box ? 9 : far_port, 0xa0 + (chip ^ 1));
        if (box || plane > planes)
            continue;
        g_string_append_printf(text, "[1] " HOST "[%u](b2) # \"n1 mlx5_0\" lid 2 1xXDR\n", plane);
        g_string_append_printf(adapter, "[%u](b2) \"S-%016x\"[1] # lid 2 lmc 1 \"q\" lid 1 1xXDR\n",
                               plane, 0xa0 + chip);
    }
    return test_fabric(g_string_append(text, adapter->str)->str);
}

static void a_q3400_is_one_switch(void)
{
    g_autoptr(IbfFabric) fabric = xdr_fabric(4, 9);
    CHECK_INT(fabric->node_count, 3);
    CHECK_INT(host_count(fabric), 1);
    check_peer(fabric, "q0/P1", "n1/mlx5_0/P1", "4x XDR");
    check_peer(fabric, "q0/P9", "q1/P9", "4x XDR");
    CHECK_INT(port_called(fabric, "n1/mlx5_0/P1")->lmc, 1);
    CHECK_INT(fabric->ports[ibf_fabric_resolve(fabric, "q1", MUST)].lid, 24);
    CHECK_INT(ibf_findings_count(fabric->findings), 1);

    g_autoptr(IbfFabric) narrow = xdr_fabric(3, 9);
    check_peer(narrow, "q0/P1", "n1/mlx5_0/P1", "2x XDR");
    g_autoptr(IbfFabric) crossed = xdr_fabric(4, 10);
    CHECK_INT(crossed->node_count, 9);
    CHECK_CONTAINS(message_of(crossed->findings, "not-folded"), "different places");
}

static void a_name_map_replaces_descriptions(void)
{
    static const Leaf adapters[] = {{"MT4123 ConnectX6 Mellanox Technologies", 0, NULL},
                                    {"localhost HCA-1", 0, NULL}};
    g_autofree char *text = star("Ca", adapters, G_N_ELEMENTS(adapters));
    IbfReadOptions options = {
        .node_names = test_file("names", "# site\r\n  0xA1\t \"leaf one #2\"  # rack 4\r\n"
                                         "<guid> \"spare\"\r\n0x00000000000000b1 n1 HCA-1 # new\r\n"
                                         "0xb2\xC2\xA0\"n1 HCA-2\"")};
    g_autoptr(IbfFabric) fabric = ibf_fabric_read_bytes("in", text, strlen(text), &options, MUST);
    REQUIRE(fabric);
    check_peer(fabric, "n1/U2/P1", "leaf one #2/P2", "unknown");
    CHECK_INT(fabric->system_count, 2);
    CHECK_CONTAINS(message_of(fabric->findings, "name-map"), "names:3: passed over 1 line");

    static const char ports[] = "CA 1 1 0xb2 4x EDR - CA 2 2 0xc3 ( '' - '' )\n";
    options.node_names = test_file("nodes", "0xb2 a\n0xc1 b\n");
    g_autoptr(IbfFabric) pair = ibf_fabric_read_bytes("in", ports, strlen(ports), &options, MUST);
    REQUIRE(pair);
    check_peer(pair, "a/U1/P1", "b/U1/P2", "4x EDR");

    g_autoptr(GError) error = NULL;
    options.node_names = test_file("wrong", "a 0xb2\n");
    CHECK(!ibf_fabric_read_bytes("in", text, strlen(text), &options, &error));
    CHECK_ERROR(&error, IBF_ERROR_INPUT, "wrong:1: this is not a node-name-map");
}

static void writers_say_what_they_leave_out(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("Cougar A P1 Gazelle G L1/P1\n");
    const IbfSystemId odd = ibf_fabric_add_system(fabric, "{\"odd\"}", NULL, MUST);
    REQUIRE(ibf_fabric_add_node(fabric, odd, "U1", IBF_NODE_SWITCH, 8, MUST) != IBF_NONE);
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, 1, MUST));
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    g_autofree char *net = test_write_dump(fabric, "ibnetdiscover", losses);
    g_autofree char *lst = test_write_dump(fabric, "lst", losses);
    CHECK_CONTAINS(net, "# \"{_odd_}\" base port 0");
    CHECK_CONTAINS(lst, "{A HCA-1} LID:0002 PN:01 }");
    g_autofree char *said = ibf_findings_to_text(losses);
    static const char *const parts[] = {"'_' stands for them in 1 node", "no system types",
                                        "1 cabled plug goes", "1 node without any", "LMC of 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        CHECK_CONTAINS(said, parts[i]);
}

static void numbers_are_read_as_glib_reads_them(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        char text[28] = "0x", *word = text + 2, *at = word;
        const int length = g_rand_int_range(random, 1, 24), letters = round % 2 ? 10 : 15;
        for (int i = 0; i < length; i++)
            word[i] = "1234567890aFcEg"[g_rand_int_range(random, 0, i ? letters : 9)];
        test_context("%s", word);
        guint64 expected = 0;
        uint64_t hex = 0;
        uint32_t decimal = 0;
        bool valid = g_ascii_string_to_unsigned(word, 10, 0, UINT32_MAX, &expected, NULL);
        CHECK_INT(ibf_parse_decimal(word, UINT32_MAX, &decimal), valid);
        CHECK_INT(decimal, expected);
        IbfScan scan = ibf_scan_of(word);
        CHECK_INT(ibf_take_decimal(&scan, &decimal), valid && length <= 9);
        CHECK(ibf_scan_decimal(&at, &decimal));
        CHECK_INT(decimal, MIN(g_ascii_strtoull(word, NULL, 10), UINT32_MAX));

        expected = 0;
        valid = g_ascii_string_to_unsigned(word, 16, 0, UINT64_MAX, &expected, NULL);
        scan = ibf_scan_of(at = text);
        CHECK(ibf_parse_hex(word, &hex) == valid && hex == expected);
        CHECK(ibf_take_hex(&scan, &hex) == valid && hex == expected);
        CHECK(ibf_scan_hex(&at, &hex) == valid && hex == expected);
    }
}

const TestCase dumps_tests[] = {
    TEST(numbers_are_read_as_glib_reads_them),
    TEST(adapters_are_grouped_into_servers),
    TEST(switches_are_grouped_into_chassis),
    TEST(addresses_are_taken_as_recorded),
    TEST(panel_labels_become_plugs),
    TEST(net_files_need_very_little),
    TEST(mistakes_are_refused_by_line),
    TEST(no_host_is_lost_to_a_duplicate_guid),
    TEST(odd_lids_and_links_are_named),
    TEST(iblinkinfo_of_switches_alone),
    TEST(db_csv_columns_are_found_by_name),
    TEST(a_q3400_is_one_switch),
    TEST(a_name_map_replaces_descriptions),
    TEST(writers_say_what_they_leave_out),
    {0},
};
