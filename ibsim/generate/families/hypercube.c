/* A grid with two switches in each dimension. */
#include "ibsim/generate/grid.h"

static IbfGrid cube_of(const IbfValue *values)
{
    IbfGrid grid = ibf_grid_of(values, IBF_LINE_CLIQUE);
    while (grid.dims.length < grid.dims.number)
        grid.dims.list[grid.dims.length++] = 2;
    return grid;
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    *size = ibf_grid_size(cube_of(values));
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    ibf_grid_build(cube_of(values), builder);
}

const IbfFamily ibf_family_hypercube = {
    .name = "hypercube",
    .example = "dims=6,hosts=4",
    .parameters =
        {
            [IBF_GRID_DIMS] =
                {.name = "dims", .alias = "dim", .min = 1, .max = IBF_MAX_LIST, .required = true},
            IBF_GRID_OTHER_PARAMETERS,
        },
    .measure = measure,
    .build = build,
};
