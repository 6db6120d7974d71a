/* The .cables and .topo readers. */
#include <string.h>

#include "tests/support/cabling.h"

static const char clean_topo[] = "Reindeer S\n"
                                 "  P1 -> Cougar A P1\n"
                                 "  P2 -> Cougar B P2\n";

static void untidy_files_read_alike(void)
{
    static const char *const files[] = {
        "Cougar A P1 Reindeer S P1\nReindeer S P2 Cougar B P2",
        "\uFEFFCougar A P1 Reindeer S P1\r\n\r\nCougar B P2 Reindeer S P2\r\n",
        "Cougar A P1 Reindeer S P1\rCougar B P2 Reindeer S P2\r",
        "# Cougar C P1 Reindeer S P3\ncougar A p1 REINDEER S P1 # a b c\nCougar B P2 MTS2400 S "
        "P2\n",
        "Cougar,A,P1,Reindeer,S,P1,,\n,,,,,\n\"Cougar\";\"B\";\"P2\";\"Reindeer\";\"S\";\"P2\"\n",
        "Cougar\u00A0A\u00A0P1\tReindeer S P1\nCougar B P2 Reindeer S P2\nReindeer S P1 Cougar A "
        "P1\n",
        "\uFEFFReindeer S # top\r\nP1 -> Cougar A P1 # x\r\n\r\n\tP2\t->\tCougar B P2",
        "Cougar A\n P1 -> Reindeer S P1\nReindeer S\n P1 -> Cougar A P1\nMTS2400 S\n"
        " U1/P2 -> Cougar B U1/P2\n",
    };
    g_autoptr(IbfFabric) clean = test_fabric(clean_topo);
    g_autofree char *expected = test_links(clean);
    CHECK_TEXT(expected, "A/P1 S/P1 4x SDR?\nB/P2 S/P2 4x SDR?\n");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_context("file %zu", i);
        g_autoptr(IbfFabric) fabric = test_fabric(files[i]);
        g_autofree char *found = test_links(fabric);
        CHECK_TEXT(found, expected);
        CHECK_INT(ibf_findings_count(ibf_fabric_findings(fabric)), 0);
    }
}

static void long_lines_lose_nothing(void)
{
    g_autofree char *filler = g_strnfill(100000, 'x');
    g_autofree char *text = g_strdup_printf("# %s\n%s# %s\n P3 -> Cougar %100000s P1\n", filler,
                                            clean_topo, filler, "far");
    g_autoptr(IbfFabric) fabric = test_fabric(text);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    CHECK_INT(hosts->len, 3);
}

