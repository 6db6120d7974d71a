/* Slurm lists a server under one switch, so one of its hosts must stand for it: its home. Planes
 * are ranked, the likeliest compute plane first, and the home is the lowest rail on the best. */
#include <stdlib.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/slurm/slurm.h"
#include "ibsim/shape/rails.h"

enum {
    SIDE_PLANE = 4, /* it has less than one in so many of the shared servers of the largest */
};

/* A shared server is one that is on several planes. Only those have a choice. */
typedef struct {
    double gbps; /* the most that a shared server has to it */
    uint32_t index;
    uint32_t first_rail;
    uint32_t leaves; /* with shared servers */
    uint32_t own_servers, shared_servers;
    bool asked, major;
} PlaneScore;

typedef struct {
    const IbfFabric *fabric;
    const IbfGraph *graph;
    const uint32_t *rail; /* by port */
    PlaneScore *scores;   /* best first */
    uint32_t *rank;       /* by plane: its place among them */
    uint32_t *planes;     /* by system: how many it is on */
    IbfPortId *homes;
} Placing;

static IbfSystemId server_of(const Placing *placing, IbfPortId host)
{
    return ibf_port_node(placing->fabric, host)->system;
}

static void count_planes(const Placing *placing)
{
    g_autofree uint32_t *last = g_new0(uint32_t, placing->fabric->system_count + 1);
    for (uint32_t p = 0; p < placing->graph->plane_count; p++) {
        const IbfPlane *plane = &placing->graph->planes[p];
        for (uint32_t h = 0; h < plane->host_count; h++) {
            const IbfSystemId server = server_of(placing, plane->destinations[h].port);
            placing->planes[server] += last[server] != p + 1;
            last[server] = p + 1;
        }
    }
}

/* `gbps` is by system, and all zero before and after. */
static PlaneScore score_plane(const Placing *placing, uint32_t index, double *gbps)
{
    const IbfPlane *plane = &placing->graph->planes[index];
    PlaneScore score = {.index = index, .first_rail = IBF_NONE};
    for (uint32_t h = 0; h < plane->host_count; h++) {
        const IbfPortId host = plane->destinations[h].port;
        score.first_rail = MIN(score.first_rail, placing->rail[host]);
        gbps[server_of(placing, host)] += MAX(ibf_rate_gbps(placing->fabric->ports[host].rate), 1);
    }
    for (uint32_t h = 0; h < plane->host_count; h++) {
        const IbfSystemId server = server_of(placing, plane->destinations[h].port);
        if (placing->planes[server] > 1) {
            score.shared_servers += gbps[server] > 0;
            score.gbps = MAX(score.gbps, gbps[server]);
        } else {
            score.own_servers += gbps[server] > 0;
        }
        gbps[server] = 0;
    }
    for (const IbfSwitch *sw = plane->switches; sw < plane->switches + plane->switch_count; sw++) {
        bool shared = false;
        for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++)
            shared |= placing->planes[server_of(placing, plane->destinations[h].port)] > 1;
        score.leaves += shared;
    }
    return score;
}

#define MORE_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

/* A compute plane gives a server more bandwidth than a storage plane, or has it spread over more
 * leaves. Storage servers are on their plane alone. Rails that are planes compare equal. */
static int compare_roles(const PlaneScore *a, const PlaneScore *b)
{
    int order = MORE_FIRST(a->major, b->major);
    order = order ? order : MORE_FIRST(a->gbps, b->gbps);
    order = order ? order : MORE_FIRST(a->leaves, b->leaves);
    return order ? order : MORE_FIRST(b->own_servers, a->own_servers);
}

static int compare_scores(const void *first, const void *second)
{
    const PlaneScore *a = first, *b = second;
    int order = MORE_FIRST(a->asked, b->asked);
    order = order ? order : compare_roles(a, b);
    order = order ? order : MORE_FIRST(a->shared_servers, b->shared_servers);
    order = order ? order : MORE_FIRST(b->first_rail, a->first_rail);
    return order ? order : MORE_FIRST(b->index, a->index);
}

static void rank_planes(const Placing *placing, uint32_t asked)
{
    const uint32_t count = placing->graph->plane_count;
    g_autofree double *gbps = g_new0(double, placing->fabric->system_count + 1);
    PlaneScore *scores = placing->scores;
    uint32_t most = 0;
    count_planes(placing);
    for (uint32_t p = 0; p < count; p++) {
        scores[p] = score_plane(placing, p, gbps);
        most = MAX(most, scores[p].shared_servers);
    }
    for (uint32_t p = 0; p < count; p++) {
        scores[p].asked = p == asked;
        scores[p].major = scores[p].leaves && SIDE_PLANE * scores[p].shared_servers >= most;
    }
    qsort(scores, count, sizeof *scores, compare_scores);
    for (uint32_t i = 0; i < count; i++)
        placing->rank[scores[i].index] = i;
}

static const PlaneScore *score_of(const Placing *placing, IbfPortId host)
{
    return &placing->scores[placing->rank[placing->graph->places[host].plane]];
}

