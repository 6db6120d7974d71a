#include <stdlib.h>

#include "analysis/flows/all_to_all.h"
#include "analysis/workload/pattern.h"

enum {
    LEAST_MESH = 33, /* fewer ranks are quicker as single flows */
};

/* The ranks in one plane. */
typedef struct {
    uint32_t first, count;
    IbfMesh *mesh;
} Part;

typedef struct {
    IbfEnd *ranks; /* by plane and column */
    GArray *parts;
} Plan;

static int compare_ends(const void *a, const void *b)
{
    const IbfEnd *x = a, *y = b;
    if (x->plane != y->plane)
        return x->plane < y->plane ? -1 : 1;
    return x->column != y->column ? (x->column < y->column ? -1 : 1)
                                  : (x->port > y->port) - (x->port < y->port);
}

static bool prepare_alltoall(IbfTeam *team, G_GNUC_UNUSED GError **error)
{
    Plan *plan = team->plan = g_new(Plan, 1);
    IbfEnd *ranks = plan->ranks = g_memdup2(team->ranks, team->size * sizeof *ranks);
    plan->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    qsort(ranks, team->size, sizeof *ranks, compare_ends);
    for (Part part = {0}; part.first < team->size; part.first += part.count) {
        const IbfEnd *first = &ranks[part.first];
        part.count = 1;
        while (part.first + part.count < team->size && first->plane != IBF_NONE &&
               first[part.count].plane == first->plane)
            part.count++;
        part.mesh = part.count >= LEAST_MESH
                        ? ibf_mesh_new(team->network, first, part.count, team->options->threads)
                        : NULL;
        g_array_append_val(plan->parts, part);
    }
    return true;
}

static void free_alltoall(void *data)
{
    Plan *plan = data;
    for (uint32_t i = 0; i < plan->parts->len; i++)
        g_clear_pointer(&g_array_index(plan->parts, Part, i).mesh, ibf_mesh_free);
    g_array_unref(plan->parts);
    g_free(plan->ranks);
    g_free(plan);
}

static double fill_alltoall(const IbfTeam *team, G_GNUC_UNUSED uint32_t index, IbfStage *stage)
{
    const Plan *plan = team->plan;
    for (uint32_t i = 0; i < plan->parts->len; i++) {
        const Part *part = &g_array_index(plan->parts, Part, i);
        const IbfEnd *ranks = &plan->ranks[part->first];
        const IbfPortId outsider = plan->ranks[part->first ? 0 : team->size - 1].port;
        if (part->mesh)
            ibf_mesh_add(part->mesh, stage, team->size - part->count, outsider);
        for (uint32_t from = 0; !part->mesh && from < part->count; from++) {
            ibf_stage_begin(stage, &ranks[from]);
            ibf_stage_lose(stage, team->size - part->count, outsider);
            for (uint32_t to = 0; to < part->count; to++)
                if (to != from)
                    ibf_stage_send(stage, &ranks[to]);
        }
    }
    return 1;
}

const IbfPattern ibf_pattern_alltoall = {
    .name = "alltoall",
    .summary = "every rank sends to every other at once",
    .prepare = prepare_alltoall,
    .free_plan = free_alltoall,
    .fill = fill_alltoall,
};
