#include "analysis/traffic/placement.h"

#include <stdlib.h>

#include "ibsim/base/error.h"
#include "ibsim/base/random.h"

typedef struct {
    uint64_t major, minor;
    uint32_t id;
} Sorted;

static int compare_sorted(const void *a, const void *b)
{
    const Sorted *x = a, *y = b;
    if (x->major != y->major)
        return x->major < y->major ? -1 : 1;
    return (x->minor > y->minor) - (x->minor < y->minor);
}

static void sort_ids(Sorted *entries, uint32_t count, uint32_t *ids)
{
    if (count)
        qsort(entries, count, sizeof *entries, compare_sorted);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = entries[i].id;
}

static IbfSystemId server_of(const IbfFabric *fabric, IbfPortId host)
{
    return ibf_port_node(fabric, host)->system;
}

/* A file may list its switches in any order, so the leaves of a pod are found by the switch above
 * them that comes first. Where leaves link to leaves, as in a torus, the file's order stands. */
static void add_plane(GArray *hosts, const IbfPlane *plane)
{
    g_autofree Sorted *leaves = g_new(Sorted, plane->leaf_count);
    g_autofree uint32_t *first_below = g_new0(uint32_t, plane->switch_count);
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
        const IbfLink *links = &plane->links[leaf->first_link];
        uint32_t pod = i + 1;
        for (unsigned slot = 0; slot < leaf->link_count; slot++)
            if (first_below[links[slot].to])
                pod = MIN(pod, first_below[links[slot].to]);
        for (unsigned slot = 0; slot < leaf->link_count; slot++)
            if (!plane->switches[links[slot].to].host_count && !first_below[links[slot].to])
                first_below[links[slot].to] = pod;
        leaves[i] = (Sorted){pod, i, plane->leaves[i]};
    }
    g_autofree uint32_t *order = g_new0(uint32_t, plane->leaf_count + 1);
    sort_ids(leaves, plane->leaf_count, order);
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const IbfSwitch *leaf = &plane->switches[order[i]];
        for (uint32_t h = leaf->first_host; h < leaf->first_host + leaf->host_count; h++)
            g_array_append_val(hosts, plane->destinations[h].port);
    }
    for (uint32_t h = 0; !plane->switch_count && h < plane->host_count; h++)
        g_array_append_val(hosts, plane->destinations[h].port);
}

GArray *ibf_hosts_packed(const IbfFabric *fabric, const IbfGraph *graph)
{
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (uint32_t p = 0; p < graph->plane_count; p++)
        add_plane(hosts, &graph->planes[p]);
    g_autofree uint32_t *place = g_new0(uint32_t, fabric->system_count);
    g_autofree Sorted *entries = g_new(Sorted, hosts->len);
    for (uint32_t i = 0; i < hosts->len; i++) {
        const IbfPortId host = g_array_index(hosts, IbfPortId, i);
        uint32_t *server = &place[server_of(fabric, host)];
        *server = *server ? *server : i + 1;
        entries[i] = (Sorted){*server, host, host};
    }
    sort_ids(entries, hosts->len, (void *)hosts->data);
    return hosts;
}

void ibf_hosts_arrange(const IbfFabric *fabric, IbfPortId *hosts, uint32_t count,
                       IbfPlacement placement, uint32_t seed)
{
    if (placement == IBF_PLACE_PACKED)
        return;
    /* By server: how many of its hosts have come, or where the first came. */
    g_autofree uint32_t *seen = g_new0(uint32_t, fabric->system_count);
    g_autofree Sorted *entries = g_new(Sorted, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *server = &seen[server_of(fabric, hosts[i])];
        if (placement == IBF_PLACE_RAIL || !*server)
            *server += placement == IBF_PLACE_RAIL ? 1 : i + 1;
        entries[i] = (Sorted){
            placement == IBF_PLACE_RAIL ? *server : ibf_mix(ibf_mix(seed) + *server), i, hosts[i]};
    }
    sort_ids(entries, count, hosts);
}

static void add_node(GArray *hosts, const IbfFabric *fabric, IbfNodeId id)
{
    const IbfNode *node = &fabric->nodes[id];
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++)
        if (ibf_fabric_is_host(fabric, port))
            g_array_append_val(hosts, port);
}

bool ibf_hosts_add_named(GArray *hosts, const IbfFabric *fabric, const char *name, GError **error)
{
    const uint32_t before = hosts->len;
    const IbfSystemId system = ibf_fabric_find_system(fabric, name);
    const IbfNodeId node = ibf_fabric_find_node(fabric, name);
    if (system != IBF_NONE) {
        for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
             id = fabric->nodes[id].next_in_system)
            add_node(hosts, fabric, id);
    } else if (node != IBF_NONE) {
        add_node(hosts, fabric, node);
    } else {
        const IbfPortId port = ibf_fabric_resolve(fabric, name, error);
        if (port == IBF_NONE)
            return false;
        if (ibf_fabric_is_host(fabric, port))
            g_array_append_val(hosts, port);
    }
    return hosts->len > before ||
           ibf_fail(error, IBF_ERROR_USAGE, "'%s' is not a cabled host", name);
}