/* The lower, the better a host stands for its server. */
static uint64_t host_rank(const Placing *placing, IbfPortId host)
{
    return (uint64_t)(score_of(placing, host) - placing->scores) << 32 | placing->rail[host];
}

static IbfNodeId leaf_of(const Placing *placing, IbfPortId host)
{
    return placing->fabric->ports[placing->fabric->ports[host].peer].node;
}

/* The home that most of the servers have which use this rail of a switch, but are listed elsewhere.
 * Among homes of the best rank, it is found by the Boyer-Moore majority vote. */
static IbfPortId majority_home(const Placing *placing, const IbfDestination *hosts, uint32_t count,
                               uint32_t rail)
{
    IbfPortId best = IBF_NONE;
    uint32_t lead = 0;
    for (const IbfDestination *host = hosts; host < hosts + count; host++) {
        const IbfPortId home = placing->homes[server_of(placing, host->port)];
        if (placing->rail[host->port] != rail || home == host->port ||
            compare_roles(score_of(placing, home), score_of(placing, host->port)) != 0)
            continue;
        const bool same_rank = lead && host_rank(placing, home) == host_rank(placing, best);
        if (same_rank) {
            lead = leaf_of(placing, home) == leaf_of(placing, best) ? lead + 1 : lead - 1;
        } else if (!lead || host_rank(placing, home) < host_rank(placing, best)) {
            best = home;
            lead = 1;
        }
    }
    return lead ? best : IBF_NONE;
}

/* A server that lacks its first rail still belongs with those that share its other leaves. */
static void join_neighbours(const Placing *placing, IbfPortId *joined)
{
    const IbfGraph *graph = placing->graph;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count; plane++)
        for (uint32_t i = 0; i < plane->leaf_count; i++) {
            const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
            const IbfDestination *hosts = plane->destinations + leaf->first_host;
            uint32_t rail = IBF_NONE;
            IbfPortId majority = IBF_NONE;
            for (const IbfDestination *host = hosts; host < hosts + leaf->host_count; host++) {
                const IbfSystemId server = server_of(placing, host->port);
                if (placing->homes[server] != host->port)
                    continue;
                if (placing->rail[host->port] != rail) {
                    rail = placing->rail[host->port];
                    majority = majority_home(placing, hosts, leaf->host_count, rail);
                }
                joined[server] = majority == IBF_NONE ? host->port : majority;
            }
        }
}

const char *ibf_slurm_switch_name(const IbfFabric *fabric, const IbfSwitch *sw)
{
    return sw->alone ? fabric->systems[sw->system].name : fabric->nodes[sw->node].name;
}

static const char *plane_name(const Placing *placing, uint32_t rank)
{
    const IbfPlane *plane = &placing->graph->planes[placing->scores[rank].index];
    return plane->switch_count ? ibf_slurm_switch_name(placing->fabric, plane->switches)
                               : ibf_port_node(placing->fabric, plane->destinations[0].port)->name;
}

static void name_choice(const Placing *placing, IbfFindings *findings)
{
    const PlaneScore *scores = placing->scores;
    if (placing->graph->plane_count < 2 || !scores[0].shared_servers || !scores[1].shared_servers)
        return;
    json_t *evidence = ibf_findings_add(
        findings, IBF_SEVERITY_NOTE, "plane-chosen",
        "servers that are on several planes are listed in the plane of %s (%s); --plane %s takes "
        "another",
        plane_name(placing, 0), ibf_counted(scores[0].shared_servers, "server").text,
        plane_name(placing, 1));
    json_object_set_new(evidence, "plane", json_string(plane_name(placing, 0)));
}

IbfPortId *ibf_slurm_homes_new(const IbfFabric *fabric, const IbfGraph *graph, const char *plane,
                               IbfFindings *findings, GError **error)
{
    const IbfPortId asked = plane ? ibf_fabric_resolve(fabric, plane, error) : IBF_NONE;
    if (plane && asked == IBF_NONE) {
        g_prefix_error(error, "--plane: ");
        return NULL;
    }
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    g_autofree PlaneScore *scores = g_new0(PlaneScore, graph->plane_count + 1);
    g_autofree uint32_t *rank = g_new0(uint32_t, graph->plane_count + 1);
    g_autofree uint32_t *planes = g_new0(uint32_t, fabric->system_count + 1);
    g_autofree IbfPortId *homes = g_new(IbfPortId, fabric->system_count + 1);
    memset(homes, 0xFF, (fabric->system_count + 1) * sizeof *homes);
    const Placing placing = {fabric, graph, rails.rail, scores, rank, planes, homes};
    rank_planes(&placing, plane ? graph->places[asked].plane : IBF_NONE);
    for (IbfPortId host = 0; host < fabric->port_count; host++) {
        if (rails.rail[host] == IBF_NONE || graph->places[host].plane == IBF_NONE)
            continue;
        IbfPortId *home = &homes[server_of(&placing, host)];
        if (*home == IBF_NONE || host_rank(&placing, host) < host_rank(&placing, *home))
            *home = host;
    }
    IbfPortId *joined = g_memdup2(homes, (fabric->system_count + 1) * sizeof *homes);
    join_neighbours(&placing, joined);
    name_choice(&placing, findings);
    return joined;
}
