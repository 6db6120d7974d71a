/* The catalogue, and its XML and .ibnl definitions. */
#include "tests/support/cabling.h"

/* A fabric of one system, "X", of the type that a file defines as "T". */
static IbfFabric *build(const char *file, const char *text, const char *config, GError **error)
{
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    REQUIRE(ibf_catalogue_add_path(catalogue, test_file(file, text), MUST));
    g_autoptr(IbfFabric) fabric = ibf_fabric_new();
    if (ibf_fabric_build_system(fabric, catalogue, "X", "T", config, error) == IBF_NONE)
        return NULL;
    REQUIRE(ibf_fabric_verify(fabric, MUST));
    return g_steal_pointer(&fabric);
}

static void check_links(const char *file, const char *text, const char *config, const char *links)
{
    g_autoptr(IbfFabric) fabric = build(file, text, config, MUST);
    REQUIRE(fabric);
    g_autofree char *found = test_links(fabric);
    CHECK_TEXT(found, links);
}

static void built_in_types(void)
{
    static const struct {
        const char *type;
        unsigned chips, plugs, links;
    } types[] = {
        {"Gazelle", 68, 96, 192}, {"cougar", 1, 2, 0},   {"Reindeer", 1, 24, 0},
        {"Generic", 0, 0, 0},     {"Buffalo", 1, 8, 0},  {"MTS400", 1, 4, 0},
        {"Lion", 1, 2, 0},        {"MTS3600", 1, 36, 0}, {"MSB7700", 1, 36, 0},
        {"MQM8700", 1, 40, 0},    {"MQM9700", 1, 64, 0}, {"Q3400", 1, 144, 0},
        {"SW_254", 1, 254, 0},    {"HCA_8", 8, 16, 0},   {"HCA_mlx5_1", 1, 2, 0},
    };
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        test_context("%s", types[i].type);
        g_autoptr(IbfFabric) fabric = ibf_fabric_new();
        REQUIRE(ibf_fabric_build_system(fabric, catalogue, "X", types[i].type, NULL, MUST) == 0);
        unsigned plugs = 0, ends = 0;
        for (IbfPortId port = 0; port < ibf_fabric_port_count(fabric); port++) {
            plugs += ibf_fabric_port(fabric, port)->plug != NULL;
            ends += ibf_fabric_port(fabric, port)->peer != IBF_NONE;
        }
        CHECK_INT(ibf_fabric_node_count(fabric), types[i].chips);
        CHECK_INT(plugs, types[i].plugs);
        CHECK_INT(ends, 2 * types[i].links);
    }
}

static const char nested_ibnl[] = "\uFEFF# a chassis\r\n"
                                  "SYSTEM CARD, CARD:slim\r\n"
                                  "NODE SW 4 MT47396 U1\r\n"
                                  "  1 -12x-5G-> C1 # up\r\n"
                                  "  2 -> C2\r\n"
                                  "SYSTEM CARD:bare\n"
                                  "NODE SW 2 MT1 U9\n"
                                  "  2 -> C1\n"
                                  "SYSTEM TRAY\n"
                                  "SUBSYSTEM CARD c\n"
                                  "  C1 -> UP\n"
                                  "  C2 -> OUT\n"
                                  "TOPSYSTEM T,Other\n"
                                  "a/c/U1=isMaster\n"
                                  "SUBSYSTEM TRAY a\n"
                                  "  UP -8X-> b UP\n"
                                  "  OUT -> A/P1\n"
                                  "SUBSYSTEM TRAY b\n"
                                  "CFG: c=bare";

static const char nested_xml[] =
    "<system name='T Other' rate='4x SDR'>"
    "<board name='CARD CARD:slim'><switch name='U1' ports='4' device='MT47396'/>"
    "<plug name='C1' at='U1:1' rate='12x DDR'/><plug name='C2' at='U1:2'/></board>"
    "<board name='CARD:bare'><switch name='U9' ports='2'/><plug name='C1' at='U9:2'/></board>"
    "<board name='TRAY'><part name='c' board='CARD'/><plug name='UP OUT' at='c:C[1-2]'/></board>"
    "<part name='a' board='TRAY'/><part name='b' board='TRAY' config='c=bare'/>"
    "<link from='a:UP' to='b:UP' rate='8x'/><plug name='A/P1' at='a:OUT'/></system>";

/* The outer arrow gives the width, and leaves the speed to the inner one. */
static void both_notations_nest_alike(void)
{
    const char *const files[][2] = {{"t.ibnl", nested_ibnl}, {"t.xml", nested_xml}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_context("%s", files[i][0]);
        check_links(files[i][0], files[i][1], NULL, "X/a/c/U1/P1 X/b/c/U9/P2 8x DDR?\n");
        check_links(files[i][0], files[i][1], "b/c=slim", "X/a/c/U1/P1 X/b/c/U1/P1 8x DDR?\n");
        check_links(files[i][0], files[i][1], "b=R", "");
        g_autoptr(IbfFabric) fabric = build(files[i][0], files[i][1], NULL, MUST);
        CHECK_INT(ibf_fabric_find_port(fabric, "X/A/P1"), 2);
        CHECK_INT(ibf_fabric_node(fabric, 0)->device_id, 47396);
        CHECK_INT(ibf_findings_count(ibf_fabric_findings(fabric)), 0);
        if (i == 0)
            CHECK_TEXT(ibf_fabric_node(fabric, 0)->attributes, "isMaster");
    }
}

