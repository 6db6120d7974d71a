#include "analysis/flows/paths.h"

#include "ibsim/base/machine.h"
#include "routing/paths/groups.h"

void ibf_paths_init(IbfPaths *paths, const IbfNetwork *network, bool has_parts)
{
    *paths = (IbfPaths){.network = network, .part = has_parts ? g_new(double, 1) : NULL};
    for (unsigned i = 0; has_parts && network->adaptive && i < 2; i++) {
        paths->arriving[i] = g_new0(double, network->most_switches);
        paths->front[i] = g_new(uint16_t, network->most_switches + 1);
    }
}

void ibf_paths_clear(IbfPaths *paths)
{
    for (unsigned i = 0; i < 2; i++) {
        g_free(paths->arriving[i]);
        g_free(paths->front[i]);
    }
    g_free(paths->egress);
    g_free(paths->part);
}

void ibf_paths_grow(IbfPaths *paths, size_t more)
{
    paths->room = 2 * (paths->count + more);
    paths->egress = g_renew(uint32_t, paths->egress, paths->room);
    if (paths->part)
        paths->part = g_renew(double, paths->part, paths->room);
}

/* One step of all of a flow's branches, which are at the first `count` switches of a front. Each
 * hands its part on to its group, in the ratio of the links' rates. Returns the size of the next
 * front. */
IBF_INLINE uint32_t advance(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t target,
                            unsigned now, uint32_t count, bool *stuck, unsigned words)
{
    const uint64_t *groups = ibf_port_group(own->tables, own->plane, 0, target);
    const IbfSwitch *switches = own->plane->switches;
    double *here = paths->arriving[now], *onward = paths->arriving[!now];
    uint16_t *next = paths->front[!now];
    uint32_t next_count = 0;
    for (const uint16_t *sw = paths->front[now], *end = sw + count; sw < end; sw++) {
        const IbfOutlet *outlets = own->outlets + switches[*sw].first_link;
        uint64_t slots[IBF_SLOT_WORDS];
        for (unsigned w = 0; w < words; w++)
            slots[w] = groups[*sw * words + w] & own->classes.outlets[*sw * words + w];
        double total = 0;
        IBF_FOR_EACH_SLOT (slot, slots, words)
            total += outlets[slot].capacity;
        const double part = here[*sw];
        here[*sw] = 0;
        if (total == 0) {
            *stuck = true;
            continue;
        }
        ibf_paths_reserve(paths, IBF_MAX_NODE_PORTS);
        size_t at = paths->count;
        IBF_FOR_EACH_SLOT (slot, slots, words) {
            const IbfOutlet outlet = outlets[slot];
            const double branch = MAX(part / total * outlet.capacity, DBL_MIN);
            paths->egress[at] = outlet.egress;
            paths->part[at++] = branch;
            next[next_count] = outlet.to;
            next_count += (onward[outlet.to] == 0) & (outlet.to != target);
            onward[outlet.to] += branch;
        }
        paths->count = at;
    }
    onward[target] = 0;
    return next_count;
}

IBF_VECTORISED static bool spread(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t from,
                                  uint32_t to)
{
    if (from == to)
        return true;
    const unsigned words = own->tables->groups.words;
    bool stuck = false;
    unsigned now = 0;
    uint32_t count = 1;
    paths->front[0][0] = (uint16_t)from;
    paths->arriving[0][from] = 1;
    for (uint32_t length = 0; count && !stuck && length < own->plane->switch_count; length++) {
        count = words == 1 ? advance(paths, own, to, now, count, &stuck, 1)
                           : advance(paths, own, to, now, count, &stuck, words);
        now = !now;
    }
    for (uint32_t i = 0; i < count; i++)
        paths->arriving[now][paths->front[now][i]] = 0;
    return !count && !stuck;
}

/* From a switch, for flows in bulk. It ignores VLs, so callers ask ibf_network_drops() first. */
static bool follow(IbfPaths *paths, const IbfNetworkPlane *own, uint32_t sw, const IbfHostEnd *to)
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

bool ibf_paths_add_between(IbfPaths *paths, uint32_t sw, const IbfHostEnd *to)
{
    const IbfNetworkPlane *own = &paths->network->planes[to->plane];
    const size_t before = paths->count;
    if (ibf_plane_is_adaptive(own) ? spread(paths, own, sw, to->sw) : follow(paths, own, sw, to))
        return true;
    paths->count = before;
    return false;
}
