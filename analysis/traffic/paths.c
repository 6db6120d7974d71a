#include "analysis/traffic/paths.h"

#include "routing/groups.h"

void ibf_paths_init(IbfPaths *paths, const IbfNetwork *network, bool has_parts)
{
    *paths = (IbfPaths){.network = network, .part = has_parts ? g_new(double, 1) : NULL};
    for (unsigned i = 0; has_parts && network->adaptive && i < 2; i++) {
        paths->arriving[i] = g_new0(double, network->most_switches);
        paths->front[i] = g_new(uint16_t, network->most_switches);
    }
}

void ibf_paths_clear(IbfPaths *paths)
{
    for (unsigned i = 0; i < 2; i++) {
        g_free(paths->arriving[i]);
        g_free(paths->front[i]);
    }
    g_free(paths->channel);
    g_free(paths->part);
}

void ibf_paths_grow(IbfPaths *paths, size_t more)
{
    paths->room = 2 * (paths->count + more);
    paths->channel = g_renew(uint32_t, paths->channel, paths->room);
    if (paths->part)
        paths->part = g_renew(double, paths->part, paths->room);
}

/* A flow on its way through port groups, one step of all its branches at a time. */
typedef struct {
    const IbfNetworkPlane *own;
    uint32_t target;
    double *arriving;
    uint16_t *front;
    uint32_t count;
} Step;

/* Hands a switch's part on to its group, in the ratio of the links' rates. */
static bool spread_at(IbfPaths *paths, Step *step, uint32_t sw, double part)
{
    const IbfNetworkPlane *own = step->own;
    const unsigned words = own->tables->groups.words;
    const IbfLink *links = &own->plane->links[own->plane->switches[sw].first_link];
    const double *capacity = &paths->network->capacity[own->port0[sw]];
    const uint64_t *group = ibf_port_group(own->tables, own->plane, sw, step->target);
    uint64_t outlets[IBF_SLOT_WORDS];
    for (unsigned w = 0; w < words; w++)
        outlets[w] = group[w] & own->alike.outlets[sw * words + w];
    double total = 0;
    IBF_FOR_EACH_SLOT (slot, outlets, words)
        total += capacity[links[slot].port];
    IBF_FOR_EACH_SLOT (slot, outlets, words) {
        const uint16_t to = own->alike.sw[links[slot].to];
        const double branch = MAX(part / total * capacity[links[slot].port], DBL_MIN);
        ibf_paths_add(paths, own->port0[sw] + links[slot].port, branch);
        if (to == step->target)
            continue;
        if (step->arriving[to] == 0)
            step->front[step->count++] = to;
        step->arriving[to] += branch;
    }
    return total > 0;
}

static bool spread(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t from, uint32_t to)
{
    if (from == to)
        return true;
    bool arrives = true;
    paths->front[0][0] = (uint16_t)from;
    paths->arriving[0][from] = 1;
    for (uint32_t length = 0, count = 1; count; length++) {
        const unsigned now = length % 2;
        Step step = {own, to, paths->arriving[!now], paths->front[!now], 0};
        arrives &= length < own->plane->switch_count;
        for (uint32_t i = 0; i < count; i++) {
            const uint16_t sw = paths->front[now][i];
            arrives = arrives && spread_at(paths, &step, sw, paths->arriving[now][sw]);
            paths->arriving[now][sw] = 0;
        }
        count = step.count;
    }
    return arrives;
}

static bool follow(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t sw, const IbfEnd *to)
{
    for (uint32_t length = 0; sw != IBF_NO_SWITCH && length < own->plane->switch_count; length++) {
        const uint8_t port = ibf_tables_row(own->tables, sw)[to->column];
        if (sw == to->sw)
            return port == to->sw_port;
        ibf_paths_add(paths, own->port0[sw] + port, 1);
        sw = own->plane->neighbour[sw][port];
    }
    return false;
}

bool ibf_paths_add_between(IbfPaths *paths, uint32_t sw, const IbfEnd *to)
{
    const IbfNetworkPlane *own = &paths->network->planes[to->plane];
    const size_t before = paths->count;
    if (ibf_plane_is_adaptive(own) ? spread(paths, own, sw, to->sw) : follow(paths, own, sw, to))
        return true;
    paths->count = before;
    return false;
}