static void a_mistyped_wire_does_not_block_the_right_one(void)
{
    static const char text[] =
        "SYSTEM B\nNODE SW 2 MT1 U1\n 1 -> C1\n"
        "TOPSYSTEM T\nSUBSYSTEM B a\n C1 -> b C10\nSUBSYSTEM B b\n C1 -> a C1\n";
    check_links("t.ibnl", text, NULL, "X/a/U1/P1 X/b/U1/P1 4x SDR?\n");
    g_autoptr(IbfFabric) fabric = build("t.ibnl", text, NULL, MUST);
    const IbfFinding *finding = ibf_findings_find(ibf_fabric_findings(fabric), "loose-wire");
    REQUIRE(finding);
    CHECK_CONTAINS(finding->message, "t.ibnl:6: board b has no connector 'C10'");
    CHECK_INT(finding->severity, IBF_SEVERITY_WARNING);
    g_autofree char *alone = g_strndup(text, strlen(text) - strlen(" C1 -> a C1\n"));
    g_autoptr(IbfFabric) cut = build("t.ibnl", alone, NULL, MUST);
    CHECK_INT(ibf_findings_verdict(ibf_fabric_findings(cut)), IBF_VERDICT_UNDETERMINED);
}

static void ranges_pair_off(void)
{
    check_links(
        "t.xml",
        "<system name='T'><switch name='s[09-10]' ports='4'/>"
        "<link from='s09:[1-2,4]' to='s10:[3-1]'/></system>",
        NULL, "X/s09/P1 X/s10/P3 4x SDR?\nX/s09/P2 X/s10/P2 4x SDR?\nX/s09/P4 X/s10/P1 4x SDR?\n");
}

static void nesting_stops_at_16(void)
{
    for (unsigned depth = 16; depth <= 17; depth++) {
        g_autoptr(GString) text = g_string_new("SYSTEM B1\nNODE SW 2 MT1 U1\n");
        for (unsigned i = 1; i < depth; i++)
            g_string_append_printf(text, "SYSTEM B%u\nSUBSYSTEM B%u b\n", i + 1, i);
        g_string_append_printf(text, "TOPSYSTEM T\nSUBSYSTEM B%u b\n", depth);
        GError *error = NULL;
        g_autoptr(IbfFabric) fabric = build("t.ibnl", text->str, NULL, &error);
        CHECK_INT(fabric != NULL, depth == 16);
        if (!fabric)
            CHECK_ERROR(&error, IBF_ERROR_INPUT, "boards nest more than 16 deep");
    }
}

static void mistakes_are_named(void)
{
    static const char *const cases[][2] = {
        {"TOPSYSTEM T\nNODE SW 300 MT1 U1\n", "t.ibnl:2: U1 has 300 ports"},
        {"TOPSYSTEM T\nNODE SW 2 MT1 U1\n 3 -> P1\n", "t.ibnl:3: U1 has ports 1 to 2"},
        {"TOPSYSTEM T\nNODE SW 2 MT1 U1\n 1 -> P1\n 2 -> P1\n", ":4: 'P1' is wired elsewhere"},
        {"TOPSYSTEM T\nNODE SW 2 MT1 U1\n 1 -> U2 1\n", ":3: there is no chip or board 'U2'"},
        {"TOPSYSTEM T\nNODE SW 2 MT1 U1\n 1 -> U1 1\n", ":3: '1' is wired to itself"},
        {"TOPSYSTEM T\nNODE SW 2 U1\n", ":2: expected 'NODE SW|CA PORTS DEVICE NAME'"},
        {"TOPSYSTEM T\nSUBSYSTEM B b\n", ":2: no board 'B' is defined"},
        {"SYSTEM B\nSUBSYSTEM B b\nTOPSYSTEM T\nSUBSYSTEM B b\n", "does 'B' hold itself?"},
        {"SYSTEM T\n", "the file has no TOPSYSTEM"},
        {"<system name='T'>\n<swich/></system>", "t.xml:2: unknown element <swich>; did you mean"},
        {"<system name='T'><switch name='U' port='2'/></system>", "did you mean 'ports'?"},
        {"<system name='T'><plug name='P[1-2]' at='U:1'/></system>", "one side lists 1 ends"},
        {"<system name='T'><switch name='U[1-999999]' ports='1'/></system>", "more than 65536"},
        {"<system name='T'><switch name='U[1-9000]' ports='1'/></system>", "at most 8192 chips"},
        {"<system name='T' format='2'/>", "format 2 needs a later ibfab"},
        {"<system name='T'>", "not well-formed XML"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        CHECK(!build(cases[i][0][0] == '<' ? "t.xml" : "t.ibnl", cases[i][0], NULL, &error));
        CHECK_ERROR(&error, IBF_ERROR_INPUT, cases[i][1]);
    }
}

static void later_paths_win_and_a_bad_file_spoils_no_other(void)
{
    g_autofree char *paths =
        g_strjoin(":", test_file("a.ibnl", "TOPSYSTEM Reindeer\nNODE SW 3 MT1 U1\n"),
                  "/no/such/folder", test_file("b.ibnl", "TOPSYSTEM Broken\nNODE\n"),
                  test_file("c.ibnl", "TOPSYSTEM Reindeer\nNODE SW 5 MT1 U1\n"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(NULL, "IBDM_IBNL_PATH", paths, TRUE);
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new_for_environment(environment);
    g_autoptr(IbfFabric) fabric = ibf_fabric_new();
    REQUIRE(ibf_fabric_build_system(fabric, catalogue, "X", "Reindeer", NULL, MUST) == 0);
    CHECK_INT(ibf_fabric_node(fabric, 0)->port_count, 5);
}

const TestCase systems_tests[] = {
    TEST(built_in_types),
    TEST(both_notations_nest_alike),
    TEST(a_mistyped_wire_does_not_block_the_right_one),
    TEST(ranges_pair_off),
    TEST(nesting_stops_at_16),
    TEST(mistakes_are_named),
    TEST(later_paths_win_and_a_bad_file_spoils_no_other),
    {0},
};
