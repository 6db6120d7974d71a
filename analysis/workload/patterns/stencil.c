#include <string.h>

#include "analysis/workload/pattern.h"

/* Of the grids with three sides, the one whose sides have the least sum. */
static void choose_grid(uint32_t ranks, uint32_t *sides)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t z = 1; z * z * z <= ranks; z++) {
        for (uint32_t y = z; y * y * z <= ranks; y++) {
            const uint32_t x = ranks / (y * z);
            if (x * y * z == ranks && x + y + z < least) {
                least = x + y + z;
                memcpy(sides, (uint32_t[]){x, y, z}, 3 * sizeof *sides);
            }
        }
    }
}

static bool prepare_stencil(IbfCommunicator *comm, GError **error)
{
    uint32_t *sides = comm->plan = g_new0(uint32_t, IBF_MAX_GRID_DIMENSIONS + 1);
    memcpy(sides, comm->options->grid, sizeof comm->options->grid);
    if (!sides[0])
        choose_grid(comm->size, sides);
    double cells = 1;
    for (const uint32_t *side = sides; *side; side++)
        cells *= *side;
    if (cells != comm->size)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "the grid has %.0f cells, but there are %u ranks%s", cells, comm->size,
                             comm->size < comm->job->host_count ? " on a plane" : "");
    return true;
}

/* The first side runs fastest. Along a side of two, both neighbours are the same rank. */
static double fill_stencil(const IbfCommunicator *comm, G_GNUC_UNUSED uint32_t index,
                           IbfSends *sends)
{
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        uint32_t step = 1;
        for (const uint32_t *side = comm->plan; *side; step *= *side++) {
            const uint32_t at = rank / step % *side, row = rank - at * step;
            if (*side > 1) {
                ibf_sends_add(sends, rank, row + (at + 1) % *side * step);
                ibf_sends_add(sends, rank, row + (at + *side - 1) % *side * step);
            }
        }
    }
    return 1;
}

const IbfPattern ibf_pattern_stencil = {
    .name = "stencil",
    .summary = "each rank sends to its neighbours on a periodic grid",
    .prepare = prepare_stencil,
    .fill = fill_stencil,
};
