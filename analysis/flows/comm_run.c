#include "analysis/flows/comm_run.h"

#include <stdlib.h>

#include "analysis/flows/all_to_all.h"

enum {
    LEAST_IN_BULK = 33, /* fewer ranks are quicker as single flows */
};

/* The ranks in one plane. */
typedef struct {
    uint32_t first, count;
    IbfAllToAll *all;
} Part;

static int compare_ends(const void *a, const void *b)
{
    const IbfHostEnd *x = a, *y = b;
    if (x->plane != y->plane)
        return x->plane < y->plane ? -1 : 1;
    return x->column != y->column ? (x->column < y->column ? -1 : 1)
                                  : (x->port > y->port) - (x->port < y->port);
}

/* Flows in bulk share their paths, but VL15 drops them by source, so none may be dropped. */
static bool go_in_bulk(const IbfNetwork *network, const IbfHostEnd *ranks, uint32_t count)
{
    if (count < LEAST_IN_BULK)
        return false;
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    for (uint32_t to = 0; network->may_drop && to < count; to++)
        for (uint32_t from = 0; from < count; from++)
            if (ibf_network_drops(network, ranks[from].port, ranks[to].port, 0, hops))
                return false;
    return true;
}

static void split_by_plane(IbfCommRun *run)
{
    const uint32_t size = run->comm->size;
    qsort(run->ranks, size, sizeof *run->ranks, compare_ends);
    for (Part part = {0}; part.first < size; part.first += part.count) {
        const IbfHostEnd *first = &run->ranks[part.first];
        part.count = 1;
        while (part.first + part.count < size && first->plane != IBF_NONE &&
               first[part.count].plane == first->plane)
            part.count++;
        part.all =
            go_in_bulk(run->network, first, part.count)
                ? ibf_all_to_all_new(run->network, first, part.count, run->comm->options->threads)
                : NULL;
        g_array_append_val(run->parts, part);
    }
}

static void clear_run(void *data)
{
    IbfCommRun *run = data;
    for (uint32_t i = 0; i < run->parts->len; i++)
        g_clear_pointer(&g_array_index(run->parts, Part, i).all, ibf_all_to_all_free);
    g_array_unref(run->parts);
    g_clear_pointer(&run->tree, g_array_unref);
    g_free(run->ranks);
}

GArray *ibf_comm_runs_new(const IbfNetwork *network, const GArray *comms)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(IbfCommRun));
    g_array_set_clear_func(runs, clear_run);
    IBF_EACH (const IbfCommunicator *, comm, comms) {
        IbfCommRun run = {comm, network, g_new(IbfHostEnd, comm->size),
                          .parts = g_array_new(FALSE, FALSE, sizeof(Part))};
        for (uint32_t rank = 0; rank < comm->size; rank++)
            run.ranks[rank] = ibf_network_end(network, comm->hosts[rank]);
        if (comm->pattern->kind == IBF_SENDS_TO_ALL)
            split_by_plane(&run);
        if (comm->pattern->kind == IBF_SENDS_TO_SWITCHES)
            ibf_sharp_build_tree(&run);
        g_array_append_val(runs, run);
    }
    return runs;
}

static void fill_part(const IbfCommRun *run, const Part *part, IbfStage *stage)
{
    const IbfHostEnd *ranks = &run->ranks[part->first];
    const uint32_t outsiders = run->comm->size - part->count;
    const IbfPortId outsider = run->ranks[part->first ? 0 : run->comm->size - 1].port;
    if (part->all)
        ibf_all_to_all_add(part->all, stage, outsiders, outsider);
    for (uint32_t from = 0; !part->all && from < part->count; from++) {
        ibf_stage_begin(stage, &ranks[from]);
        ibf_stage_lose(stage, outsiders, outsider);
        for (uint32_t to = 0; to < part->count; to++)
            if (to != from)
                ibf_stage_send(stage, &ranks[to]);
    }
}

double ibf_comm_run_fill(const IbfCommRun *run, uint32_t index, IbfStage *stage)
{
    for (uint32_t i = 0; i < run->parts->len; i++)
        fill_part(run, &g_array_index(run->parts, Part, i), stage);
    if (run->tree)
        ibf_sharp_fill(run, stage);
    if (run->comm->pattern->kind != IBF_SENDS_IN_PAIRS)
        return 1;
    const double messages = run->comm->pattern->fill(run->comm, index, &stage->sends);
    ibf_stage_take_sends(stage, run->ranks);
    return messages;
}
