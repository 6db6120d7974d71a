#include "analysis/compare/bisection.h"

#include <math.h>

typedef struct {
    uint32_t seed;
    unsigned threads;
    IbfMonitor *monitor;
} Search;

/* Every cut weighs a whole number of steps; a step of 0 says nothing. */
static IbfBracket bracket(const IbfWeightedPlane *weighted, double step, const Search *search)
{
    /* Back to back, the one link is all there is. */
    if (!weighted->plane->switch_count)
        return (IbfBracket){weighted->host[0], weighted->host[0]};
    const double cut = ibf_bisection_cut(weighted, search->seed);
    const double enough = step ? cut - step : cut * (1 - 1e-6);
    const double bound = ibf_bisection_bound(weighted, enough, search->threads, search->monitor);
    return (IbfBracket){cut, step ? ceil(bound / step) * step : bound};
}

static void add(IbfBracket *sum, IbfBracket part, double scale)
{
    sum->cut += part.cut * scale;
    sum->bound += part.bound * scale;
}

/* Is false if some link's rate is unknown. */
static bool add_plane(IbfBisection *bisection, const IbfFabric *fabric, const IbfPlane *plane,
                      const Search *search)
{
    const uint32_t count = plane->link_count + plane->host_count;
    g_autofree double *weights = g_new(double, count);
    const IbfWeightedPlane weighted = {plane, weights, weights + plane->link_count};
    for (uint32_t i = 0; i < count; i++)
        weights[i] = 1;
    const IbfBracket links = bracket(&weighted, 1, search);
    add(&bisection->links, links, 1);

    double slowest = INFINITY, fastest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const IbfPortId port =
            i < plane->link_count
                ? ibf_switch_port(fabric, plane, plane->links[i].from, plane->links[i].port)
                : plane->destinations[i - plane->link_count].port;
        weights[i] = ibf_rate_gbps(fabric->ports[port].rate);
        slowest = MIN(slowest, weights[i]);
        fastest = MAX(fastest, weights[i]);
    }
    if (slowest == 0)
        return false;
    double step = slowest;
    for (uint32_t i = 0; i < count; i++)
        step = fmod(weights[i], slowest) == 0 ? step : 0;
    if (slowest == fastest)
        add(&bisection->gbps, links, fastest);
    else
        add(&bisection->gbps, bracket(&weighted, step, search), 1);
    return true;
}

bool ibf_bisection_find(IbfBisection *bisection, const IbfFabric *fabric, uint32_t seed,
                        unsigned threads, IbfMonitor *monitor, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    const Search search = {seed, threads, monitor};
    *bisection = (IbfBisection){{0, 0}, {0, 0}};
    bool rated = true;
    for (uint32_t p = 0; p < graph->plane_count; p++)
        if (graph->planes[p].host_count > 1)
            rated &= add_plane(bisection, fabric, &graph->planes[p], &search);
    if (!rated)
        bisection->gbps = (IbfBracket){0, 0};
    return ibf_monitor_check(monitor, error);
}
