#include <string.h>

#include "ibsim/generate/generate.h"
#include "routing/paths/distances.h"
#include "tests/support/fabrics.h"

typedef struct {
    uint32_t switches, hosts, planes, diameter;
    uint32_t links; /* between switches */
    uint32_t least_degree, most_degree;
    uint32_t most_parallel;
} Shape;

static IbfFabric *generate(const char *text)
{
    test_context("%s", text);
    IbfFabric *fabric = ibf_fabric_read(text, NULL, MUST);
    REQUIRE(fabric && ibf_fabric_verify(fabric, MUST));
    return fabric;
}

static void add_switch(Shape *shape, const IbfPlane *plane, const IbfSwitch *sw)
{
    shape->least_degree = MIN(shape->least_degree, sw->link_count);
    shape->most_degree = MAX(shape->most_degree, sw->link_count);
    const IbfLink *links = plane->links + sw->first_link;
    for (uint32_t i = 0; i < sw->link_count; i++) {
        uint32_t parallel = 0;
        for (uint32_t k = 0; k < sw->link_count; k++)
            parallel += links[k].to == links[i].to;
        shape->most_parallel = MAX(shape->most_parallel, parallel);
    }
}

/* Also checks that the size which is worked out beforehand is the one that is built. */
static Shape shape_of(const char *text)
{
    g_autoptr(IbfFabric) fabric = generate(text);
    g_autoptr(IbfMinHops) hops = ibf_min_hops_new(fabric, 1, MUST);
    REQUIRE(hops);
    Shape shape = {.planes = hops->graph->plane_count, .least_degree = UINT32_MAX};
    for (uint32_t p = 0; p < shape.planes; p++) {
        const IbfPlane *plane = &hops->graph->planes[p];
        shape.switches += plane->switch_count;
        shape.hosts += plane->host_count;
        shape.links += plane->link_count / 2;
        shape.diameter = MAX(shape.diameter, hops->planes[p].diameter);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            add_switch(&shape, plane, &plane->switches[sw]);
    }
    IbfSize size;
    REQUIRE(ibf_generator_size(text, &size, MUST));
    CHECK_INT(size.switches * shape.planes, shape.switches);
    CHECK_INT(size.hosts * shape.planes, shape.hosts);
    return shape;
}

static uint32_t systems_named(const IbfFabric *fabric, const char *part)
{
    uint32_t count = 0;
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        count += strstr(fabric->systems[id].name, part) != NULL;
    return count;
}

static void check_cable(const IbfFabric *fabric, const char *from, const char *to, const char *rate)
{
    const IbfPortId port = ibf_fabric_find_port(fabric, from);
    REQUIRE(port != IBF_NONE && fabric->ports[port].peer != IBF_NONE);
    g_autofree char *peer = ibf_fabric_port_name(fabric, fabric->ports[port].peer);
    CHECK_TEXT(peer, to);
    CHECK_TEXT(ibf_rate_name(fabric->ports[port].rate).text, rate);
}

