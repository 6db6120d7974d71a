#include "ibsim/generate/grid.h"

IbfGrid ibf_grid_of(const IbfValue *values, IbfLineShape shape)
{
    return (IbfGrid){shape, values[IBF_GRID_DIMS], values[IBF_GRID_HOSTS].number,
                     values[IBF_GRID_PARALLEL].number};
}

/* The most neighbours that a switch has on a line of this length. */
static uint32_t line_degree(IbfLineShape shape, uint32_t length)
{
    return shape == IBF_LINE_CLIQUE ? length - 1 : MIN(length - 1, 2);
}

IbfSize ibf_grid_size(IbfGrid grid)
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
static void add_switches(const IbfGrid *grid, uint32_t count, IbfBuilder *builder)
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
static void join_onwards(const IbfGrid *grid, Dimension line, IbfNodeId sw, uint32_t at,
                         IbfBuilder *builder)
{
    const bool clique = grid->shape == IBF_LINE_CLIQUE || line.length <= 2;
    const uint32_t end = clique                         ? line.length
                         : grid->shape == IBF_LINE_RING ? at + 2
                                                        : MIN(at + 2, line.length);
    for (uint32_t to = at + 1; to < end; to++) {
        const IbfNodeId other = sw - at * line.stride + to % line.length * line.stride;
        const uint32_t out = clique ? to - 1 : 0, in = clique ? at : 1;
        for (uint32_t k = 0; k < grid->parallel; k++)
            ibf_build_cable_at(builder, sw, line.first_port + out * grid->parallel + k, other,
                               line.first_port + in * grid->parallel + k);
    }
}

void ibf_grid_build(IbfGrid grid, IbfBuilder *builder)
{
    const uint32_t count = (uint32_t)ibf_grid_size(grid).switches;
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
