/* A grid whose lines are rings. */
#include "ibsim/generate/grid.h"

static bool measure(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    *size = ibf_grid_size(ibf_grid_of(values, IBF_LINE_RING));
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    ibf_grid_build(ibf_grid_of(values, IBF_LINE_RING), builder);
}

const IbfFamily ibf_family_torus = {
    .name = "torus",
    .example = "dims=6x6x6,hosts=4",
    .parameters = {IBF_GRID_DIMS_PARAMETER, IBF_GRID_OTHER_PARAMETERS},
    .measure = measure,
    .build = build,
};
