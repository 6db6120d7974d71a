#include <math.h>

#include "ibsim/base/text/xml.h"
#include "report/draw/picture.h"
#include "tests/support/fabrics.h"

static IbfMap *map_of(const IbfFabric *fabric)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, MUST);
    REQUIRE(graph);
    return ibf_map_new(fabric, graph, NULL, 0);
}

static bool is_switch(const IbfFabric *fabric, IbfPortId port)
{
    return port != IBF_NONE && ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH;
}

/* Each switch has a place of its own in the picture, and each link is in just one stroke. */
static void check_whole(const IbfMap *map)
{
    const IbfFabric *fabric = map->fabric;
    uint32_t misplaced = 0, ends = 0, in_strokes = 0;
    for (IbfNodeId a = 0; a < fabric->node_count; a++) {
        const IbfMark *mark = &map->marks[a];
        if (fabric->nodes[a].kind != IBF_NODE_SWITCH)
            continue;
        misplaced += !(mark->width > 0 && mark->at.x > 0 && mark->at.x < IBF_MAP_WIDTH &&
                       mark->at.y > IBF_HEADING_HEIGHT && mark->at.y < map->height &&
                       mark->group < map->groups->len);
        for (const IbfMark *other = map->marks; other < mark; other++)
            misplaced += other->width > 0 &&
                         fabs(mark->at.x - other->at.x) < (mark->width + other->width) / 3 &&
                         fabs(mark->at.y - other->at.y) < (mark->height + other->height) / 3;
    }
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const bool joins = is_switch(fabric, port) && is_switch(fabric, fabric->ports[port].peer);
        misplaced += joins != (map->stroke_of[port] != IBF_NONE);
        ends += joins;
    }
    for (guint i = 0; i < map->strokes->len; i++)
        in_strokes += g_array_index(map->strokes, IbfStroke, i).links;
    CHECK_INT(misplaced, 0);
    CHECK_INT(2 * in_strokes, ends);
}

static void each_family_gets_its_layout(void)
{
    static const struct {
        const char *generator, *layout;
        uint32_t groups;
        bool folded;
    } cases[] = {
        {"fattree:radix=8,hosts=32", "levels", 2, false},
        {"fattree:radix=8,hosts=128", "levels", 8 + 8 + 4, false},
        {"fattree:radix=24,hosts=3456", "levels", 24 + 24 + 12, true},
        {"rail:servers=256,rails=8", "levels", 8 + 4, true},
        {"dragonfly:a=6", "groups", 19, false},
        {"dragonfly:a=16,groups=33", "groups", 33, true},
        {"dragonfly+:radix=8", "groups", 17, false},
        {"torus:dims=7x6x5", "grid", 7, false},
        {"torus:dims=4x4x4", "grid", 4, false},
        {"mesh:dims=9x3", "grid", 9, false},
        {"hyperx:dims=5x4", "grid", 5, false},
        {"torus:dims=30", "circle", 3, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("%s", cases[i].generator);
        g_autoptr(IbfFabric) fabric = test_generated(cases[i].generator);
        g_autoptr(IbfMap) map = map_of(fabric);
        CHECK_TEXT(map->layout, cases[i].layout);
        CHECK_INT(map->groups->len, cases[i].groups);
        CHECK_INT(map->folded, cases[i].folded);
        check_whole(map);
    }
}

/* The generator names each switch by its coordinates, of which the layout knows nothing. */
static void a_torus_lies_by_its_coordinates(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("torus:dims=7x5");
    g_autoptr(IbfMap) map = map_of(fabric);
    IbfPoint at[7][5];
    for (unsigned i = 0; i < 7 * 5; i++) {
        g_autofree char *name = g_strdup_printf("sw-%u-%u/U1", i / 5, i % 5);
        const IbfNodeId node = ibf_fabric_find_node(fabric, name);
        REQUIRE(node != IBF_NONE);
        at[i / 5][i % 5] = map->marks[node].at;
        CHECK_NEAR(at[i / 5][i % 5].x, at[i / 5][0].x, 1e-6);
        CHECK_NEAR(at[i / 5][i % 5].y, at[0][i % 5].y, 1e-6);
    }
    uint32_t stubs = 0;
    for (guint i = 0; i < map->strokes->len; i++)
        stubs += g_array_index(map->strokes, IbfStroke, i).curve.kind == IBF_CURVE_STUBS;
    CHECK_INT(stubs, 7 + 5);
}

static void odd_fabrics_are_drawn_whole(void)
{
    for (uint32_t seed = 1; seed <= 300; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric(
            (TestShape){.seed = seed, .switches = 3 + seed % 40, .islands = seed % 3});
        g_autoptr(IbfMap) map = map_of(fabric);
        check_whole(map);
        g_auto(IbfShades) shades;
        ibf_shades_by_rate(&shades, fabric);
        g_autofree char *svg = ibf_draw_fabric(map, &shades, "<&\"\001\377>", "");
        g_autoptr(xmlDoc) document = xmlReadDoc((const xmlChar *)svg, NULL, NULL, XML_PARSE_NONET);
        CHECK(document != NULL);
    }
}

static void colours_turn_warm_beyond_the_bound(void)
{
    g_autoptr(IbfFabric) fabric = test_generated("torus:dims=5");
    g_autofree uint64_t *load = g_new0(uint64_t, fabric->port_count);
    static const uint64_t loads[] = {0, 80, 100, 140, 900};
    for (IbfPortId port = 0, next = 0; port < fabric->port_count; port++)
        if (is_switch(fabric, port) && is_switch(fabric, fabric->ports[port].peer) &&
            port > fabric->ports[port].peer && next < G_N_ELEMENTS(loads))
            load[port] = loads[next++];
    g_auto(IbfShades) shades;
    ibf_shades_by_load(&shades, fabric, load, 100);
    g_autoptr(GString) legend = g_string_new(NULL);
    for (const IbfShade *shade = shades.each; shade < shades.each + IBF_MOST_SHADES; shade++)
        if (shade->links)
            g_string_append_printf(legend, "%s:%u:%s ", shade->text, shade->links, shade->colour);
    CHECK_TEXT(legend->str, "0:1:#c9ced6 80–100:2:#1f5fc4 140:1:" IBF_AMBER " 900:1:" IBF_RED " ");
}

const TestCase map_tests[] = {
    TEST(each_family_gets_its_layout),
    TEST(a_torus_lies_by_its_coordinates),
    TEST(odd_fabrics_are_drawn_whole),
    TEST(colours_turn_warm_beyond_the_bound),
    {0},
};
