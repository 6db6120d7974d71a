/* A grid whose lines have ends. */
#include "ibsim/generate/grid.h"

static bool measure(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    *size = ibf_grid_size(ibf_grid_of(values, IBF_LINE_PATH));
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    ibf_grid_build(ibf_grid_of(values, IBF_LINE_PATH), builder);
}

const IbfFamily ibf_family_mesh = {
    .name = "mesh",
    .example = "dims=8x8,hosts=4",
    .parameters = {IBF_GRID_DIMS_PARAMETER, IBF_GRID_OTHER_PARAMETERS},
    .measure = measure,
    .build = build,
};
