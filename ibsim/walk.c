#include "ibsim/walk.h"

static void meet(IbfWalk *walk, bool *met, IbfPortId port)
{
    if (!met[port]) {
        met[port] = true;
        walk->ports[walk->count++] = port;
    }
}

static void walk_plane(IbfWalk *walk, const IbfFabric *fabric, bool *met, IbfPortId start)
{
    if (met[start] || !ibf_port_needs_lid(fabric, start))
        return;
    uint32_t next = walk->count, depth = 0;
    meet(walk, met, start);
    while (next < walk->count) {
        depth++;
        for (const uint32_t depth_end = walk->count; next < depth_end; next++) {
            const IbfPortId first = walk->ports[next];
            const IbfNode *node = ibf_port_node(fabric, first);
            const IbfPortId last = first + (node->kind == IBF_NODE_SWITCH ? node->port_count : 0U);
            for (IbfPortId port = first; port <= last; port++)
                if (fabric->ports[port].peer != IBF_NONE)
                    meet(walk, met, ibf_lid_port(fabric, fabric->ports[port].peer));
        }
    }
    walk->levels = MAX(walk->levels, depth);
    walk->plane_start[++walk->plane_count] = walk->count;
}

bool ibf_walk_can_start(const IbfFabric *fabric, IbfPortId sm, GError **error)
{
    if (sm != IBF_NONE &&
        (sm >= fabric->port_count || !ibf_port_needs_lid(fabric, ibf_lid_port(fabric, sm))))
        return ibf_set_error(error, IBF_ERROR_USAGE, "the subnet manager's port has no cable");
    return true;
}

void ibf_walk_init(IbfWalk *walk, const IbfFabric *fabric, IbfPortId sm)
{
    *walk = (IbfWalk){
        .ports = g_new(IbfPortId, fabric->port_count),
        .plane_start = g_new(uint32_t, fabric->port_count + 1),
    };
    walk->plane_start[0] = 0;
    g_autofree bool *met = g_new0(bool, fabric->port_count);
    if (sm != IBF_NONE)
        walk_plane(walk, fabric, met, ibf_lid_port(fabric, sm));
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const IbfNode *node = &fabric->nodes[id];
        for (unsigned n = 1; node->kind == IBF_NODE_ADAPTER && n <= node->port_count; n++)
            walk_plane(walk, fabric, met, node->port0 + n);
    }
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const IbfNode *node = &fabric->nodes[id];
        for (unsigned n = 0; n <= (node->kind == IBF_NODE_SWITCH ? 0U : node->port_count); n++)
            walk_plane(walk, fabric, met, node->port0 + n);
    }
}

void ibf_walk_clear(IbfWalk *walk)
{
    g_free(walk->ports);
    g_free(walk->plane_start);
}
