#include "analysis/workload/pattern.h"

#include "ibsim/base/random.h"

enum {
    DEFAULT_SAMPLES = 100,
};

static void clear_communicator(void *data)
{
    IbfCommunicator *comm = data;
    g_free(comm->plan);
    g_free(comm->hosts);
    g_free(comm->drawn);
}

/* Gives each plane the lowest layer that has no plane of its servers yet. The planes of one layer
 * are islands, whose hosts ought to reach each other. */
static uint32_t *layer_planes(const IbfFabric *fabric, const IbfGraph *graph, uint32_t *count)
{
    uint32_t *layer = g_new0(uint32_t, graph->plane_count + 1);
    g_autofree uint32_t *next_free = g_new0(uint32_t, fabric->system_count);
    *count = 1;
    for (uint32_t p = 0; graph->plane_count > 1 && p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        for (uint32_t h = 0; h < plane->host_count; h++)
            layer[p] = MAX(layer[p],
                           next_free[ibf_port_node(fabric, plane->destinations[h].port)->system]);
        for (uint32_t h = 0; h < plane->host_count; h++)
            next_free[ibf_port_node(fabric, plane->destinations[h].port)->system] = layer[p] + 1;
        *count = MAX(*count, layer[p] + 1);
    }
    return layer;
}

static bool is_host(const IbfFabric *fabric, IbfPortId port)
{
    return port < fabric->port_count && ibf_fabric_is_host(fabric, port);
}

static bool check_hosts(const IbfFabric *fabric, const IbfJob *job, GError **error)
{
    bool good = true;
    for (uint32_t i = 0; i < (job->pattern ? job->host_count : job->flow_count); i++)
        good &= job->pattern
                    ? is_host(fabric, job->hosts[i])
                    : is_host(fabric, job->flows[i].from) && is_host(fabric, job->flows[i].to);
    return good || ibf_set_error(error, IBF_ERROR_USAGE, "traffic can only start and end at hosts");
}

uint64_t ibf_communicator_random(const IbfCommunicator *comm, uint32_t number)
{
    return ibf_mix(ibf_mix((uint64_t)comm->options->seed << 32 | comm->index) + number);
}

static void draw_stages(IbfCommunicator *comm)
{
    const uint32_t samples = comm->options->samples;
    comm->run_count = comm->stage_count;
    if (comm->pattern->random) {
        comm->run_count = samples ? samples : DEFAULT_SAMPLES;
    } else if (samples && samples < comm->stage_count && !comm->job->flows) {
        uint64_t random = ibf_communicator_random(comm, IBF_NONE);
        comm->drawn = g_new(uint32_t, comm->stage_count);
        ibf_random_order(&random, comm->drawn, comm->stage_count);
        comm->run_count = samples;
    }
}

/* Takes the communicator's hosts. */
static bool add_communicator(GArray *comms, IbfCommunicator comm, GError **error)
{
    comm.index = comms->len;
    comm.stage_count = 1;
    g_array_append_val(comms, comm);
    IbfCommunicator *added = &g_array_index(comms, IbfCommunicator, comm.index);
    if (comm.pattern->prepare && !comm.pattern->prepare(added, error))
        return false;
    draw_stages(added);
    return true;
}

static bool add_listed(GArray *comms, IbfCommunicator comm, GError **error)
{
    comm.pattern = &ibf_pattern_listed;
    comm.hosts = g_new(IbfPortId, 2 * (size_t)comm.job->flow_count);
    for (uint32_t i = 0; i < comm.job->flow_count; i++) {
        comm.hosts[comm.size++] = comm.job->flows[i].from;
        comm.hosts[comm.size++] = comm.job->flows[i].to;
    }
    return !comm.size || add_communicator(comms, comm, error);
}

static bool add_layers(GArray *comms, IbfCommunicator comm, const IbfGraph *graph,
                       const uint32_t *layer, uint32_t layer_count, GError **error)
{
    const IbfJob *job = comm.job;
    g_autofree uint32_t *sizes = g_new0(uint32_t, layer_count);
    for (uint32_t i = 0; i < job->host_count; i++)
        sizes[layer[graph->places[job->hosts[i]].plane]]++;
    for (uint32_t l = 0; l < layer_count; l++) {
        if (sizes[l] < 2)
            continue;
        comm.hosts = g_new(IbfPortId, sizes[l]);
        comm.size = 0;
        for (uint32_t i = 0; i < job->host_count; i++)
            if (layer[graph->places[job->hosts[i]].plane] == l)
                comm.hosts[comm.size++] = job->hosts[i];
        if (!add_communicator(comms, comm, error))
            return false;
    }
    return true;
}

GArray *ibf_communicators_new(const IbfFabric *fabric, const IbfTrafficOptions *options,
                              GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return NULL;
    uint32_t layer_count;
    g_autofree uint32_t *layer = layer_planes(fabric, graph, &layer_count);
    g_autoptr(GArray) comms = g_array_new(FALSE, FALSE, sizeof(IbfCommunicator));
    g_array_set_clear_func(comms, clear_communicator);
    for (const IbfJob *job = options->jobs; job < options->jobs + options->job_count; job++) {
        const IbfCommunicator comm = {.pattern = job->pattern, .options = options, .job = job};
        if (!check_hosts(fabric, job, error) ||
            !(job->pattern ? add_layers(comms, comm, graph, layer, layer_count, error)
                           : add_listed(comms, comm, error)))
            return NULL;
    }
    return g_steal_pointer(&comms);
}
