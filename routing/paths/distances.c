/* Bit-parallel breadth-first search, also called multi-source BFS. One search starts from 64
 * switches at once. Each switch has a word with a bit for each source that has reached it, so one
 * operation on words takes all 64 searches across a link. In a shallow fabric the searches soon
 * move in step, and share nearly all their work. */
#include "routing/paths/distances.h"

#include <string.h>

#include "ibsim/base/machine.h"

enum {
    BATCH = 64
};

/* By switch, the sources that have reached it. */
typedef struct {
    uint64_t seen, fresh, arriving;
} Reach;

IBF_INLINE void record(uint16_t *cells, uint64_t sources, uint16_t distance)
{
    for (unsigned part = 0; part < BATCH; part += 16) {
        const uint16_t bits = (uint16_t)(sources >> part);
        static const uint16_t bit[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                         256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
#pragma omp simd
        for (unsigned i = 0; i < 16; i++)
            cells[part + i] = (uint16_t)(cells[part + i] | (bits & bit[i] ? distance : 0));
    }
}

/* Distances are symmetric, so a batch fills its own columns. Returns the longest. */
IBF_VECTORISED static uint32_t search(const IbfPlane *plane, const IbfDistances *distances,
                                      uint32_t first, Reach *reach, uint16_t *lists)
{
    uint16_t *front = lists, *next = lists + plane->switch_count + 1;
    uint32_t count = MIN(BATCH, plane->switch_count - first);
    memset(reach, 0, plane->switch_count * sizeof *reach);
    for (uint32_t i = 0; i < count; i++) {
        front[i] = (uint16_t)(first + i);
        reach[first + i].seen = reach[first + i].fresh = UINT64_C(1) << i;
    }
    for (uint16_t distance = 1;; distance++) {
        uint32_t next_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            const IbfSwitch *sw = &plane->switches[front[i]];
            const uint64_t fresh = reach[front[i]].fresh;
            for (uint32_t l = sw->first_link; l < sw->first_link + sw->link_count; l++) {
                Reach *to = &reach[plane->links[l].to];
                const uint64_t sources = fresh & ~to->seen;
                next[next_count] = plane->links[l].to;
                next_count += (sources != 0) & (to->arriving == 0);
                to->arriving |= sources;
            }
        }
        if (!next_count)
            return distance - 1U;
        for (uint32_t i = 0; i < next_count; i++) {
            Reach *at = &reach[next[i]];
            *at = (Reach){at->seen | at->arriving, at->arriving, 0};
            record(distances->cells + next[i] * distances->stride + first, at->fresh, distance);
        }
        uint16_t *done = front;
        front = next;
        next = done;
        count = next_count;
    }
}

static void fill_plane(const IbfPlane *plane, IbfDistances *distances, unsigned threads)
{
    uint32_t diameter = 0;
    const uint64_t steps = (uint64_t)plane->link_count * plane->switch_count / 16;
    IBF_PARALLEL (ibf_thread_count(threads, steps), reduction(max : diameter)) {
        g_autofree Reach *reach = g_new(Reach, plane->switch_count);
        g_autofree uint16_t *lists = g_new(uint16_t, 2 * (plane->switch_count + 1));
#pragma omp for schedule(dynamic)
        for (uint32_t first = 0; first < plane->switch_count; first += BATCH) {
            const uint32_t longest = search(plane, distances, first, reach, lists);
            diameter = MAX(diameter, longest);
        }
    }
    distances->diameter = diameter;
}

static size_t row_stride(const IbfPlane *plane)
{
    return (size_t)(plane->switch_count + BATCH - 1) / BATCH * BATCH;
}

IbfMinHops *ibf_min_hops_new(const IbfFabric *fabric, unsigned threads, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return NULL;
    size_t size = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++)
        size += graph->planes[p].switch_count * row_stride(&graph->planes[p]) * sizeof(uint16_t);
    uint16_t *storage = ibf_block_new(size, "min-hop tables", error);
    if (!storage)
        return NULL;
    IbfMinHops *hops = g_atomic_rc_box_new(IbfMinHops);
    *hops =
        (IbfMinHops){ibf_graph_ref(graph), g_new(IbfDistances, graph->plane_count), storage, size};
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        hops->planes[p] = (IbfDistances){storage, row_stride(plane), 0};
        storage += plane->switch_count * row_stride(plane);
        fill_plane(plane, &hops->planes[p], threads);
    }
    return hops;
}

static bool fits(const IbfMinHops *hops, const IbfFabric *fabric, GError **error)
{
    return ibf_graph_is_current(hops->graph, fabric, "the min-hop table", error);
}

IbfMinHops *ibf_min_hops_obtain(IbfMinHops *given, const IbfFabric *fabric, unsigned threads,
                                GError **error)
{
    if (!given)
        return ibf_min_hops_new(fabric, threads, error);
    return fits(given, fabric, error) ? ibf_min_hops_ref(given) : NULL;
}

IbfMinHops *ibf_min_hops_ref(IbfMinHops *hops)
{
    return g_atomic_rc_box_acquire(hops);
}

static void clear_min_hops(void *data)
{
    IbfMinHops *hops = data;
    ibf_block_free(hops->storage, hops->storage_size);
    g_free(hops->planes);
    ibf_graph_unref(hops->graph);
}

void ibf_min_hops_unref(IbfMinHops *hops)
{
    if (hops)
        g_atomic_rc_box_release_full(hops, clear_min_hops);
}

bool ibf_min_hops_between(const IbfMinHops *hops, const IbfFabric *fabric, IbfPortId from,
                          IbfPortId to, uint32_t *crossed, GError **error)
{
    if (!fits(hops, fabric, error))
        return false;
    if (from >= fabric->port_count || to >= fabric->port_count)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has no such port");
    const uint32_t plane = hops->graph->places[from].plane;
    *crossed = IBF_NONE;
    if (plane == IBF_NONE || plane != hops->graph->places[to].plane)
        return true;
    const uint16_t a = ibf_graph_destination(hops->graph, from)->sw;
    const uint16_t b = ibf_graph_destination(hops->graph, to)->sw;
    *crossed = a == IBF_NO_SWITCH ? 0 : ibf_distances_from(&hops->planes[plane], a)[b] + 1U;
    return true;
}

bool ibf_min_hops_ports(const IbfMinHops *hops, const IbfFabric *fabric, IbfNodeId node,
                        IbfPortId to, uint8_t *ports, unsigned *count, GError **error)
{
    const IbfGraph *graph = hops->graph;
    if (!fits(hops, fabric, error))
        return false;
    if (fabric->nodes[node].kind != IBF_NODE_SWITCH)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s is not a switch",
                             fabric->nodes[node].name);
    const uint32_t p = graph->places[fabric->nodes[node].port0].plane;
    *count = 0;
    if (graph->places[to].plane != p)
        return true;
    const uint32_t sw = ibf_graph_destination(graph, fabric->nodes[node].port0)->sw;
    const IbfDestination *destination = ibf_graph_destination(graph, to);
    if (destination->sw == sw)
        ports[(*count)++] = destination->sw_port;
    const uint16_t *away = ibf_distances_from(&hops->planes[p], destination->sw);
    IBF_EACH_LINK (link, &graph->planes[p], sw)
        if (away[link->to] < away[sw])
            ports[(*count)++] = link->port;
    return true;
}
