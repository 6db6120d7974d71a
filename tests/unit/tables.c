#include <inttypes.h>
#include <string.h>

#include "analysis/check/check.h"
#include "ibsim/formats/format.h"
#include "ibsim/path_sls.h"
#include "ibsim/tables/record.h"
#include "ibsim/tables/write.h"
#include "routing/paths/distances.h"
#include "routing/paths/groups.h"
#include "tests/support/plain.h"

/* h1 (LID 4) - a (LID 1) - b (LID 2) - h2 (LID 8) */
static const char line_of_two[] =
    "Switch 12 \"S-00000000000000a1\" # \"a\" base port 0 lid 1 lmc 0\n"
    "[1] \"H-00000000000000b1\"[1](b2) # \"h1 HCA-1\" lid 4 4xQDR\n"
    "[10] \"S-00000000000000a2\"[9] # \"b\" lid 2 4xQDR\n\n"
    "Switch 20 \"S-00000000000000a2\" # \"b\" base port 0 lid 2 lmc 0\n"
    "[1] \"H-00000000000000c1\"[1](c2) # \"h2 HCA-1\" lid 8 4xQDR\n"
    "[9] \"S-00000000000000a1\"[10] # \"a\" lid 1 4xQDR\n\n"
    "Ca 1 \"H-00000000000000b1\" # \"h1 HCA-1\"\n"
    "[1](b2) \"S-00000000000000a1\"[1] # lid 4 lmc 0 \"a\" lid 1 4xQDR\n\n"
    "Ca 1 \"H-00000000000000c1\" # \"h2 HCA-1\"\n"
    "[1](c2) \"S-00000000000000a2\"[1] # lid 8 lmc 0 \"b\" lid 2 4xQDR\n";

#define HEADING_A "Unicast lids [0x0-0x8] of switch Lid 1 guid 0x00000000000000a1 (a):\n"
#define TABLE_A HEADING_A "0x0001 000\n0x0002 010\n0x0004 001\n0x0008 010\n"
#define TABLE_B                                                                                    \
    "Unicast lids [0x0-0x8] of switch Lid 2 guid 0x00000000000000a2 (b):\n"                        \
    "0x0001 009\n0x0002 000\n0x0004 009\n0x0008 001\n4 valid lids dumped\n"
#define BOTH "1>0 2>10 4>1 8>10 | 1>9 2>0 4>9 8>1 | "

/* Each text is a file, called "0", "1" and so on. */
static IbfRouting *read_texts(IbfFabric *fabric, const char *const *texts, GError **error)
{
    const char *paths[4] = {NULL};
    for (unsigned i = 0; texts[i]; i++)
        paths[i] = test_file((char[]){(char)('0' + i), '\0'}, texts[i]);
    return ibf_routing_read(fabric, paths, 0, error);
}

#define READ(fabric, error, ...) read_texts(fabric, (const char *[]){__VA_ARGS__, NULL}, error)

/* The entries of all switches, and then the codes of the findings. */
static char *summarise(const IbfFabric *fabric, const IbfRouting *routing)
{
    GString *text = g_string_new(NULL);
    for (IbfNodeId node = 0; node < fabric->node_count; node++) {
        g_autoptr(GByteArray) table = ibf_routing_table(routing, fabric, node, NULL);
        for (guint lid = 0; table && lid < table->len; lid++)
            if (table->data[lid] != IBF_NO_ROUTE)
                g_string_append_printf(text, "%u>%u ", lid, table->data[lid]);
        g_string_append(text, table ? "| " : "");
    }
    for (uint32_t i = 0; i < ibf_findings_count(routing->findings); i++)
        g_string_append_printf(text, "%s%s", i ? " " : "",
                               ibf_findings_get(routing->findings, i)->code);
    return g_string_free(text, FALSE);
}

