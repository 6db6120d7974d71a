/* The servers with the most hosts set the pattern. Any other is fitted to it by the names of its
 * adapters, and by the rails that its leaves have for the full servers. */
#include "ibsim/shape/rails.h"

#include <string.h>

#include "ibsim/systems/adapters.h"

enum {
    MAX_LAYOUTS = 16, /* kinds of full server whose names are tried */
    MIXED = IBF_NONE - 1,
};

typedef struct {
    const char *adapter; /* its node's name within the server */
    IbfPortId port;
    uint8_t number;
} Host;

typedef struct {
    const IbfFabric *fabric;
    uint32_t *rail;      /* by port */
    uint32_t *leaf_rail; /* by node: that of all its hosts so far; else MIXED, or IBF_NONE */
    GPtrArray *layouts;  /* the hosts of one full server of each kind */
    uint32_t count;
} Numbering;

static int compare_hosts(const void *a, const void *b)
{
    const Host *x = a, *y = b;
    const int order = strverscmp(x->adapter, y->adapter);
    return order ? order : x->number - y->number;
}

/* One fabric may call the same slot mlx5_4 on one server and HCA-5 on the next. */
static int compare_slots(const void *a, const void *b)
{
    const Host *x = a, *y = b;
    const uint32_t first = ibf_adapter_ordinal(x->adapter),
                   second = ibf_adapter_ordinal(y->adapter);
    return first != second ? (int)first - (int)second
           : first         ? x->number - y->number
                           : compare_hosts(a, b);
}

static const Host *host_at(const GArray *hosts, guint index)
{
    return &g_array_index(hosts, Host, index);
}

static void list_hosts(GArray *hosts, const IbfFabric *fabric, IbfSystemId system)
{
    g_array_set_size(hosts, 0);
    for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
         id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        for (unsigned n = 1; node->kind == IBF_NODE_ADAPTER && n <= node->port_count; n++) {
            const Host host = {ibf_chip_name(fabric, node), node->port0 + n, (uint8_t)n};
            if (fabric->ports[host.port].peer != IBF_NONE)
                g_array_append_val(hosts, host);
        }
    }
    g_array_sort(hosts, compare_hosts);
}

static uint32_t *leaf_rail(const Numbering *numbering, const Host *host)
{
    const IbfPort *ports = numbering->fabric->ports;
    return &numbering->leaf_rail[ports[ports[host->port].peer].node];
}

/* Stores each host's place in the layout, if that has them all. */
static bool fit(const GArray *hosts, const GArray *layout, GCompareFunc compare, uint32_t *places)
{
    guint place = 0;
    for (guint i = 0; i < hosts->len; i++) {
        while (place < layout->len && compare(host_at(hosts, i), host_at(layout, place)) != 0)
            place++;
        if (place == layout->len)
            return false;
        places[i] = place++;
    }
    return true;
}

static void keep_layout(const Numbering *numbering, GArray *hosts, uint32_t *scratch)
{
    GPtrArray *layouts = numbering->layouts;
    for (guint i = 0; i < layouts->len; i++)
        if (fit(hosts, layouts->pdata[i], compare_hosts, scratch))
            return;
    if (layouts->len < MAX_LAYOUTS)
        g_ptr_array_add(layouts, g_array_copy(hosts));
}

/* Of the layouts that have all its names, takes the one that most of its leaves agree with. */
static bool place_by_name(const Numbering *numbering, const GArray *hosts, uint32_t *places)
{
    const guint kinds = numbering->layouts->len;
    uint32_t best = 0;
    for (guint i = 0; i < 2 * kinds && best <= hosts->len; i++) {
        const bool exact = i < kinds;
        if (!fit(hosts, numbering->layouts->pdata[exact ? i : i - kinds],
                 exact ? compare_hosts : compare_slots, places))
            continue;
        uint32_t score = 1;
        for (guint h = 0; h < hosts->len; h++)
            score += *leaf_rail(numbering, host_at(hosts, h)) == places[h];
        for (guint h = 0; h < hosts->len && score > best; h++)
            numbering->rail[host_at(hosts, h)->port] = places[h];
        best = MAX(best, score);
    }
    return best > 0;
}

/* Hosts keep their order, but skip ahead to the rail of their leaf where there is room. */
static void place_by_leaf(const Numbering *numbering, const GArray *hosts)
{
    for (guint i = 0, next = 0; i < hosts->len; i++) {
        const uint32_t rail = *leaf_rail(numbering, host_at(hosts, i));
        if (rail > next && rail <= numbering->count - (hosts->len - i))
            next = rail;
        numbering->rail[host_at(hosts, i)->port] = next++;
    }
}

