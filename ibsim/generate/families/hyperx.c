/* HyperX of Ahn and others (2009): a grid whose lines are fully connected. */
#include "ibsim/generate/grid.h"

static bool measure(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    *size = ibf_grid_size(ibf_grid_of(values, IBF_LINE_CLIQUE));
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    ibf_grid_build(ibf_grid_of(values, IBF_LINE_CLIQUE), builder);
}

const IbfFamily ibf_family_hyperx = {
    .name = "hyperx",
    .example = "dims=12x8,hosts=7",
    .parameters = {IBF_GRID_DIMS_PARAMETER, IBF_GRID_OTHER_PARAMETERS},
    .measure = measure,
    .build = build,
};
