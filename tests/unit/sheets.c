/* Reading cabling sheets. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include <ibfab/lids.h>

#include "analysis/diff/diff.h"
#include "ibsim/base/text/cell.h"
#include "ibsim/base/text/csv_table.h"
#include "ibsim/fabric.h"
#include "tests/support/cabling.h"

static void check_links(const char *text, const char *expected)
{
    g_autoptr(IbfFabric) fabric = test_fabric(text);
    g_autofree char *found = test_links(fabric);
    CHECK_TEXT(found, expected);
}

/* Any cells come back from the line that they make, however many lines that is. */
static void fields_come_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(IbfCsvRow) row = {.separator = ','};
    for (int round = 0; round < 2000; round++) {
        char cells[3][6] = {""};
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 3; i++) {
            for (int k = g_rand_int_range(random, 0, 6); k-- > 0;)
                cells[i][k] = "a\",\n;"[g_rand_int_range(random, 0, 5)];
            ibf_csv_append(g_string_append(text, i ? " , " : ""), cells[i]);
        }
        g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
        for (char **line = lines; *line; line++)
            CHECK_INT((line == lines ? ibf_csv_row_read : ibf_csv_row_read_on)(&row, *line,
                                                                               strlen(*line)),
                      !line[1]);
        REQUIRE(row.count == 3);
        for (uint32_t i = 0; i < 4; i++)
            CHECK_TEXT(ibf_csv_cell(&row, i), i < 3 ? cells[i] : "");
    }
    static const char stray[] = "19\" rack,\"a \"b\" c\"\r";
    CHECK(ibf_csv_row_read(&row, stray, strlen(stray)));
    CHECK_TEXT(ibf_csv_cell(&row, 0), "19\" rack");
    CHECK_TEXT(ibf_csv_cell(&row, 1), "a \"b\" c");
}

static void a_table_is_found_by_its_titles(void)
{
    static IbfCsvTitles titles[] = {{"item", "part"}, {"unit_price"}, {"watts"}};
    for (const char *separator = IBF_CSV_SEPARATORS; *separator; separator++) {
        char file[] = "Quote 7,item\n# item,unit price\nPart,Unit-Price,\" ITEM \"\r\n,,\n\n"
                      "a,1,b\n # note,2,c\n#N/A,3\nd,4,e,f,,\n";
        g_auto(IbfText) text = {0};
        REQUIRE(ibf_text_open(&text, NULL, test_file("t.csv", g_strdelimit(file, ",", *separator)),
                              MUST));
        g_auto(IbfCsvTable) table = {titles, 3, .required = 3};
        g_autoptr(GString) rows = g_string_new(NULL);
        while (ibf_csv_table_next(&table, &text))
            g_string_append_printf(rows, "%u:%s/%s/%s/%u ", text.line,
                                   ibf_csv_table_cell(&table, 0), ibf_csv_table_cell(&table, 1),
                                   ibf_csv_table_cell(&table, 2), table.filled);
        CHECK_TEXT(rows->str, "6:b/1//3 8:/3//2 9:e/4//4 ");
        CHECK_INT(table.width, 3);
    }
}

static const char two_cables[] = "n1/mlx5_0 sw/P3 4x SDR?\nn2/mlx5_0 sw/P4 4x SDR?\n";

