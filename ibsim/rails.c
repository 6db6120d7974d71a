#include "ibsim/rails.h"

#include <string.h>

typedef struct {
    const char *adapter; /* its node's name within the server */
    IbfPortId port;
    uint8_t number;
} Host;

static int compare_hosts(const void *a, const void *b)
{
    const Host *x = a, *y = b;
    const int order = strverscmp(x->adapter, y->adapter);
    return order ? order : x->number - y->number;
}

static void list_hosts(GArray *hosts, const IbfFabric *fabric, const IbfSystem *system)
{
    g_array_set_size(hosts, 0);
    IbfNodeId id = system->first_node;
    for (uint32_t i = 0; i < system->node_count; i++, id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        for (unsigned n = 1; node->kind == IBF_NODE_ADAPTER && n <= node->port_count; n++) {
            const Host host = {node->name + strnlen(node->name, strlen(system->name)),
                               node->port0 + n, (uint8_t)n};
            if (fabric->ports[host.port].peer != IBF_NONE)
                g_array_append_val(hosts, host);
        }
    }
    g_array_sort(hosts, compare_hosts);
}

/* Numbers a server's hosts by their places among the fullest server's, if that has them all. */
static bool number_by_name(IbfRails *rails, const GArray *hosts, GArray *fullest)
{
    for (guint i = 0; i < hosts->len; i++) {
        const Host *host = &g_array_index(hosts, Host, i);
        if (!g_array_binary_search(fullest, host, compare_hosts, &rails->rail[host->port]))
            return false;
    }
    return true;
}

void ibf_rails_init(IbfRails *rails, const IbfFabric *fabric)
{
    *rails = (IbfRails){.rail = g_new(uint32_t, fabric->port_count + 1)};
    memset(rails->rail, 0xFF, fabric->port_count * sizeof *rails->rail);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Host));
    g_autoptr(GArray) fullest = g_array_new(FALSE, FALSE, sizeof(Host));
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        list_hosts(hosts, fabric, &fabric->systems[id]);
        rails->servers += hosts->len > 0;
        if (hosts->len > fullest->len)
            list_hosts(fullest, fabric, &fabric->systems[id]);
    }
    rails->count = fullest->len;
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        list_hosts(hosts, fabric, &fabric->systems[id]);
        if (!number_by_name(rails, hosts, fullest))
            for (guint i = 0; i < hosts->len; i++)
                rails->rail[g_array_index(hosts, Host, i).port] = i;
    }
}

void ibf_rails_clear(IbfRails *rails)
{
    g_free(rails->rail);
}