/* Numbers the servers with so many hosts: by their places in `slots`, or if that is NULL in order.
 * Returns how many leaves then have several rails. */
static uint32_t number_fullest(const Numbering *numbering, const uint32_t *sizes, uint32_t size,
                               const GArray *slots)
{
    const IbfFabric *fabric = numbering->fabric;
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Host));
    g_autofree uint32_t *places = g_new(uint32_t, size);
    memset(numbering->leaf_rail, 0xFF, fabric->node_count * sizeof *numbering->leaf_rail);
    uint32_t mixed = 0;
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        if (sizes[id] != size)
            continue;
        list_hosts(hosts, fabric, id);
        keep_layout(numbering, hosts, places);
        const bool placed = slots && fit(hosts, slots, compare_slots, places);
        for (guint i = 0; i < hosts->len; i++) {
            const uint32_t rail = numbering->rail[host_at(hosts, i)->port] = placed ? places[i] : i;
            uint32_t *leaf = leaf_rail(numbering, host_at(hosts, i));
            mixed += *leaf < MIXED && *leaf != rail;
            *leaf = *leaf == IBF_NONE || *leaf == rail ? rail : MIXED;
        }
    }
    return mixed;
}

static GArray *unite_layouts(const GPtrArray *layouts)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(Host));
    IBF_EACH_POINTER (const GArray *, layout, layouts)
        g_array_append_vals(slots, layout->data, layout->len);
    g_array_sort(slots, compare_slots);
    guint count = 0;
    for (guint i = 0; i < slots->len; i++)
        if (!count || compare_slots(host_at(slots, i), host_at(slots, count - 1)) != 0)
            g_array_index(slots, Host, count++) = *host_at(slots, i);
    return g_array_set_size(slots, count);
}

/* Even the fullest servers may each lack an adapter. That shows in leaves of several rails, which
 * have one each once the names of all those servers are counted. */
static void set_pattern(Numbering *numbering, const uint32_t *sizes, uint32_t most)
{
    numbering->count = most;
    if (!number_fullest(numbering, sizes, most, NULL) || numbering->layouts->len < 2)
        return;
    g_autoptr(GArray) slots = unite_layouts(numbering->layouts);
    if (number_fullest(numbering, sizes, most, slots) || slots->len >= 2 * most) {
        number_fullest(numbering, sizes, most, NULL);
        return;
    }
    numbering->count = slots->len;
    g_ptr_array_set_size(numbering->layouts, 0);
    g_ptr_array_add(numbering->layouts, g_steal_pointer(&slots));
}

void ibf_rails_init(IbfRails *rails, const IbfFabric *fabric)
{
    *rails = (IbfRails){.rail = g_new(uint32_t, fabric->port_count + 1)};
    memset(rails->rail, 0xFF, fabric->port_count * sizeof *rails->rail);
    const IbfFabric *whole = ibf_fabric_undamaged(fabric) ? ibf_fabric_undamaged(fabric) : fabric;
    g_autofree uint32_t *sizes = g_new0(uint32_t, fabric->system_count + 1);
    g_autofree bool *cabled = g_new0(bool, fabric->system_count + 1);
    bool grown = false;
    for (IbfPortId port = 0; port < fabric->port_count && whole != fabric; port++)
        grown |= ibf_fabric_is_host(fabric, port) && !ibf_fabric_is_host(whole, port);
    whole = grown || whole->system_count != fabric->system_count ? fabric : whole;
    uint32_t most = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!ibf_fabric_is_host(whole, port))
            continue;
        const IbfSystemId system = ibf_port_node(whole, port)->system;
        sizes[system]++;
        most = MAX(most, sizes[system]);
        rails->servers += !cabled[system] && fabric->ports[port].peer != IBF_NONE;
        cabled[system] |= fabric->ports[port].peer != IBF_NONE;
    }
    if (!most)
        return;
    g_autofree uint32_t *leaf_rails = g_new(uint32_t, fabric->node_count);
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Numbering numbering = {whole, rails->rail, leaf_rails, layouts, 0};
    set_pattern(&numbering, sizes, most);
    rails->count = numbering.count;
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Host));
    g_autofree uint32_t *places = g_new(uint32_t, most);
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        if (!sizes[id] || sizes[id] == most)
            continue;
        list_hosts(hosts, whole, id);
        if (!place_by_name(&numbering, hosts, places))
            place_by_leaf(&numbering, hosts);
    }
    for (IbfPortId port = 0; port < fabric->port_count && whole != fabric; port++)
        if (fabric->ports[port].peer == IBF_NONE)
            rails->rail[port] = IBF_NONE;
}

void ibf_rails_clear(IbfRails *rails)
{
    g_free(rails->rail);
}