static void any_header_and_any_save(void)
{
    static const char *const files[] = {
        "#StartDevice,StartPort,EndDevice,EndPort\nsw,Port 3,n1,n1 mlx5_0\nn2,mlx5_0,sw,4\n",
        "\uFEFFHall 2;;\r\n;;;\r\nSource;Source Port;Target;Target Port\r\nsw;P3;n1;mlx5_0\r\n\r\n"
        "SW\u00A0; \"IB Port 4\" ;n2;mlx5_0",
        "System\tPort\tPeer Node\tPeer Port\nsw\t03\tn1\tmlx5_0\nsw\t4.0\tn2\tmlx5_0\n",
        ",rack #,#Fields:StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort,,\n"
        ",r1,sw,3,A,n1,mlx5_0,,\"a note,\non two lines\"\n,r1,sw,4,A,n2,mlx5_0\n,,,,,,,,aside\n",
        "From,,To,\nDevice,Port,Device,Port\nsw,3,n1,mlx5_0\nDevice,Port,Device,Port\nsw,4,n2,mlx5_"
        "0\n",
        "HCA,Host,Port,Switch\nmlx5_0,n1,3,sw\nmlx5_0,n2,4,sw\n",
        "Host,Port,Switch,HCA\nn1,3,sw,mlx5_0\nn2,4,sw,mlx5_0\n",
        "Port A|Device A|Port B|Device B\n3|sw|mlx5_0|n1\n\nHost|HCA|Switch|Port\nn2|mlx5_0|sw|4\n",
        "ID,Switch Name,Switch Port,Port Type,Hostname,Host Port,Type\n#1,sw,3,QSFP,n1,mlx5_0,DAC\n"
        "#2,sw,4,QSFP,n2,mlx5_0,AOC\n",
        "Device,Port,Panel,Panel Port,Peer,Peer Port,LinkType\nsw,3,pp,1,n1,mlx5_0,Data\n"
        "sw,4,pp,2,n2,mlx5_0,Data\nn2,mlx5_0,pp,2,sw,4,Data\nsw,5,,,N/A,-\n#sw,6,pp,3,n3,mlx5_0\n"
        "tor,1,pp,4,n1,eno1,Ethernet\nTotal\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_context("file %zu", i);
        check_links(files[i], two_cables);
    }
}