static void forms_and_untidy_saves(void)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {
        {TABLE_A TABLE_B, BOTH},
        {"Unicast lids [0x0-0x8] of switch DR path slid 0; dlid 0; 0,1 guid 0x00000000000000a1 "
         "(a):\n"
         "  Lid  Out   Destination\n       Port     Info \n0x0000 255 : (illegal port)\n"
         "0x0001 000 : (Switch portguid 0x00000000000000a1: 'a')\n0x0002 010 : (unknown node and "
         "type)\n"
         "0x0004 001 : (Channel Adapter portguid 0x00000000000000b2: 'guid 0x5')\n0x0008 010 \n"
         "9 lids dumped \n" TABLE_B,
         BOTH},
        {"osm_ucast_mgr_dump_ucast_routes: Switch 0x00000000000000a1\nLID    : Port : Hops : "
         "Optimal\n"
         "0x0001 : 000  : 00   : yes\n0x0002 : 010  : HOPS UNKNOWN\n0x0003 : UNREACHABLE\n"
         "0x0004 : 001  : 01   : yes\n0x0008 : 010  : 03   : No 2 hop path possible via port "
         "3!\n" TABLE_B,
         BOTH},
        {"\xEF\xBB\xBFUNICAST LIDS [0-8] OF SWITCH LID 1 GUID 0XA1\r\n\r\n# note\r  0X8\t10\r"
         "0x4\xC2\xA0"
         "1\n0x0002 010\r\n0x0002 010\n0x0001  000\n" TABLE_B,
         BOTH},
        {"$ dump_fts\n" TABLE_A "ibroute: iberror: failed\n" TABLE_B,
         BOTH "table-lines-passed-over"},
        {TABLE_A TABLE_B TABLE_A, BOTH},
        {"Unicast lids [0x0-0x2] of switch Lid 1 guid 0xa1 (a):\n0x0001 000\n0x0002 010\n2 valid "
         "lids dumped\n"
         "Unicast lids [0x4-0x8] of switch Lid 1 guid 0xa1 (a):\n0x0004 001\n0x0008 010\n" TABLE_B,
         BOTH},
        {TABLE_A TABLE_B "Unicast lids [0-1] of switch Lid 9 guid 0x77 ('x'):\n0x0001 003\n",
         BOTH "table-of-unknown-node"},
        {TABLE_B, "| 1>9 2>0 4>9 8>1 | missing-table"},
        {TABLE_A "0x0004 007\n" TABLE_B, "1>0 2>10 4>7 8>10 | 1>9 2>0 4>9 8>1 | damaged-table"},
        {HEADING_A "0x0001 000\n0x0002 010\n0x0008 010\n4 valid lids dumped\n" TABLE_B,
         "1>0 2>10 8>10 | 1>9 2>0 4>9 8>1 | damaged-table"},
        {TABLE_B HEADING_A "0x0001 000\n0x0002 010\n0x0004 001\n0x0008 01",
         "1>0 2>10 4>1 | 1>9 2>0 4>9 8>1 | damaged-table"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("case %zu", i);
        g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
        g_autoptr(IbfRouting) routing = READ(fabric, MUST, cases[i].text);
        REQUIRE(routing);
        g_autofree char *found = summarise(fabric, routing);
        CHECK_TEXT(found, cases[i].expected);
    }
}

