#include "analysis/workload/placement.h"

#include "ibsim/base/keys.h"
#include "ibsim/base/random.h"
#include "ibsim/base/text/hostlist.h"
#include "ibsim/base/text/names.h"
#include "ibsim/shape/rails.h"
#include "routing/engines/dmodk/ftree.h"

const char *ibf_placement_name(IbfPlacement placement)
{
    return (const char *[]){"packed", "random", "rail"}[placement];
}

bool ibf_placement_find(const char *name, IbfPlacement *placement, GError **error)
{
    for (*placement = IBF_PLACE_PACKED; *placement <= IBF_PLACE_RAIL; ++*placement)
        if (ibf_name_equal(name, ibf_placement_name(*placement)))
            return true;
    return ibf_set_error(error, IBF_ERROR_USAGE, "--placement is packed, random or rail, not '%s'",
                         name);
}

/* Sorts hosts by keys that are by port, or else by system. Equal ones keep their order. */
static void sort_hosts(const IbfFabric *fabric, IbfPortId *hosts, uint32_t count,
                       const uint32_t *key, bool by_port)
{
    g_autofree IbfPortId *before = g_memdup2(hosts, count * sizeof *hosts);
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] =
            (uint64_t)key[by_port ? hosts[i] : ibf_port_node(fabric, hosts[i])->system] << 32 | i;
    ibf_sort_keys(keys, count);
    for (uint32_t i = 0; i < count; i++)
        hosts[i] = before[(uint32_t)keys[i]];
}

static void sort_by_rail(const IbfFabric *fabric, IbfPortId *hosts, uint32_t count)
{
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    sort_hosts(fabric, hosts, count, rails.rail, true);
}

/* Numbers the servers from 1 as they come. Returns how many there are. */
static uint32_t number_servers(const IbfFabric *fabric, const IbfPortId *hosts, uint32_t count,
                               uint32_t *number)
{
    uint32_t servers = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *own = &number[ibf_port_node(fabric, hosts[i])->system];
        *own = *own ? *own : ++servers;
    }
    return servers;
}

GArray *ibf_hosts_packed(const IbfFabric *fabric, const IbfGraph *graph)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint32_t *order =
            plane->leaf_count > 1 ? ibf_ftree_host_order_new(plane, NULL, 0) : NULL;
        for (uint32_t h = 0; h < plane->host_count; h++)
            g_array_append_val(list, plane->destinations[order ? order[h] : h].port);
    }
    IbfPortId *hosts = (void *)list->data;
    g_autofree uint32_t *number = g_new0(uint32_t, fabric->system_count);
    if (number_servers(fabric, hosts, list->len, number) < list->len) {
        sort_by_rail(fabric, hosts, list->len);
        sort_hosts(fabric, hosts, list->len, number, false);
    }
    return list;
}

void ibf_hosts_arrange(const IbfFabric *fabric, IbfPortId *hosts, uint32_t count,
                       IbfPlacement placement, uint32_t seed)
{
    if (placement == IBF_PLACE_RAIL)
        sort_by_rail(fabric, hosts, count);
    if (placement != IBF_PLACE_RANDOM)
        return;
    g_autofree uint32_t *number = g_new(uint32_t, fabric->system_count);
    uint64_t random = ibf_mix(seed);
    ibf_random_order(&random, number, fabric->system_count);
    sort_hosts(fabric, hosts, count, number, false);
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
           ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is not a cabled host", name);
}

GArray *ibf_hosts_listed(const IbfFabric *fabric, const char *list, GError **error)
{
    g_autoptr(GPtrArray) names = ibf_hostlist_expand(list, error);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (guint i = 0; names && i < names->len; i++)
        if (!ibf_hosts_add_named(hosts, fabric, names->pdata[i], error))
            return NULL;
    return names ? g_steal_pointer(&hosts) : NULL;
}