static void rates(void)
{
    static const char *const cases[][2] = {
        {",4x NDR", "4x NDR"},   {",hdr", "4x HDR"},           {",50", "unknown"},
        {"12x,120G", "12x QDR"}, {"4x,53.125 Gbps", "4x HDR"}, {",200000", "4x HDR"},
        {",400 Gb/s", "4x NDR"}, {",100G", "4x EDR"},          {"2,100G", "2x HDR"},
        {"4x,25", "4x EDR"},     {",HDR100", "2x HDR"},        {",200G NDR", "2x NDR"},
        {"12X,QDR", "12x QDR"},  {",1600G", "unknown"},        {"4,GDR", "4x unknown"},
        {",", "4x SDR?"},        {",unknown", "unknown"},      {",8x FDR10 (assumed)", "8x FDR10?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("Switch,Port,Host,Port,Width,Speed\ns,1,n,ib0,", cases[i][0], NULL);
        g_autofree char *expected = g_strconcat("n/ib0 s/P1 ", cases[i][1], "\n", NULL);
        check_links(text, expected);
    }
}

static const IbfPort *port_named(const IbfFabric *fabric, const char *name)
{
    const IbfPortId port = ibf_fabric_find_port(fabric, name);
    REQUIRE(port != IBF_NONE);
    return &fabric->ports[port];
}

static void devices_are_modelled(void)
{
    g_autoptr(IbfFabric) fabric =
        test_fabric("A Device,A Port,A Model,B Device,B Port,B Model\n"
                    "q,1/7/2,MQM9700,x,sw3p1,\nq,Port 2,,y,mlx5_1:2,\nq,3,,y,HCA-4,\n"
                    "q,4,,z,1,\nq,5,,spine9,1,\nq,6,,w,Blade 2_Port 1/7,\nq,7,,v,8,DGX H100\n");
    CHECK_INT(port_named(fabric, "x/sw3p1")->number, 5);
    CHECK_INT(port_named(fabric, "x/sw3p1")->peer, ibf_fabric_find_port(fabric, "q/P14"));
    CHECK_INT(port_named(fabric, "y/mlx5_1/P2")->peer, 2);
    CHECK_INT(port_named(fabric, "y/U4/P1")->peer, 3);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    CHECK_INT(hosts->len, 4);
    g_autofree char *told = ibf_findings_to_text(fabric->findings);
    CHECK_CONTAINS(told, "taken for switches: spine9 [");
    CHECK_CONTAINS(told, "taken for servers: z [");
    CHECK_CONTAINS(told, "made up for: w [");
    CHECK_CONTAINS(told, "modelled from their plugs: DGX H100 [");
}

static void a_director_may_have_any_number_of_plugs(void)
{
    g_autoptr(GString) text = g_string_new("Switch,Port,Host,Port\n");
    for (unsigned i = 0; i < 800; i++)
        g_string_append_printf(text, "core,Blade %u_Port %u,n%u,ib0\n", i / 40, i % 40, i);
    g_string_append(text, "core,Blade 0_Port 0,late,ib0\n");
    g_autoptr(IbfFabric) fabric = test_fabric(text->str);
    g_autoptr(GArray) hosts = test_hosts(fabric);
    CHECK_INT(hosts->len, 801);
    CHECK(ibf_findings_have_fault(fabric->findings));
    CHECK_CONTAINS(ibf_findings_find(fabric->findings, "over-cabled")->message,
                   "core/Blade 0_Port 0 (line 802)");
    g_autoptr(IbfFabric) copy = test_converted(fabric, "csv");
    g_autofree char *expected = test_links(fabric), *found = test_links(copy);
    CHECK_TEXT(found, expected);
}

static void mistakes_are_named(void)
{
    static const char *const cases[][2] = {
        {"sw,,n2,ib0", "in:3: this cable has no Leaf Port"},
        {",2,n2,ib0", "in:3: this cable has no Leaf"},
        {"sw,1,n2,ib0", "in:3: plug sw/P1 has 2 cables"},
        {"sw,7-Jan,n2,ib0", "in:3: the port '7-Jan' looks like a date"},
        {"sw,46394,n2,ib0", "looks like a date"},
        {"#REF!,2,n2,ib0", "in:3: the device '#REF!' is a spreadsheet's error"},
        {"sw,2,#N/A,", "in:3: the device '#N/A' is a spreadsheet's error"},
        {"sw,2,n/a,n/a", "in:3: the device 'n/a' is a placeholder"},
        {"\"2,48E+15\",2,n2,ib0", "a spreadsheet has changed it"},
        {"sw;2;n2;ib0", "in:3: this row has another separator"},
        {"sw,2,n2,ib0,\"5m\nsw,3,n3,ib0", "in:3: a quote opens here, and is never closed"},
        {"sw,2,n2,ib0,\"5m\nsw,3,n3,ib0,3m\"", "in:3: a quote opens here, and is not closed until"},
        {"sw,2,n\xE9,ib0", "is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("Leaf,Leaf Port,Host,HCA\nsw,1,n1,ib0\n", cases[i][0], NULL);
        g_autofree char *message = test_refusal(text);
        CHECK_CONTAINS(message, cases[i][1]);
    }
    g_autofree char *sorted = test_refusal("a,1,n1,ib0\nLeaf,Port,Host,HCA\nsw,1,n2,ib0\n");
    CHECK_CONTAINS(sorted, "in:1: a cable above the header at line 2");
}

static void cells_without_a_value(void)
{
    static const char *const spoiled[] = {"#N/A",
                                          "#REF!",
                                          "#NV",
                                          "#BEZUG!",
                                          "#¡VALOR!",
                                          "#¿NOMBRE?",
                                          "#Н/Д",
                                          "#ССЫЛКА!",
                                          "#N/B",
                                          "#DIV/0!",
                                          "Err:502",
                                          "#####",
                                          "TBD",
                                          "t.b.d.",
                                          "<tbd>",
                                          "TBD (rack 4)",
                                          "?",
                                          "???",
                                          "n/a",
                                          "TODO",
                                          "xxx",
                                          "02. Jan",
                                          "2-janv.",
                                          "1月2日",
                                          "2027年1月2日",
                                          "1월 2일",
                                          "02-ene",
                                          "2-Mrz",
                                          "02.янв",
                                          "2-Jan-27",
                                          "Jan-02",
                                          "2027-01-02",
                                          "2027-01-02 00:00:00",
                                          "2027-01-02T00:00:00",
                                          "1/2/2027",
                                          "02.01.2027",
                                          "02.01.27",
                                          "1:02:00",
                                          "2.48E+15",
                                          "2,48E+15",
                                          "2E+15",
                                          "2.48e+15",
                                          "2481234567890120",
                                          "248123456789012000"};
    static const char *const real[] = {"leaf1",
                                       "mar01",
                                       "tbd1",
                                       "na-01",
                                       "nan0",
                                       "#7",
                                       "1/2",
                                       "1/7/2",
                                       "1/2/27",
                                       "3-leaf",
                                       "2-top",
                                       "1e5",
                                       "248e15",
                                       "10.0.0.1",
                                       "0x248a070300000000",
                                       "0002000300400000",
                                       "2481234567890123",
                                       "Port 1",
                                       "1-2-3",
                                       "1号机",
                                       "out-1",
                                       "18:00.0",
                                       "2024-rack1",
                                       "gpu-01",
                                       "x",
                                       "Blade 3_Port 2/7"};
    for (IbfCellUse use = IBF_CELL_NAME; use <= IBF_CELL_LABEL; use++) {
        for (size_t i = 0; i < G_N_ELEMENTS(spoiled); i++) {
            test_context("%s", spoiled[i]);
            CHECK(!ibf_cell_is_sound(spoiled[i], use));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(real); i++) {
            test_context("%s", real[i]);
            CHECK(ibf_cell_is_sound(real[i], use));
        }
    }
    CHECK(ibf_cell_is_sound("mar-01", IBF_CELL_NAME) &&
          !ibf_cell_is_sound("mar-01", IBF_CELL_LABEL));
    CHECK(ibf_cell_is_sound("1E+09", IBF_CELL_AMOUNT) &&
          ibf_cell_is_sound("1.5e9", IBF_CELL_AMOUNT));
    CHECK(ibf_cell_is_sound("6.5536E+04", IBF_CELL_AMOUNT));
    CHECK(!ibf_cell_is_sound("1.07E+09", IBF_CELL_AMOUNT));
}

static void rates_as_people_say_them(void)
{
    static const struct {
        const char *text;
        IbfSpeed generation;
        const char *rate;
    } cases[] = {
        {"400G", 0, "4x NDR"},
        {"200G", 0, "4x HDR"},
        {"100G", 0, "4x EDR"},
        {"56 Gb/s", 0, "4x FDR"},
        {"40G", 0, "4x QDR"},
        {"50G", 0, "1x HDR"},
        {"100G", IBF_SPEED_HDR, "2x HDR"},
        {"200G", IBF_SPEED_NDR, "2x NDR"},
        {"100G", IBF_SPEED_NDR, "4x EDR"},
        {"NDR200", 0, "2x NDR"},
        {"4x100G", 0, "4x NDR"},
        {"2x 400G", 0, "2x XDR"},
        {"hdr", 0, "HDR"},
    };
    IbfRate rate;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        CHECK(ibf_rate_parse_link(cases[i].text, cases[i].generation, &rate));
        CHECK_TEXT(ibf_rate_name(rate).text, cases[i].rate);
    }
    CHECK(!ibf_rate_parse_link("300G", 0, &rate) && !ibf_rate_parse_link("3x 300G", 0, &rate));
    g_autoptr(IbfFabric) tree = test_generated("fattree:radix=4,hosts=8,hostrate=100G,rate=200G");
    g_autofree char *links = test_links(tree);
    CHECK_CONTAINS(links, "node0001/U1/P1 2x HDR\n");
    CHECK_CONTAINS(links, "spine001/P1 4x HDR\n");
    g_autoptr(IbfFabric) by_lane = test_generated("fattree:radix=4,hosts=8,rate=50G");
    g_autofree char *lanes = test_links(by_lane);
    CHECK_CONTAINS(lanes, "node0001/U1/P1 4x HDR\n");
    CHECK(ibf_findings_find(by_lane->findings, "lane-rate"));
}

static void a_blank_rate_is_that_of_its_like(void)
{
    check_links("Switch,Port,Peer,Peer Port,Rate\na,1,n1,ib0,HDR100\na,2,n2,ib0,\na,20,b,20,NDR\n"
                "a,21,b,21,\nb,1,n3,ib0,EDR\nb,2,n4,ib0,\nb,2,n4,ib0,FDR\nc,20,d,20,\n",
                "a/P1 n1/ib0 2x HDR\na/P2 n2/ib0 2x HDR\na/P20 b/P20 4x NDR\na/P21 b/P21 4x NDR\n"
                "b/P1 n3/ib0 4x EDR\nb/P2 n4/ib0 4x FDR\nc/P20 d/P20 4x NDR\n");
}

static IbfVerdict verdict_against_one_leaf(const char *rows)
{
    g_autoptr(IbfFabric) found =
        test_fabric("MQM9700 leaf\n P7 -> HCA_mlx5_2 a mlx5_0/P1\n P8 -> HCA_mlx5_2 a mlx5_1/P1\n"
                    " P13 -> HCA_mlx5_1 b mlx5_0/P1\n");
    g_autofree char *text = g_strconcat("System,Port,Peer,Peer Port,Protocol,State\n", rows, NULL);
    g_autoptr(IbfFabric) planned = test_fabric(text);
    g_autoptr(IbfDiff) diff = ibf_diff_new(planned, found, &(IbfDiffOptions){0}, MUST);
    REQUIRE(diff);
    return MAX(ibf_findings_verdict(diff->findings), ibf_findings_verdict(planned->findings));
}

static void descriptions_and_labels_are_compared(void)
{
    static const char *const leaves[] = {"leaf", "MF0;leaf:MQM9700/U1", "MF0;leaf:Novel/U1"};
    static const char *const ports[][3] = {{"7", "8", "13"},
                                           {"IB1/7", "IB1/8", "IB1/13"},
                                           {"1/7", "1/8", "1/13"},
                                           {"4/1", "'4/2", "7/1"},
                                           {"IB1/4/1", "IB1/4/2", "IB1/7/1"},
                                           {"Port 1/4/1", "Port 1/4/2", "Port 1/7/1"},
                                           {"sw4p1", "sw4p2", "sw7p1"},
                                           {"IB1/4/1", "IB1/4/2", "IB1/7"}};
    static const char *const hosts[][3] = {{"a,mlx5_0", "a,mlx5_1", "b,mlx5_0"},
                                           {"a mlx5_0,1", "a mlx5_1,Port 1", "b mlx5_0,mlx5_0"},
                                           {"a HCA-1,1", "a HCA-2,HCA-2/1", "b HCA-1,1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(leaves) * G_N_ELEMENTS(ports) * 9; i++) {
        const char *leaf = leaves[i / 9 % 3], *const *port = ports[i / 27],
                   *const *host = hosts[i % 3];
        const size_t turn = i / 3 % 3;
        g_autoptr(GString) rows = g_string_new("oob,1,a,eth0,Ethernet\n");
        for (size_t k = 0; k < 3; k++)
            g_string_append_printf(rows, "%s,%s,%s,ib\n", leaf, port[k], host[(k + turn) % 3]);
        g_string_append_printf(rows, "%s,20,N/A,N/A,,Down\n%s,21,,Port ,,Disabled\n", leaf, leaf);
        test_context("%s", rows->str);
        CHECK_INT(verdict_against_one_leaf(rows->str) == IBF_VERDICT_SOUND, turn == 0);
    }
}

static void what_is_not_compared_is_undetermined(void)
{
    static const char *const cases[] = {
        "leaf,left,a,mlx5_0\nleaf,middle,a,mlx5_1\nleaf,right,b,mlx5_0\n",
        "leaf,7,x,mlx5_0\nleaf,8,x,mlx5_1\nleaf,13,y,mlx5_0\n",
        "leaf,7,a,mlx5_0\nleaf,8,a,mlx5_1\nleaf,13,b,mlx5_0\n,,c,mlx5_0\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_INT(verdict_against_one_leaf(cases[i]), IBF_VERDICT_UNDETERMINED);
}

/* GraphML lists every node, port, GUID, LID and rate, by id; all results follow from those. */
static GBytes *read_shuffled(char **rows, GRand *random)
{
    g_autoptr(GString) text = g_string_new("Device A,Port A,Device B,Port B,Rate\n");
    for (gint32 left = (gint32)g_strv_length(rows); left > 0; left--) {
        const gint32 pick = g_rand_int_range(random, 0, left);
        char *row = rows[pick];
        rows[pick] = rows[left - 1];
        rows[left - 1] = row;
        g_auto(GStrv) cells = g_strsplit(row, ",", -1);
        const int first = g_rand_boolean(random) ? 2 : 0;
        g_string_append_printf(text, "%s,%s,%s,%s,%s\n", cells[first], cells[first + 1],
                               cells[2 - first], cells[3 - first], cells[4]);
    }
    g_autoptr(IbfFabric) fabric = test_fabric(text->str);
    REQUIRE(ibf_fabric_complete_lids(fabric, IBF_NONE, MUST));
    return test_written(fabric, "graphml", NULL);
}

static void the_order_of_rows_changes_nothing(void)
{
    static const char *const speeds[] = {"", "HDR", "NDR", "HDR100"};
    for (uint32_t seed = 1; seed <= 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        for (int i = 0; i < 40; i++) {
            const int near = g_rand_int_range(random, 0, 6), far = g_rand_int_range(random, 0, 6);
            const char *speed = speeds[g_rand_int_range(random, 0, 4)];
            g_autofree char *row =
                i % 2
                    ? g_strdup_printf("sw%d,%d,SW%d,%d,%s", near, i + 1, far, i + 41, speed)
                    : g_strdup_printf("sw%d,%d,n%d mlx5_%d,1,%s", near, i + 1, i / 4, i % 4, speed);
            g_strv_builder_add(builder, row);
        }
        g_auto(GStrv) rows = g_strv_builder_end(builder);
        g_autoptr(GBytes) first = read_shuffled(rows, random), second = read_shuffled(rows, random);
        test_context("seed %u", seed);
        CHECK(g_bytes_equal(first, second));
    }
}

static void a_drawing_has_its_labels(void)
{
    check_links(
        "<graphml xmlns:y='y'><graph><node id='n0'><data><y:NodeLabel>sw<y:Model/></y:NodeLabel>"
        "</data></node><node id='n1'><data><y:NodeLabel>gpu</y:NodeLabel></data></node>"
        "<edge source='n0' target='n1'/></graph></graphml>",
        "gpu/U1/P1 sw/P1 4x SDR?\n");
}

#define CELL(place, text) "<c r='" place "' t='inlineStr'><is><t>" text "</t></is></c>"
#define TITLES                                                                                     \
    "<row r='2'>" CELL("B2", "Switch") CELL("C2", "Port") CELL("E2", "Host")                       \
        CELL("F2", "HCA") "</row>"

/* A workbook whose second worksheet has these rows below its header. */
static IbfFabric *read_workbook(const char *rows, GError **error)
{
    g_autofree char *second = g_strconcat("<worksheet>" TITLES, rows, "</worksheet>", NULL);
    const char *const parts[][2] = {
        {"xl/b.xml", second},
        {"xl/workbook.xml",
         "<workbook xmlns:r='r'><sheet name='One' r:id='1'/><sheet name='Two' r:id='2'/>"
         "<sheet name='Old' state='hidden' r:id='1'/></workbook>"},
        {"xl/_rels/workbook.xml.rels",
         "<Relationships><Relationship Id='1' Target='a.xml'/><Relationship Id='2' "
         "Target='/xl/b.xml'/>"
         "<Relationship Id='3' Type='x/sharedStrings' Target='s.xml'/>"
         "<Relationship Id='4' Type='x/styles' Target='f.xml'/></Relationships>"},
        {"xl/f.xml", "<styleSheet><numFmt numFmtId='164' formatCode='[$-407]d/ mmm'/>"
                     "<numFmt numFmtId='165' formatCode='[Red]0 \"days\"'/><cellStyleXfs><xf "
                     "numFmtId='14'/></cellStyleXfs>"
                     "<cellXfs><xf numFmtId='165'/><xf numFmtId='16'/><xf "
                     "numFmtId='164'/></cellXfs></styleSheet>"},
        {"xl/s.xml",
         "<sst><si><r><t>\u00A0s</t></r><r><t>w_x000D_</t></r><rPh><t>no</t></rPh></si></sst>"},
        {"xl/a.xml",
         "<worksheet>" TITLES
         "<row><c r='B3' t='s'><v>0</v></c><c><f>1+2</f><v>3</v></c>" CELL("E3", "n1\u00A0")
             CELL("F3", "mlx5_0") "</row><row r='4'><c r='B4'/><c r='C4' s='0'><v>4</v></c>" CELL(
                 "E4", "n2") CELL("F4", "mlx5_0") "</row><mergeCell ref='B3:B4'/></worksheet>"},
    };
    char bytes[1 << 15];
    size_t size = 0;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_memory(zip, bytes, sizeof bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i][0]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, parts[i][1], strlen(parts[i][1]));
        archive_entry_free(entry);
    }
    REQUIRE(archive_write_free(zip) == ARCHIVE_OK);
    return ibf_fabric_read_bytes("in", bytes, size, NULL, error);
}

static void workbooks(void)
{
    g_autoptr(IbfFabric) fabric = read_workbook("", MUST);
    REQUIRE(fabric);
    g_autofree char *links = test_links(fabric), *told = ibf_findings_to_text(fabric->findings);
    CHECK_TEXT(links, two_cables);
    CHECK_CONTAINS(told, "the worksheet 'Old' is hidden");
    CHECK_INT(ibf_findings_verdict(fabric->findings), IBF_VERDICT_UNDETERMINED);
    GError *error = NULL;
    static const char *const spoiled[][2] = {
        {"s='1'><v>46389</v>", "in:Two!7: the device '2027-01-02' looks like a date"},
        {"s='2'><v>46389</v>", "looks like a date"},
        {"t='e'><v>#N/A</v>", "'#N/A' is a spreadsheet's error"},
        {"><f>B3</f><v/>", "a formula without its result"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spoiled); i++) {
        g_autofree char *row =
            g_strconcat("<row r='7'><c r='B7' ", spoiled[i][0],
                        "</c>" CELL("C7", "9") CELL("E7", "n3") CELL("F7", "ib0") "</row>", NULL);
        CHECK(!read_workbook(row, &error));
        CHECK_ERROR(&error, IBF_ERROR_INPUT, spoiled[i][1]);
    }
    CHECK(!read_workbook("<row r='7'>" CELL("B7", "sw") CELL("C7", "3") CELL("E7", "n3")
                             CELL("F7", "ib0") "</row>",
                         &error));
    CHECK_ERROR(&error, IBF_ERROR_INPUT,
                "in:Two!7: plug sw/P3 has 2 cables: to n1/mlx5_0 (line 3), n3/ib0 (line Two!7)");
    CHECK(!read_workbook("<row><c t='s'><v>9</v></c></row>", &error));
    CHECK_ERROR(&error, IBF_ERROR_INPUT, "a cell is damaged");
    CHECK(!ibf_fabric_read_bytes("in", "PK\3\4 cut", 8, NULL, &error));
    CHECK_ERROR(&error, IBF_ERROR_INPUT, "damaged or cut short");
}

static void the_chips_of_a_q3400_are_one_switch(void)
{
    g_autoptr(GString) text = g_string_new("System,Port,Peer Node,Peer Port,Rate\n");
    for (int plane = 1; plane <= 4; plane++)
        for (int host = 1; host <= (plane <= 2 ? 2 : 1); host++)
            g_string_append_printf(text, "MF0;sw:Q3400_RA/U%d,%d,n%d mlx5_0,%d,1x XDR\n", plane,
                                   host, host, plane);
    check_links(text->str, "n1/mlx5_0/P1 sw/P1 4x XDR\nn2/mlx5_0/P1 sw/P2 2x XDR\n");
}

static void check_hosts(const char *rows, unsigned hosts, IbfVerdict verdict)
{
    test_context("%s", rows);
    g_autofree char *text = g_strconcat("Device A,Port A,Device B,Port B\n", rows, NULL);
    g_autoptr(IbfFabric) fabric = test_fabric(text);
    unsigned found = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        found += ibf_fabric_is_host(fabric, port);
    CHECK_INT(found, hosts);
    CHECK_INT(ibf_findings_verdict(fabric->findings), verdict);
}

static void a_kind_in_doubt_is_undetermined(void)
{
    check_hosts("a,21,n1,1\nb,21,n2,1\na,22,x1,1\nb,22,x1,2\n", 4, IBF_VERDICT_UNDETERMINED);
    check_hosts("a,21,n1,1\nb,21,n2,1\na,22,n3,1\nb,22,n3,2\n", 4, IBF_VERDICT_SOUND);
    check_hosts("a,21,n1,1\nb,21,n1,2\na,22,n2,1\nb,22,n2,2\n", 4, IBF_VERDICT_SOUND);
    check_hosts("a,21,n1/U1,1\nb,21,n2/U1,1\na,22,spine1/U1,1\nb,22,spine1/U1,2\n", 2,
                IBF_VERDICT_SOUND);
}

static void a_date_may_lack_its_year(void)
{
    CHECK(!ibf_cell_is_sound("02.01.", IBF_CELL_NAME));
    CHECK(ibf_cell_is_sound("02.01", IBF_CELL_NAME));
}

const TestCase sheets_tests[] = {
    TEST(fields_come_back),
    TEST(a_table_is_found_by_its_titles),
    TEST(any_header_and_any_save),
    TEST(rates),
    TEST(devices_are_modelled),
    TEST(a_director_may_have_any_number_of_plugs),
    TEST(mistakes_are_named),
    TEST(cells_without_a_value),
    TEST(rates_as_people_say_them),
    TEST(a_blank_rate_is_that_of_its_like),
    TEST(descriptions_and_labels_are_compared),
    TEST(what_is_not_compared_is_undetermined),
    TEST(the_order_of_rows_changes_nothing),
    TEST(a_drawing_has_its_labels),
    TEST(workbooks),
    TEST(the_chips_of_a_q3400_are_one_switch),
    TEST(a_kind_in_doubt_is_undetermined),
    TEST(a_date_may_lack_its_year),
    {0},
};