static void refusals(void)
{
    static const struct {
        const char *first, *second, *message;
    } cases[] = {
        {"hello\n", NULL, "0:1: not a dump of tables"},
        {"", NULL, "no unicast forwarding table"},
        {"Unicast lids [0-1] of switch Lid 9 guid 0x77 ('x'):\n", NULL, "of another fabric"},
        {HEADING_A "0x0001 256\n", NULL, "0:2: a port number is at most 255"},
        {HEADING_A "0xC000 001\n", NULL, "0:2: a unicast LID is at most 0xBFFF"},
        {HEADING_A "0x0001 0x01\n", HEADING_A "\n0x00G1 001\n", "1:3: expected a LID in hex"},
        {TABLE_B "0x0001 001\n", NULL, "0:7: an entry with no heading"},
        {"Unicast lids [0-1] of switch Lid 9 guid 0xzz\n", NULL, "0:1: the heading lacks"},
        {TABLE_A, HEADING_A "0x0001 000\n0x0002 011\n", "sends LID 0x0002 to port 11, but that at"},
        {TABLE_A, "0xb2 0x0005 0x0006\n", "1:1: a port has 1, 2, 4"},
        {TABLE_A, "0xb2 0x4 0x4\n0xb2 0x5 0x5\n", "1:2: an earlier row gives"},
        {TABLE_A, "0x00000000000000b1 8 16\n", "1:1: an SL is at most 15"},
        {TABLE_A, "0x00000000000000b1 8 1\n0xb1 8 2\n", "has SL 2 here, and SL 1 in an earlier"},
        {TABLE_A, "0x00000000000000a1 1 2 0x01 0x23\n", "1:1: expected a node GUID, two ports"},
        {TABLE_A, "Switch 0xa1\n0xC000 : 0x00D\n", "has no port 13"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("case %zu", i);
        g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
        GError *error = NULL;
        g_autoptr(IbfRouting) routing = READ(fabric, &error, cases[i].first, cases[i].second);
        CHECK_ERROR(&error, IBF_ERROR_INPUT, cases[i].message);
    }
}

static void lids_follow_the_tables(void)
{
    static const struct {
        const char *first, *second, *expected;
    } cases[] = {
        {HEADING_A "0x0001 000\n0x0002 010\n0x0004 010\n0x0008 001\n",
         "0xb2 0x8 0x8\n\n0xc2 0x4 0x4\n0xee 0x1 0x1\n", "8/0 4/0 lids-differ"},
        {HEADING_A "0x0001 000\n0x0008 001 # Channel Adapter portguid 0xb2: 'h1'\n", NULL,
         "8/0 3/0 no-recorded-lid"},
        {TABLE_A "0x0005 001\n0x0009 010\n",
         "dump_ucast_routes: Switch 0xa2\n0x0008 : 001\n0x0009 : 001\n", "4/1 8/1 lmc-from-tables"},
        /* One stale entry is no LMC. */
        {TABLE_A "0x0005 001\n", TABLE_B, "4/0 8/0 spare-lids"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("case %zu", i);
        g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
        g_autoptr(IbfRouting) routing = READ(fabric, MUST, cases[i].first, cases[i].second);
        REQUIRE(routing);
        const IbfPort *h1 = &fabric->ports[ibf_fabric_resolve(fabric, "0xb2", MUST)];
        const IbfPort *h2 = &fabric->ports[ibf_fabric_resolve(fabric, "0xc2", MUST)];
        const uint32_t count = ibf_findings_count(routing->findings);
        g_autofree char *found =
            g_strdup_printf("%u/%u %u/%u %s", h1->lid, h1->lmc, h2->lid, h2->lmc,
                            count ? ibf_findings_get(routing->findings, count - 1)->code : "");
        CHECK_TEXT(found, cases[i].expected);
    }
}

static void multicast_forms(void)
{
    static const char *const texts[] = {
        "\nSwitch 0x00000000000000a2\nLID    : Out Port(s)\n0xC001 : 0x000  0x009  0x011 \n",
        "Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0xa2 (b):\n     Ports: 0 1 2\n MLid\n"
        "0xc001      x                 x               x       \n1 valid mlids dumped \n" TABLE_B,
        "Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0xa2 (b):\n MLid       Port Mask\n"
        "0xc001      02010002\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        test_context("case %zu", i);
        g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
        g_autoptr(IbfRouting) routing = READ(fabric, MUST, TABLE_A TABLE_B, texts[i]);
        REQUIRE(routing && routing->multicast && routing->multicast->len == 3);
        for (guint e = 0; e < 3; e++) {
            const IbfMulticastEntry entry = g_array_index(routing->multicast, IbfMulticastEntry, e);
            CHECK_INT(entry.mlid, 0xC001);
            CHECK_INT(entry.port - ibf_fabric_resolve(fabric, "0xa2", MUST),
                      ((int[]){0, 9, 17})[e]);
        }
    }
}

static void lane_forms(void)
{
    static const char *const texts[][2] = {
        {"0x00000000000000b1 8 3\n",
         "0x00000000000000a1 1 10 0x00 0x05 0x00 0x00 0x00 0x00 0x00 0x0e\n"},
        {"Channel Adapter 0x00000000000000b2, base LID 4, \"h1\"\n# LID : SL\n0x0008 : 3\n",
         "Switch 0x00000000000000a1, base LID 1, \"a\"\n#in out : 0  1\n#-----\n"
         "1   10  : 0  0  0  5  0  0  0  0  0  0  0  0  0  0  0  14 \n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
        g_autoptr(IbfRouting) routing =
            READ(fabric, MUST, TABLE_A TABLE_B, texts[i][0], texts[i][1]);
        REQUIRE(routing);
        const IbfPlane *plane = routing->graph->planes;
        CHECK_INT(ibf_path_sl(routing->tables, 0, 1), 3);
        CHECK_INT(ibf_path_sl(routing->tables, 1, 0), 0);
        CHECK_INT(ibf_lane_of(routing->tables, plane, 0, 1, 10, 3), 5);
        CHECK_INT(ibf_lane_of(routing->tables, plane, 0, 1, 10, 15), 14);
        CHECK_INT(ibf_lane_of(routing->tables, plane, 1, 1, 9, 3), 3);
        CHECK(ibf_findings_find(routing->findings, "missing-path-levels"));
    }
}

/* A dump that ends anywhere gives the right entry or none, and says so if any is lost. */
static void cut_anywhere(void)
{
    static const char whole[] = TABLE_B TABLE_A;
    g_autoptr(IbfFabric) fabric = test_fabric(line_of_two);
    g_autoptr(IbfRouting) right = READ(fabric, MUST, whole);
    REQUIRE(right);
    for (size_t size = strlen(TABLE_B); size < sizeof whole; size++) {
        test_context("%zu bytes", size);
        g_autofree char *text = g_strndup(whole, size);
        const char *const paths[] = {test_file("cut", text), NULL};
        g_autoptr(IbfRecord) record = ibf_record_read(fabric, NULL, paths, 1, MUST);
        REQUIRE(record);
        g_autoptr(IbfRouting) routing = ibf_record_routing(record, fabric, MUST);
        REQUIRE(routing);
        for (uint32_t column = 0; column < 4; column++) {
            const uint8_t entry = ibf_tables_row(routing->tables, 0)[column];
            CHECK(entry == ibf_tables_row(right->tables, 0)[column] ||
                  (entry == IBF_NO_ROUTE &&
                   ibf_findings_verdict(routing->findings) == IBF_VERDICT_UNDETERMINED));
        }
    }
}

static const char *write_folder(const char *name, const IbfFabric *fabric,
                                const IbfRouting *routing)
{
    const char *folder = test_file(name, NULL);
    g_autoptr(IbfMinHops) hops = ibf_min_hops_new(fabric, 1, MUST);
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_autofree IbfHopMatrix *planes = g_new(IbfHopMatrix, routing->graph->plane_count);
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        planes[p] = (IbfHopMatrix){hops->planes[p].cells, hops->planes[p].stride};
    g_autoptr(GPtrArray) files = ibf_write_tables(
        folder, fabric, routing, &(IbfTableOptions){.hops = planes}, findings, MUST);
    REQUIRE(files);
    return folder;
}

static void check_same_entries(const IbfFabric *fabric, const IbfRouting *routing,
                               const IbfRouting *read)
{
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        for (uint32_t d = 0; d < plane->destination_count; d++) {
            CHECK_INT(read->graph->planes[p].destinations[d].lid,
                      fabric->ports[plane->destinations[d].port].lid);
            REQUIRE(read->graph->planes[p].destinations[d].lmc == plane->destinations[d].lmc);
        }
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            CHECK(memcmp(ibf_tables_row(&routing->tables[p], sw),
                         ibf_tables_row(&read->tables[p], sw), plane->column_count) == 0);
    }
}

static void scatter_lanes(IbfRouting *routing, const IbfFabric *fabric, GRand *random)
{
    routing->lanes = 2;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        for (unsigned i = 0; i < 200; i++)
            REQUIRE(ibf_routing_set_sl(
                routing, fabric, p, g_rand_int(random) % plane->destination_count,
                g_rand_int(random) % plane->column_count, g_rand_int(random) % 12, MUST));
        routing->tables[p].lane_maps = g_new0(uint64_t *, plane->switch_count);
        for (uint32_t sw = 0; sw < plane->switch_count; sw += 2) {
            const size_t side = plane->switches[sw].port_count + 1U;
            uint64_t *map = routing->tables[p].lane_maps[sw] = g_new(uint64_t, side * side);
            for (size_t i = 0; i < side * side; i++)
                map[i] = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        }
    }
}

static void check_same_lanes(const IbfRouting *routing, const IbfRouting *read, GRand *random)
{
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        uint32_t wrong = 0;
        for (uint32_t source = 0; source < plane->destination_count; source++) {
            for (uint32_t column = 0; column < plane->column_count; column++) {
                const unsigned level = ibf_path_sl(&routing->tables[p], source, column);
                wrong += level != ibf_path_sl(&read->tables[p], source, column);
                if (!plane->switch_count)
                    continue;
                const uint32_t sw = g_rand_int(random) % plane->switch_count;
                const unsigned side = plane->switches[sw].port_count + 1U;
                const unsigned in = g_rand_int(random) % side, out = g_rand_int(random) % side;
                wrong += ibf_lane_of(&routing->tables[p], plane, sw, in, out, level) !=
                         ibf_lane_of(&read->tables[p], plane, sw, in, out, level);
            }
        }
        CHECK_INT(wrong, 0);
    }
}

