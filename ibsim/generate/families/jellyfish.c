/* Jellyfish of Singla and others (2012): a random regular graph, here always a connected one. */
#include "ibsim/base/keys.h"
#include "ibsim/generate/family.h"

enum {
    SWITCHES,
    DEGREE,
    HOSTS,
    SEED,
    RADIX
};

enum {
    SWAPS_A_CABLE = 8 /* leaves about one cable in e^16 untried */
};

typedef struct {
    uint32_t count, degree;
    uint16_t *neighbours; /* `degree` of them for each switch */
} Graph;

static uint16_t *row(const Graph *graph, uint32_t sw)
{
    return graph->neighbours + (size_t)sw * graph->degree;
}

static uint16_t *find(const Graph *graph, uint32_t sw, uint32_t neighbour)
{
    for (uint16_t *each = row(graph, sw); each < row(graph, sw + 1); each++)
        if (*each == neighbour)
            return each;
    return NULL;
}

/* A regular graph to start from: a ring with chords. */
static void fill_ring(const Graph *graph)
{
    for (uint32_t sw = 0; sw < graph->count; sw++) {
        uint16_t *next = row(graph, sw);
        for (uint32_t step = 1; step <= graph->degree / 2; step++) {
            *next++ = (uint16_t)((sw + step) % graph->count);
            *next++ = (uint16_t)((sw + graph->count - step) % graph->count);
        }
        if (graph->degree % 2)
            *next = (uint16_t)((sw + graph->count / 2) % graph->count);
    }
}

/* Double-edge swaps: turns pairs of cables a-b and c-d into a-c and b-d. Unlike pairing free ports
 * at random, that never gets stuck, however dense the graph. */
static void shuffle(const Graph *graph, GRand *random)
{
    const uint32_t ends = graph->count * graph->degree;
    for (uint32_t swap = 0; swap < ends / 2 * SWAPS_A_CABLE; swap++) {
        const uint32_t one = (uint32_t)g_rand_int_range(random, 0, (gint32)ends);
        const uint32_t two = (uint32_t)g_rand_int_range(random, 0, (gint32)ends);
        const uint16_t a = (uint16_t)(one / graph->degree), b = graph->neighbours[one];
        const uint16_t c = (uint16_t)(two / graph->degree), d = graph->neighbours[two];
        if (a == c || b == d || find(graph, a, c) || find(graph, b, d))
            continue;
        graph->neighbours[one] = c;
        graph->neighbours[two] = a;
        *find(graph, b, a) = d;
        *find(graph, d, c) = b;
    }
}

static bool is_connected(const Graph *graph)
{
    g_autofree uint32_t *sets = ibf_sets_new(graph->count);
    for (uint32_t end = 0; end < graph->count * graph->degree; end++)
        ibf_sets_join(sets, end / graph->degree, graph->neighbours[end]);
    for (uint32_t sw = 0; sw < graph->count; sw++)
        if (ibf_sets_find(sets, sw) != 0)
            return false;
    return true;
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    const uint32_t count = values[SWITCHES].number, degree = values[DEGREE].number;
    *size = (IbfSize){count, (double)count * values[HOSTS].number, degree + values[HOSTS].number};
    if (degree >= count)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%u switches cannot have %u neighbours each",
                             count, degree);
    if (count * degree % 2)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "a cable has two ends, so switches or degree must be even");
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    const uint32_t count = values[SWITCHES].number, degree = values[DEGREE].number;
    g_assert(degree > 0);
    g_autofree uint16_t *neighbours = g_new0(uint16_t, (size_t)count * degree);
    const Graph graph = {count, degree, neighbours};
    /* A seed names a fabric, so the generator must stay GLib's. */
    g_autoptr(GRand) random = g_rand_new_with_seed(values[SEED].number);
    fill_ring(&graph);
    do
        shuffle(&graph, random);
    while (!is_connected(&graph));

    const IbfNodeId first = builder->fabric->node_count;
    for (uint32_t sw = 1; sw <= count; sw++)
        ibf_build_switch(builder, "sw%0*u", ibf_name_digits(count, 3), sw);
    ibf_build_hosts(builder, first, values[HOSTS].number, count * values[HOSTS].number);
    for (uint32_t end = 0; end < count * degree; end++)
        if (end / degree < neighbours[end])
            ibf_build_cable(builder, first + end / degree, first + neighbours[end]);
}

const IbfFamily ibf_family_jellyfish = {
    .name = "jellyfish",
    .example = "switches=200,degree=8,hosts=4",
    .parameters =
        {
            [SWITCHES] = {.name = "switches", .min = 4, .required = true},
            [DEGREE] = {.name = "degree", .min = 3, .max = IBF_MAX_NODE_PORTS, .required = true},
            [HOSTS] = IBF_HOSTS_PARAMETER(.fallback = 1),
            [SEED] = {.name = "seed", .type = IBF_PARAMETER_NUMBER, .fallback = 1},
            [RADIX] = IBF_RADIX_PARAMETER(),
        },
    .measure = measure,
    .build = build,
};
