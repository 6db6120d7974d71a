#include "analysis/workload/teams.h"

#include "ibsim/base/error.h"
#include "ibsim/base/random.h"

enum {
    DEFAULT_SAMPLES = 100,
};

static void clear_team(void *data)
{
    IbfTeam *team = data;
    if (team->plan)
        team->pattern->free_plan(team->plan);
    g_free(team->ranks);
    g_free(team->drawn);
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

static bool check_host(const IbfFabric *fabric, IbfPortId host, GError **error)
{
    return (host < fabric->port_count && ibf_fabric_is_host(fabric, host)) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "traffic can only start and end at hosts");
}

static void draw_stages(IbfTeam *team)
{
    const uint32_t samples = team->options->samples;
    team->run_count = team->stage_count;
    if (team->pattern->random) {
        team->run_count = samples ? samples : DEFAULT_SAMPLES;
    } else if (samples && samples < team->stage_count && !team->job->flows) {
        uint64_t random = ibf_team_random(team, IBF_NONE);
        team->drawn = g_new(uint32_t, team->stage_count);
        ibf_random_order(&random, team->drawn, team->stage_count);
        team->run_count = samples;
    }
}

/* Takes the team's ranks. */
static bool add_team(GArray *teams, IbfTeam team, GError **error)
{
    team.index = teams->len;
    team.stage_count = 1;
    g_array_append_val(teams, team);
    IbfTeam *added = &g_array_index(teams, IbfTeam, team.index);
    if (team.pattern->prepare && !team.pattern->prepare(added, error))
        return false;
    draw_stages(added);
    return true;
}

static bool add_listed(GArray *teams, IbfTeam team, GError **error)
{
    const IbfJob *job = team.job;
    for (uint32_t i = 0; i < job->flow_count; i++)
        if (!check_host(team.network->intact, job->flows[i].from, error) ||
            !check_host(team.network->intact, job->flows[i].to, error))
            return false;
    team.pattern = &ibf_pattern_listed;
    team.ranks = g_new(IbfEnd, 2 * (size_t)job->flow_count);
    for (uint32_t i = 0; i < job->flow_count; i++) {
        team.ranks[team.size++] = ibf_network_end(team.network, job->flows[i].from);
        team.ranks[team.size++] = ibf_network_end(team.network, job->flows[i].to);
    }
    return !team.size || add_team(teams, team, error);
}

static bool add_layers(GArray *teams, IbfTeam team, const IbfGraph *graph, const uint32_t *layer,
                       uint32_t layer_count, GError **error)
{
    const IbfJob *job = team.job;
    g_autofree uint32_t *sizes = g_new0(uint32_t, layer_count);
    for (uint32_t i = 0; i < job->host_count; i++) {
        if (!check_host(team.network->intact, job->hosts[i], error))
            return false;
        sizes[layer[graph->places[job->hosts[i]].plane]]++;
    }
    for (uint32_t l = 0; l < layer_count; l++) {
        if (sizes[l] < 2)
            continue;
        team.ranks = g_new(IbfEnd, sizes[l]);
        team.size = 0;
        for (uint32_t i = 0; i < job->host_count; i++)
            if (layer[graph->places[job->hosts[i]].plane] == l)
                team.ranks[team.size++] = ibf_network_end(team.network, job->hosts[i]);
        if (!add_team(teams, team, error))
            return false;
    }
    return true;
}

GArray *ibf_teams_new(const IbfNetwork *network, const IbfTrafficOptions *options, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(network->intact, error);
    if (!graph)
        return NULL;
    uint32_t layer_count;
    g_autofree uint32_t *layer = layer_planes(network->intact, graph, &layer_count);
    g_autoptr(GArray) teams = g_array_new(FALSE, FALSE, sizeof(IbfTeam));
    g_array_set_clear_func(teams, clear_team);
    for (const IbfJob *job = options->jobs; job < options->jobs + options->job_count; job++) {
        const IbfTeam team = {
            .pattern = job->pattern, .network = network, .options = options, .job = job};
        if (!(job->pattern ? add_layers(teams, team, graph, layer, layer_count, error)
                           : add_listed(teams, team, error)))
            return NULL;
    }
    return g_steal_pointer(&teams);
}
