/* Switches at the points of a grid, joined along each of its lines. A switch has its hosts on the
 * lowest ports and then one run of ports a dimension, which dimension-order routing relies on. */
#pragma once

#include "ibsim/generate/family.h"

typedef enum {
    IBF_LINE_PATH,
    IBF_LINE_RING,
    IBF_LINE_CLIQUE,
} IbfLineShape;

/* The places of the parameters of all such families. */
enum {
    IBF_GRID_DIMS,
    IBF_GRID_HOSTS,
    IBF_GRID_PARALLEL,
    IBF_GRID_RADIX,
};

#define IBF_GRID_DIMS_PARAMETER                                                                    \
    [IBF_GRID_DIMS] = {.name = "dims", .type = IBF_PARAMETER_LIST, .min = 1, .required = true}
#define IBF_GRID_OTHER_PARAMETERS                                                                  \
    [IBF_GRID_HOSTS] = IBF_HOSTS_PARAMETER(.fallback = 1),                                         \
    [IBF_GRID_PARALLEL] = {.name = "parallel", .min = 1, .fallback = 1},                           \
    [IBF_GRID_RADIX] = IBF_RADIX_PARAMETER()

typedef struct {
    IbfLineShape shape;
    IbfValue dims;
    uint32_t hosts;    /* on each switch */
    uint32_t parallel; /* cables between neighbours */
} IbfGrid;

IbfGrid ibf_grid_of(const IbfValue *values, IbfLineShape shape);
IbfSize ibf_grid_size(IbfGrid grid);
void ibf_grid_build(IbfGrid grid, IbfBuilder *builder);