/* Each plane from LID 1, as separate subnet managers leave them. */
static void restart_lids(IbfFabric *fabric)
{
    const IbfPortId keeper = ibf_fabric_graph(fabric, MUST)->planes[0].destinations[0].port;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (port != keeper)
            fabric->ports[port].lid = 0;
    ibf_fabric_edited(fabric);
    REQUIRE(ibf_fabric_complete_lids(fabric, IBF_NONE, MUST));
}

static void round_trip(void)
{
    for (uint32_t seed = 1; seed <= 36; seed++) {
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){
            .seed = seed, .switches = 4 + seed % 9, .islands = 1 + seed % 2, .lmc = seed % 3});
        if (seed % 4 == 1)
            restart_lids(fabric);
        g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
        test_damage(routing, fabric, seed, seed % 5);
        if (seed % 5 < 2)
            scatter_lanes(routing, fabric, random);
        /* Always the same folder, so what an earlier round left there would show. */
        const char *folder = write_folder("round", fabric, routing);
        g_autofree char *lfts = g_build_filename(folder, "opensm-lfts.dump", NULL);
        g_autofree char *fdbs = g_build_filename(folder, "opensm.fdbs", NULL);
        const char *const paths[] = {folder, lfts, fdbs};
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
            g_autoptr(IbfFabric) copy = ibf_fabric_copy(fabric);
            /* No file has to tell the LMC, and the first two tell the LIDs too. */
            for (IbfPortId port = 0; port < copy->port_count; port++) {
                copy->ports[port].lmc = 0;
                copy->ports[port].lid = paths[i] == fdbs ? copy->ports[port].lid : 0;
            }
            ibf_fabric_edited(copy);
            g_autoptr(IbfRouting) read =
                ibf_routing_read(copy, (const char *[]){paths[i], NULL}, 1 + seed % 3, MUST);
            REQUIRE(read);
            CHECK(!ibf_findings_have_fault(read->findings));
            check_same_entries(fabric, routing, read);
            if (paths[i] == folder)
                check_same_lanes(routing, read, random);
        }
    }
}