static void rates(void)
{
    static const char *const cases[][2] = {
        {"SW_4 S\n P1 -> HCA_1 A P1\n", "4x SDR?"},
        {"MQM9700 S\n P1 -> HCA_1 A P1\n", "4x NDR?"},
        {"MQM9700 S\n P1 -> MSB7700 A P1\n", "4x EDR?"},
        {"MQM9700 S\n P1 -2x-> HCA_1 A P1\n", "2x NDR"},
        {"Reindeer S\n P1 -5G-> Cougar A P1\n", "4x DDR"},
        {"Reindeer S\n P1 -4X-200G-> Cougar A P1\n", "4x XDR"},
        {"Reindeer S\n P1 -8x-FDR10-> Cougar A P1\n", "8x FDR10"},
        {"Reindeer S\n P1 -12x-10G-> Cougar A P1\nCougar A\n P1 -> Reindeer S P1\n", "12x QDR"},
        {"Reindeer S\n P1 -12x-> Cougar A P1\nCougar A\n P1 -14G-> Reindeer S P1\n", "12x FDR"},
        {"MQM9700 S\n P1 -4x-400G-> HCA_1 A P1\n", "4x unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(IbfFabric) fabric = test_fabric(cases[i][0]);
        g_autofree char *found = test_links(fabric);
        g_autofree char *expected = g_strdup_printf(" S/P1 %s\n", cases[i][1]);
        CHECK_CONTAINS(found, expected);
        CHECK_INT(ibf_findings_find(ibf_fabric_findings(fabric), "unknown-rate") != NULL,
                  strstr(expected, "unknown") != NULL);
    }
}

static void boards_are_removed(void)
{
    static const struct {
        const char *config;
        unsigned chips;
    } cases[] = {
        {"", 68},
        {"CFG: spine1=R", 65},
        {"\tcfg:SPINE1 = r, spine2=Removed ; leaf8=X,", 55},
        {"CFG: leaf2/U7=R, leaf3=4x", 67},
        {"CFG: leaf2=R, leaf2/U7=R", 61},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("Cougar A\n P1 -> Gazelle G L1/P1\nGazelle G %s\n", cases[i].config);
        g_autoptr(IbfFabric) fabric = test_fabric(text);
        CHECK_INT(ibf_fabric_node_count(fabric), cases[i].chips + 1);
    }
}

static void mistakes_are_named(void)
{
    static const char *const cases[][2] = {
        {" P3 -> Cougar C", "in:4: a link is five words"},
        {" P3 -3x-> Cougar C P1", "in:4: '3x' is no link rate"},
        {" P3->Cougar C P1", "in:4: expected a header"},
        {" P25 -> Cougar C P1", "in:4: S (a Reindeer) has no plug 'P25'; its plugs run from P1 to"},
        {" P3 -> Cuogar C P1", "in:4: unknown system type 'Cuogar'; did you mean 'Cougar'?"},
        {" P3 -> Lion A P2", "in:4: A is a Lion here, but a Cougar at line 2"},
        {" P3 -> Cougar a P2", "in:4: 'a' differs only in letter case from 'A' at line 2"},
        {" P3 -> Reindeer S P3", "in:4: plug S/P3 is cabled to itself"},
        {" P1 -> Cougar C P1", "in:4: plug S/P1 has 2 cables: to A/P1 (line 2), C/P1 (line 4)"},
        {" P3 -1x-> Lion C P1\n P3 -4x-> Lion C P1", "in:5: this cable is 4x"},
        {" P3 -> SW_255 C P1", "a chip may have 1 to 254"},
        {" P3 -> Generic C P1", "it has none; SW_36 is any 36-port switch"},
        {" P3 -> Cougar \xE9 P1", "in:4: the name '\uFFFD' is not UTF-8"},
        {"Gazelle G CFG: spin1=R", "in:4: CFG: no board 'spin1'; did you mean 'spine1'?"},
        {"Gazelle G CFG: leaf1=12x", "in:4: CFG: board 'leaf1' has no variant '12x'"},
        {"Gazelle G CFG: leaf1", "in:4: CFG: expected 'BOARD=MODIFIER'"},
        {"Gazelle G CFG: leaf1=R\nGazelle G CFG: leaf2=R", "in:5: line 4 gives G another CFG"},
        {"Gazelle G CFG: leaf1=R\n L1/P1 -> Lion C P1", "in:5: G (a Gazelle with CFG: leaf1=R)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(clean_topo, cases[i][0], NULL);
        g_autofree char *message = test_refusal(text);
        CHECK_CONTAINS(message, cases[i][1]);
    }
}

static void all_mistakes_come_in_one_run(void)
{
    g_autofree char *message =
        test_refusal("Cougar A P1 Reindeer S P99\n"
                     "Cougar B P1 Reindeer S\n"
                     "Cougar C P1 Reindeer S P1 Cougar D P1 Reindeer S P2\n");
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    REQUIRE(g_strv_length(lines) == 3);
    CHECK_CONTAINS(lines[0], "in:1: S (a Reindeer) has no plug");
    CHECK_CONTAINS(lines[1], "in:2: a cable is six words");
    CHECK_CONTAINS(lines[2], "in:3: a cable is six words");
}

static void spare_words_get_a_note(void)
{
    g_autoptr(IbfFabric) fabric = test_fabric("Cougar A P1 Reindeer S P1 5m\n");
    CHECK(ibf_findings_find(ibf_fabric_findings(fabric), "passed-over"));
}

const TestCase plans_tests[] = {
    TEST(untidy_files_read_alike),
    TEST(long_lines_lose_nothing),
    TEST(rates),
    TEST(boards_are_removed),
    TEST(mistakes_are_named),
    TEST(all_mistakes_come_in_one_run),
    TEST(spare_words_get_a_note),
    {0},
};
