/* Switches at the points of a grid, joined along each of its lines. A switch has its hosts on the
 * lowest ports and then one run of ports a dimension, which dimension-order routing relies on. */
#include "ibsim/generate/family.h"

enum {
    DIMS,
    HOSTS,
    PARALLEL,
    RADIX
};

typedef enum {
    PATH,
    RING,
    CLIQUE
} LineShape;

typedef struct {
    LineShape shape;
    IbfValue dims;
    uint32_t hosts;    /* on each switch */
    uint32_t parallel; /* cables between neighbours */
} Grid;

static Grid grid_of(const IbfValue *values, LineShape shape)
{
    Grid grid = {shape, values[DIMS], values[HOSTS].number, values[PARALLEL].number};
    /* A hypercube gives a number in place of a list, and has two switches in each dimension. */
    while (grid.dims.length < grid.dims.number)
        grid.dims.list[grid.dims.length++] = 2;
    return grid;
}

/* The most neighbours that a switch has on a line of this length. */
static uint32_t line_degree(LineShape shape, uint32_t length)
{
    return shape == CLIQUE ? length - 1 : MIN(length - 1, 2);
}

static IbfSize size_of(Grid grid)
{
    IbfSize size = {.switches = 1, .ports = grid.hosts};
    for (uint32_t d = 0; d < grid.dims.length; d++) {
        size.switches *= grid.dims.list[d];
        size.ports += (double)line_degree(grid.shape, grid.dims.list[d]) * grid.parallel;
    }
    size.hosts = size.switches * grid.hosts;
    return size;
}

/* The last coordinate runs fastest, so that names and ids have the same order. */
static void add_switches(const Grid *grid, uint32_t count, IbfBuilder *builder)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t sw = 0; sw < count; sw++) {
        g_string_assign(name, "sw");
        for (uint32_t d = 0, stride = count; d < grid->dims.length; d++) {
            const uint32_t length = grid->dims.list[d];
            stride /= length;
            g_string_append_printf(name, "-%0*u", ibf_name_digits(length - 1, 1),
                                   sw / stride % length);
        }
        ibf_build_switch(builder, "%s", name->str);
    }
}

typedef struct {
    uint32_t length, stride, first_port;
} Dimension;

/* Lays the cables from a switch onwards along one dimension. */
static void join_onwards(const Grid *grid, Dimension line, IbfNodeId sw, uint32_t at,
                         IbfBuilder *builder)
{
    const bool clique = grid->shape == CLIQUE || line.length <= 2;
    const uint32_t end = clique                ? line.length
                         : grid->shape == RING ? at + 2
                                               : MIN(at + 2, line.length);
    for (uint32_t to = at + 1; to < end; to++) {
        const IbfNodeId other = sw - at * line.stride + to % line.length * line.stride;
        const uint32_t out = clique ? to - 1 : 0, in = clique ? at : 1;
        for (uint32_t k = 0; k < grid->parallel; k++)
            ibf_build_cable_at(builder, sw, line.first_port + out * grid->parallel + k, other,
                               line.first_port + in * grid->parallel + k);
    }
}

static void build(Grid grid, IbfBuilder *builder)
{
    const uint32_t count = (uint32_t)size_of(grid).switches;
    const IbfNodeId first = builder->fabric->node_count;
    add_switches(&grid, count, builder);
    ibf_build_hosts(builder, first, grid.hosts, count * grid.hosts);
    Dimension line = {.stride = count, .first_port = grid.hosts + 1};
    for (uint32_t d = 0; d < grid.dims.length; d++) {
        line.length = grid.dims.list[d];
        line.stride /= line.length;
        for (uint32_t sw = 0; sw < count; sw++)
            join_onwards(&grid, line, first + sw, sw / line.stride % line.length, builder);
        line.first_port += line_degree(grid.shape, line.length) * grid.parallel;
    }
}

/* The two need as many ports. */
static bool measure_rings_or_paths(const IbfValue *values, IbfSize *size,
                                   GError **error G_GNUC_UNUSED)
{
    *size = size_of(grid_of(values, RING));
    return true;
}

static bool measure_cliques(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    *size = size_of(grid_of(values, CLIQUE));
    return true;
}

static void build_rings(const IbfValue *values, IbfBuilder *builder)
{
    build(grid_of(values, RING), builder);
}

static void build_paths(const IbfValue *values, IbfBuilder *builder)
{
    build(grid_of(values, PATH), builder);
}

static void build_cliques(const IbfValue *values, IbfBuilder *builder)
{
    build(grid_of(values, CLIQUE), builder);
}

#define LENGTHS [DIMS] = {.name = "dims", .type = IBF_PARAMETER_LIST, .min = 1, .required = true}
#define OTHER_PARAMETERS                                                                           \
    [HOSTS] = IBF_HOSTS_PARAMETER(.fallback = 1),                                                  \
    [PARALLEL] = {.name = "parallel", .min = 1, .fallback = 1}, [RADIX] = IBF_RADIX_PARAMETER()

/* Its lines are rings. */
const IbfFamily ibf_family_torus = {
    .name = "torus",
    .example = "dims=6x6x6,hosts=4",
    .parameters = {LENGTHS, OTHER_PARAMETERS},
    .measure = measure_rings_or_paths,
    .build = build_rings,
};

/* Its lines have ends. */
const IbfFamily ibf_family_mesh = {
    .name = "mesh",
    .example = "dims=8x8,hosts=4",
    .parameters = {LENGTHS, OTHER_PARAMETERS},
    .measure = measure_rings_or_paths,
    .build = build_paths,
};

/* HyperX of Ahn and others (2009): its lines are fully connected. */
const IbfFamily ibf_family_hyperx = {
    .name = "hyperx",
    .example = "dims=12x8,hosts=7",
    .parameters = {LENGTHS, OTHER_PARAMETERS},
    .measure = measure_cliques,
    .build = build_cliques,
};

/* Its lines have two switches. */
const IbfFamily ibf_family_hypercube = {
    .name = "hypercube",
    .example = "dims=6,hosts=4",
    .parameters =
        {[DIMS] = {.name = "dims", .alias = "dim", .min = 1, .max = IBF_MAX_LIST, .required = true},
         OTHER_PARAMETERS},
    .measure = measure_cliques,
    .build = build_cliques,
};