static void closed_forms(void)
{
    static const struct {
        const char *text;
        uint32_t switches, hosts, links, diameter;
    } cases[] = {
        {"fattree:radix=36,hosts=648", 54, 648, 648, 2},
        {"fattree:radix=40,hosts=800", 60, 800, 800, 2},
        {"fattree:radix=64,hosts=2048", 96, 2048, 2048, 2},
        {"fattree:radix=144,hosts=10368", 216, 10368, 10368, 2},
        {"fattree:radix=36,hosts=11664", 1620, 11664, 2 * 11664, 4},
        {"fattree:radix=40,hosts=16000", 2000, 16000, 2 * 16000, 4},
        {"fattree:radix=4,hosts=32,levels=4", 7 * 8, 32, 3 * 32, 6},
        {"fattree:radix=36,hosts=864,blocking=2:1", 36 + 12, 864, 432, 2},
        {"fattree:radix=8,hosts=40,blocking=5:3", 8 + 3, 40, 24, 2},
        {"fattree:radix=40,hosts=104,blocking=2", 4 + 2, 104, 4 * 14, 2},
        {"fattree:radix=36,hosts=36", 1, 36, 0, 0},
        {"pgft:down=18x36,up=1x18", 54, 648, 648, 2},
        {"pgft:m=4x4x4,w=2x2,p=2x2", 16 + 8 + 4, 64, 16 * 4 + 8 * 4, 4},
        {"qsnet:hosts=64", 3 * 16, 64, 2 * 64, 4},
        {"qsnet:hosts=128", 32 + 32 + 16, 128, 256, 4},
        {"qsnet:nodes=128,bandwidth=reduced", 32 + 16 + 8, 128, 128, 4},
        {"qsnet:hosts=256,bandwidth=reduced", 64 + 64 + 32 + 32, 256, 256 + 128 + 128, 6},
        {"slimfly:q=5", 50, 200, 175, 2},
        {"slimfly:q=19", 722, 722 * 15, 10469, 2},
        {"dragonfly:a=8,p=4,h=4", 264, 1056, 924 + 528, 3},
        {"dragonfly+:radix=4", 5 * 4, 5 * 4, 5 * 4 + 10, 4},
        {"dragonfly+:radix=8,groups=5", 5 * 8, 5 * 16, 5 * 16 + 10 * 4, 3},
        {"hyperx:dims=12x8,hosts=7", 96, 672, 864, 2},
        {"torus:dims=6x6x6,hosts=4", 216, 864, 3 * 216, 9},
        {"torus:dims=5x2x1,parallel=2", 10, 10, 2 * (10 + 5), 3},
        {"mesh:dims=4x7", 28, 28, 3 * 7 + 4 * 6, 9},
        {"hypercube:dims=7,hosts=2", 128, 256, 7 * 64, 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Shape shape = shape_of(cases[i].text);
        CHECK_INT(shape.planes, 1);
        CHECK_INT(shape.switches, cases[i].switches);
        CHECK_INT(shape.hosts, cases[i].hosts);
        CHECK_INT(shape.links, cases[i].links);
        CHECK_INT(shape.diameter, cases[i].diameter);
    }
}

static void superpod_rows(void)
{
    static const struct {
        const char *model;
        uint32_t units, servers, leaves, spines, cores;
    } rows[] = {
        {"h100", 1, 31, 8, 4, 0},          {"h100", 2, 63, 16, 8, 0},
        {"h100", 3, 95, 24, 16, 0},        {"h100", 4, 127, 32, 16, 0},
        {"b200", 2, 64, 16, 8, 0},         {"b200", 4, 128, 32, 16, 0},
        {"b200", 8, 256, 64, 32, 0},       {"b200", 16, 512, 128, 128, 64},
        {"b200", 32, 1024, 256, 256, 128}, {"b200", 64, 2048, 512, 512, 256},
        {"b300", 1, 72, 8, 4, 0},          {"b300", 2, 144, 16, 8, 0},
        {"b300", 4, 288, 32, 18, 0},       {"b300", 8, 576, 64, 36, 0},
        {"b300", 18, 1296, 144, 72, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text =
            g_strdup_printf("superpod:model=%s,units=%u", rows[i].model, rows[i].units);
        g_autoptr(IbfFabric) fabric = generate(text);
        g_autoptr(GArray) hosts = test_hosts(fabric);
        CHECK_INT(hosts->len, 8 * rows[i].servers);
        CHECK_INT(systems_named(fabric, "node"), rows[i].servers);
        CHECK_INT(systems_named(fabric, "rail"), rows[i].leaves);
        CHECK_INT(systems_named(fabric, "spine"), rows[i].spines);
        CHECK_INT(systems_named(fabric, "core"), rows[i].cores);
        const bool xdr = !strcmp(rows[i].model, "b300");
        CHECK_TEXT(fabric->systems[0].type, xdr ? "Q3400" : "MQM9700");
        check_cable(fabric, "node0002/mlx5_7/P1", "su01-rail7/P2", xdr ? "4x XDR" : "4x NDR");
    }
}

static void dragonfly_groups_meet_once(void)
{
    g_autoptr(IbfFabric) fabric = generate("dragonfly:a=8,p=4,h=4");
    const IbfPlane *plane = ibf_fabric_graph(fabric, NULL)->planes;
    uint32_t ends[33][33] = {{0}};
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        ends[link->from / 8][link->to / 8]++;
    uint32_t local = 0, global = 0;
    for (uint32_t a = 0; a < 33; a++) {
        local += ends[a][a] / 2;
        for (uint32_t b = 0; b < a; b++)
            global += CHECK_INT(ends[a][b], 1);
    }
    CHECK_INT(local, 924);
    CHECK_INT(global, 528);
}

static void slim_flies_over_every_small_field(void)
{
    static const uint32_t orders[] = {3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 23, 25, 27, 32};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        const uint32_t q = orders[i], degree = (3 * q + (q % 4 == 3) - (q % 4 == 1)) / 2;
        g_autofree char *text = g_strdup_printf("slimfly:q=%u,hosts=1", q);
        const Shape shape = shape_of(text);
        CHECK_INT(shape.switches, 2 * q * q);
        CHECK_INT(shape.diameter, 2);
        CHECK_INT(shape.least_degree, degree);
        CHECK_INT(shape.most_degree, degree);
        CHECK_INT(shape.most_parallel, 1);
    }
}

static void jellyfish_are_regular_simple_and_connected(void)
{
    for (uint32_t count = 4; count < 24; count++) {
        for (uint32_t degree = 3 + count % 2; degree < count; degree += 1 + count % 2) {
            g_autofree char *text =
                g_strdup_printf("jellyfish:switches=%u,degree=%u,seed=%u", count, degree, count);
            const Shape shape = shape_of(text);
            CHECK_INT(shape.planes, 1);
            CHECK_INT(shape.least_degree, degree);
            CHECK_INT(shape.most_degree, degree);
            CHECK_INT(shape.most_parallel, 1);
        }
    }
    /* The ring that it starts from has a diameter of 25. */
    CHECK_INT(shape_of("jellyfish:switches=200,degree=8").diameter, 4);
}

static bool same_cables(const char *one, const char *other)
{
    g_autoptr(IbfFabric) a = generate(one);
    g_autoptr(IbfFabric) b = generate(other);
    bool same = a->port_count == b->port_count;
    for (IbfPortId port = 0; same && port < a->port_count; port++)
        same = a->ports[port].peer == b->ports[port].peer;
    return same;
}

static void spellings_and_seeds(void)
{
    CHECK(same_cables("jellyfish:switches=20,degree=4", "jellyfish:degree=4,switches=20,seed=1"));
    CHECK(!same_cables("jellyfish:switches=20,degree=4", "jellyfish:switches=20,degree=4,seed=2"));
    CHECK(same_cables("torus:dims=3x4,hosts=2", "Torus: DIMS = 3X4, hosts=2,"));
    CHECK(same_cables("fattree:radix=8,hosts=16", "pgft:down=4x4,up=1x2,parallel=1x2"));
}

static void names_and_rates(void)
{
    g_autoptr(IbfFabric) tree = generate("fattree:radix=40,hosts=790,rate=hdr,hostrate=2x");
    check_cable(tree, "node0790/U1/P1", "leaf040/P10", "2x HDR");
    check_cable(tree, "leaf040/P21", "spine001/P40", "4x HDR");
    g_autoptr(IbfFabric) torus = generate("torus:dims=3x12,hosts=2,rate=12xQDR");
    check_cable(torus, "sw-2-11/P3", "sw-0-11/P4", "12x QDR");
    check_cable(torus, "sw-2-11/P5", "sw-2-00/P6", "12x QDR");
    g_autoptr(IbfFabric) rails = generate("rail:servers=6,rails=2,radix=8,planes=4");
    check_cable(rails, "node0006/mlx5_1/P2", "plane2-su02-rail1/P2", "4x NDR");
    check_cable(rails, "node0006/mlx5_2/P1", "plane3-su02-rail0/P2", "4x NDR");
    const Shape shape = shape_of("rail:servers=64,planes=2");
    CHECK_INT(shape.planes, 2);
    CHECK_INT(shape.hosts, 2 * 8 * 64);
    CHECK_INT(shape.switches, 2 * (16 + 8));
}

static void refusals_name_the_nearest(void)
{
    static const struct {
        const char *text, *message;
        IbfErrorCode code;
    } cases[] = {
        {"fattree:radix=36,hosts=649,levels=2",
         "at most 648 hosts; nearest possible: radix=37 or hosts=648 or levels=3", IBF_ERROR_USAGE},
        {"fattree:radix=64,hosts=65536",
         "5120 switches and 65536 hosts need 70656 LIDs, but a subnet has only 49151; nearest",
         IBF_ERROR_LIMIT},
        {"fattree:radix=64,hosts=99999999999999999999", "possible: hosts=45", IBF_ERROR_LIMIT},
        {"fattree:radix=300,hosts=9", "possible: radix=254", IBF_ERROR_LIMIT},
        {"fattree:radix=8,hosts=0", "possible: hosts=1", IBF_ERROR_USAGE},
        {"slimfly:q=14", "possible: q=13 or q=16", IBF_ERROR_USAGE},
        {"slimfly:q=19,radix=36", "possible: q=16 or radix=44", IBF_ERROR_USAGE},
        {"dragonfly:a=4,h=2,groups=10", "possible: a=5 or h=3 or groups=9", IBF_ERROR_USAGE},
        {"dragonfly:a=200,p=200,h=200", "possible: a=15,p=14,h=14", IBF_ERROR_LIMIT},
        {"torus:dims=9999x9999x9999", "possible: dims=29x29x29", IBF_ERROR_LIMIT},
        {"hypercube:dims=40", "possible: dims=14", IBF_ERROR_LIMIT},
        {"jellyfish:switches=9,degree=5", "switches=8 or switches=10 or degree=4 or degree=6",
         IBF_ERROR_USAGE},
        {"superpod:model=b200,units=1000", "possible: units=176", IBF_ERROR_LIMIT},
        {"superpod:model=a100,units=1", "one of h100, b200, b300, not 'a100'", IBF_ERROR_USAGE},
        {"pgft:down=4x4,up=2x4", "up must start with 1", IBF_ERROR_USAGE},
        {"fatree:radix=8,hosts=8", "did you mean 'fattree'?", IBF_ERROR_USAGE},
        {"fattree", "radix is missing, as in fattree:radix=36,hosts=648", IBF_ERROR_USAGE},
        {"fattree:radix=8,host=8", "did you mean 'hosts'?", IBF_ERROR_USAGE},
        {"fattree:radix=8,hosts=8,hosts=9", "hosts is given twice", IBF_ERROR_USAGE},
        {"fattree:radix=8,hosts=-8", "a whole number, not '-8'", IBF_ERROR_USAGE},
        {"fattree:radix=8,hosts=80,blocking=1:0", "a ratio of at least 1", IBF_ERROR_USAGE},
        {"fattree:radix=8,hosts=8,rate=300G", "rate must be a speed", IBF_ERROR_USAGE},
        {"torus:dims=4x", "as in 4x6x8, not '4x'", IBF_ERROR_USAGE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_context("%s", cases[i].text);
        GError *error = NULL;
        CHECK(!ibf_fabric_read(cases[i].text, NULL, &error));
        CHECK_ERROR(&error, cases[i].code, cases[i].message);
    }
}

static void a_file_may_look_like_a_generator(void)
{
    g_autofree char *folder = g_path_get_dirname(test_file("torus", "HCA_1 A P1 HCA_1 B P1\n"));
    test_file("run:day=3", "HCA_1 A P1 HCA_1 B P1\n");
    CHECK(!ibf_is_generator("torus", folder));
    CHECK(!ibf_is_generator("run:day=3", folder));
    CHECK(!ibf_is_generator("absent.topo", folder));
    CHECK(ibf_is_generator("torus:dims=3", folder));
}

/* Whatever is asked is either refused or one plane that fits its switches. */
static void random_requests(void)
{
    static const char *const forms[] = {
        "fattree:radix=#,hosts=##,blocking=#", "fattree:radix=#,hosts=##,levels=3",
        "fattree:radix=#,hosts=#,levels=#",    "rail:servers=##,rails=#,radix=#,blocking=1.#",
        "pgft:down=#x#x2,up=#x2,parallel=#x#", "qsnet:hosts=##,bandwidth=reduced",
        "dragonfly:a=#,p=#,h=#,groups=#",      "dragonfly+:leaves=#,spines=#,global=#,groups=#",
        "torus:dims=#x#,parallel=#",           "mesh:dims=#x#,hosts=#,radix=1#",
        "hyperx:dims=#x#,parallel=#",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    uint32_t built = 0;
    for (uint32_t trial = 0; trial < 660; trial++) {
        g_autofree char *text = g_strdup(forms[trial % G_N_ELEMENTS(forms)]);
        for (char *digit; (digit = strchr(text, '#'));)
            *digit = (char)g_rand_int_range(random, '0', '9' + 1);
        IbfSize size;
        if (ibf_generator_size(text, &size, NULL))
            built += CHECK_INT(shape_of(text).planes, 1);
    }
    CHECK(built > 330);
}

const TestCase generate_tests[] = {
    TEST(closed_forms),
    TEST(superpod_rows),
    TEST(dragonfly_groups_meet_once),
    TEST(slim_flies_over_every_small_field),
    TEST(jellyfish_are_regular_simple_and_connected),
    TEST(spellings_and_seeds),
    TEST(names_and_rates),
    TEST(refusals_name_the_nearest),
    TEST(a_file_may_look_like_a_generator),
    TEST(random_requests),
    {0},
};