/* The file is large enough to be cut into many pieces. */
static void threads_change_nothing(void)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read("fattree:radix=24,hosts=288", NULL, MUST);
    REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
    g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
    g_autofree char *path =
        g_build_filename(write_folder("large", fabric, routing), "opensm-lfts.dump", NULL);
    g_autofree char *text = NULL;
    REQUIRE(g_file_get_contents(path, &text, NULL, MUST));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *crlf = g_strjoinv("\r\n", lines);
    lines[9000][3] = 'z';
    g_autofree char *flawed = g_strjoinv("\r\n", lines);
    for (unsigned threads = 1; threads <= 4; threads++) {
        g_autoptr(IbfRouting) read = ibf_routing_read(
            fabric, (const char *[]){test_file("crlf", crlf), NULL}, threads, MUST);
        REQUIRE(read);
        CHECK_INT(ibf_findings_count(read->findings), 0);
        check_same_entries(fabric, routing, read);
        GError *error = NULL;
        CHECK(!ibf_routing_read(fabric, (const char *[]){test_file("flawed", flawed), NULL},
                                threads, &error));
        CHECK_ERROR(&error, IBF_ERROR_INPUT, "flawed:9001: expected");
    }
}

static IbfVerdict verdict_of(const IbfFabric *fabric, const char *const *paths)
{
    g_autoptr(IbfFabric) copy = ibf_fabric_copy(fabric);
    g_autoptr(IbfRouting) routing = ibf_routing_read(copy, paths, 1, MUST);
    REQUIRE(routing);
    g_autoptr(IbfCheck) check = ibf_check_new(copy, routing, NULL, MUST);
    return MAX(ibf_findings_verdict(routing->findings), ibf_findings_verdict(check->findings));
}

/* A copy of a folder's file that ends with a line of its second half. */
static const char *cut_copy(const char *path, GRand *random)
{
    g_autofree char *text = NULL;
    size_t size;
    REQUIRE(g_file_get_contents(path, &text, &size, MUST));
    strchr(text + g_rand_int_range(random, (int)size / 2, (int)size), '\n')[1] = '\0';
    return test_file("part", text);
}

/* Part of a record gives the verdict of the whole, or none. */
static void parts_never_mislead(void)
{
    unsigned seen[3][3] = {{0}};
    for (uint32_t seed = 1; seed <= 60; seed++) {
        test_context("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .switches = 8 + seed % 9, .islands = 1});
        g_autoptr(IbfRouting) routing = test_route(fabric, "minhop", NULL);
        const IbfPlane *plane = routing->graph->planes;
        const unsigned levels = 2 + seed % 7;
        for (uint32_t column = 0; column < plane->column_count; column++)
            for (uint32_t source = 0; source < plane->destination_count; source++)
                REQUIRE(
                    ibf_routing_set_sl(routing, fabric, 0, source, column, column % levels, MUST));
        test_damage(routing, fabric, seed, seed % 4 ? 0 : 6);
        const char *folder = write_folder("whole", fabric, routing);
        const IbfVerdict whole = verdict_of(fabric, (const char *[]){folder, NULL});
        g_autofree char *lfts = g_build_filename(folder, "opensm-lfts.dump", NULL);
        g_autofree char *psl = g_build_filename(folder, "opensm.psl", NULL);
        g_autofree char *slvl = g_build_filename(folder, "opensm.slvl", NULL);
        for (unsigned i = 0; i < 3; i++) {
            const char *const paths[] = {i == 0 ? cut_copy(lfts, random) : lfts, slvl,
                                         i == 2   ? NULL
                                         : i == 1 ? cut_copy(psl, random)
                                                  : psl,
                                         NULL};
            const IbfVerdict part = verdict_of(fabric, paths);
            CHECK(part == whole || part == IBF_VERDICT_UNDETERMINED);
            seen[whole][part]++;
        }
    }
    CHECK(seen[IBF_VERDICT_SOUND][IBF_VERDICT_SOUND] &&
          seen[IBF_VERDICT_FAULTY][IBF_VERDICT_FAULTY]);
    CHECK(seen[IBF_VERDICT_SOUND][IBF_VERDICT_UNDETERMINED] &&
          seen[IBF_VERDICT_FAULTY][IBF_VERDICT_UNDETERMINED]);
}

/* The group for each target has that target's number, from 1. */
static void append_far(GString *text, const IbfFabric *fabric, const IbfRouting *routing,
                       uint32_t sw)
{
    const IbfPlane *plane = routing->graph->planes;
    g_string_append_printf(text, "Switch 0x%" PRIx64 "\nGroups Definition:\n",
                           fabric->nodes[plane->switches[sw].node].guid);
    for (uint32_t target = 0; target < plane->switch_count; target++) {
        g_string_append_printf(text, "%u 0 0 ", target + 1);
        IBF_FOR_EACH_SLOT (slot, ibf_port_group(routing->tables, plane, sw, target),
                           routing->tables->groups.words)
            g_string_append_printf(text, "%u,",
                                   plane->links[plane->switches[sw].first_link + slot].port);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "LFT Definition:\n");
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *to = &plane->destinations[plane->by_lid[i]];
        g_string_append_printf(text, "0x%04x %u %s %u\n", to->lid,
                               ibf_tables_row(routing->tables, sw)[to->column],
                               to->sw == sw ? "Static"
                               : i % 2      ? "Free"
                                            : "HBF",
                               to->sw + 1U);
    }
}

static void groups_round_trip(void)
{
    unsigned adaptive = 0;
    for (uint32_t seed = 1; seed <= 20; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric =
            test_random_fabric((TestShape){.seed = seed, .switches = 4 + seed % 9, .islands = 1});
        g_autoptr(IbfRouting) routing = test_route(fabric, "ar_minhop", NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t sw = 0; sw < routing->graph->planes->switch_count; sw++)
            append_far(text, fabric, routing, sw);
        g_autoptr(IbfRouting) read = READ(fabric, MUST, text->str);
        REQUIRE(read);
        check_same_entries(fabric, routing, read);
        g_autoptr(IbfCheck) made = ibf_check_new(fabric, routing, NULL, MUST);
        g_autoptr(IbfCheck) found = ibf_check_new(fabric, read, NULL, MUST);
        CHECK_INT(found->loop_count, made->loop_count);
        CHECK_INT(found->max_link_load, made->max_link_load);
        CHECK_INT(ibf_findings_verdict(found->findings), ibf_findings_verdict(made->findings));
        CHECK_INT(ibf_findings_verdict(read->findings), IBF_VERDICT_SOUND);
        adaptive += read->tables->groups.bits != NULL;
    }
    CHECK(adaptive > 10);
}

const TestCase tables_tests[] = {
    TEST(forms_and_untidy_saves),
    TEST(refusals),
    TEST(lids_follow_the_tables),
    TEST(multicast_forms),
    TEST(lane_forms),
    TEST(cut_anywhere),
    TEST(round_trip),
    TEST(threads_change_nothing),
    TEST(parts_never_mislead),
    TEST(groups_round_trip),
    {0},
};
