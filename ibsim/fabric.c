#include "ibsim/fabric.h"

#include <string.h>

#include "ibsim/base/numbers.h"
#include "ibsim/base/text/names.h"
#include "ibsim/graph.h"
#include "ibsim/systems/arrow.h"

/* The locally administered range of EUI-64, which no vendor's GUID falls in. */
#define MADE_UP_PREFIX ((uint64_t)0x02 << 56)

const char *ibf_fabric_keep(IbfFabric *fabric, const char *text)
{
    return ibf_pool_keep(fabric->string_pools->pdata[0], text);
}

void ibf_fabric_share_pool(IbfFabric *fabric, IbfPool *pool)
{
    if (!g_ptr_array_find(fabric->string_pools, pool, NULL))
        g_ptr_array_add(fabric->string_pools, ibf_pool_ref(pool));
}

IbfFabric *ibf_fabric_new(void)
{
    IbfFabric *fabric = g_new0(IbfFabric, 1);
    fabric->source = fabric->format = "";
    fabric->findings = ibf_findings_new();
    fabric->system_index = ibf_name_table_new(NULL, NULL);
    fabric->node_index = ibf_name_table_new(NULL, NULL);
    fabric->made_up_guids = g_hash_table_new(NULL, NULL);
    fabric->string_pools = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_pool_unref);
    g_ptr_array_add(fabric->string_pools, ibf_pool_new());
    return fabric;
}

/* False if another node has this made-up GUID. */
static bool claim_guid(IbfFabric *fabric, uint64_t guid)
{
    return g_hash_table_add(fabric->made_up_guids, GSIZE_TO_POINTER(guid >> 8));
}

IbfFabric *ibf_fabric_copy(const IbfFabric *fabric)
{
    IbfFabric *copy = ibf_fabric_new();
    /* Empty pools would pile up along a chain of copies. */
    for (guint i = 0; i < fabric->string_pools->len; i++)
        if (!ibf_pool_is_empty(fabric->string_pools->pdata[i]))
            g_ptr_array_add(copy->string_pools, ibf_pool_ref(fabric->string_pools->pdata[i]));
    copy->system_count = copy->system_room = fabric->system_count;
    copy->node_count = copy->node_room = fabric->node_count;
    copy->port_count = copy->port_room = fabric->port_count;
    copy->systems = g_memdup2(fabric->systems, fabric->system_count * sizeof(IbfSystem));
    copy->nodes = g_memdup2(fabric->nodes, fabric->node_count * sizeof(IbfNode));
    copy->ports = g_memdup2(fabric->ports, fabric->port_count * sizeof(IbfPort));
    copy->source = fabric->source;
    copy->format = fabric->format;
    copy->manager_guid = fabric->manager_guid;
    copy->undamaged = fabric->undamaged ? g_atomic_rc_box_acquire(fabric->undamaged) : NULL;
    ibf_findings_extend(copy->findings, fabric->findings);
    for (IbfSystemId id = 0; id < copy->system_count; id++)
        ibf_name_index_put(copy->system_index, copy->systems[id].name, id);
    for (IbfNodeId id = 0; id < copy->node_count; id++) {
        ibf_name_index_put(copy->node_index, copy->nodes[id].name, id);
        if (copy->nodes[id].guid_made_up)
            claim_guid(copy, copy->nodes[id].guid);
    }
    IbfGraph *graph = g_atomic_pointer_get(&fabric->graph);
    copy->graph = graph ? ibf_graph_ref(graph) : NULL;
    return copy;
}

static void free_undamaged(void *box)
{
    ibf_fabric_free(*(IbfFabric **)box);
}

static void drop_undamaged(IbfFabric *fabric)
{
    if (fabric->undamaged)
        g_atomic_rc_box_release_full(g_steal_pointer(&fabric->undamaged), free_undamaged);
}

IbfFabric *ibf_fabric_new_damaged(IbfFabric *whole)
{
    IbfFabric *copy = ibf_fabric_copy(whole);
    if (copy->undamaged) {
        ibf_fabric_free(whole);
    } else {
        copy->undamaged = g_atomic_rc_box_new(IbfFabric *);
        *copy->undamaged = whole;
    }
    return copy;
}

void ibf_fabric_free(IbfFabric *fabric)
{
    if (!fabric)
        return;
    ibf_fabric_edited(fabric);
    drop_undamaged(fabric);
    g_ptr_array_unref(fabric->string_pools);
    g_hash_table_unref(fabric->made_up_guids);
    g_hash_table_unref(fabric->node_index);
    g_hash_table_unref(fabric->system_index);
    ibf_findings_free(fabric->findings);
    g_free(fabric->ports);
    g_free(fabric->nodes);
    g_free(fabric->systems);
    g_free(fabric);
}

void ibf_fabric_edited(IbfFabric *fabric)
{
    g_clear_pointer(&fabric->graph, ibf_graph_unref);
}

const char *ibf_fabric_source(const IbfFabric *fabric)
{
    return fabric->source;
}

const char *ibf_fabric_format(const IbfFabric *fabric)
{
    return fabric->format;
}

const IbfFindings *ibf_fabric_findings(const IbfFabric *fabric)
{
    return fabric->findings;
}

uint32_t ibf_fabric_system_count(const IbfFabric *fabric)
{
    return fabric->system_count;
}

uint32_t ibf_fabric_node_count(const IbfFabric *fabric)
{
    return fabric->node_count;
}

uint32_t ibf_fabric_port_count(const IbfFabric *fabric)
{
    return fabric->port_count;
}

const IbfSystem *ibf_fabric_system(const IbfFabric *fabric, IbfSystemId id)
{
    return id < fabric->system_count ? &fabric->systems[id] : NULL;
}

const IbfNode *ibf_fabric_node(const IbfFabric *fabric, IbfNodeId id)
{
    return id < fabric->node_count ? &fabric->nodes[id] : NULL;
}

const IbfPort *ibf_fabric_port(const IbfFabric *fabric, IbfPortId id)
{
    return id < fabric->port_count ? &fabric->ports[id] : NULL;
}

const char *ibf_node_kind_name(IbfNodeKind kind)
{
    static const char *const names[] = {"switch", "adapter", "aggregation", "router"};
    return names[kind];
}

static void *make_room(void *records, size_t record_size, uint32_t needed, uint32_t *room)
{
    if (needed <= *room)
        return records;
    *room = MAX(2 * needed, 64);
    return g_realloc_n(records, *room, record_size);
}

static bool check_name(const char *name, GError **error)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return ibf_set_error(error, IBF_ERROR_USAGE, "a name must be UTF-8 text, and not empty");
    if (strlen(name) > IBF_MAX_NAME)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a name may have at most %d bytes",
                             IBF_MAX_NAME);
    return true;
}

bool ibf_fabric_has_room(const IbfFabric *fabric, uint64_t nodes, uint64_t ports, GError **error)
{
    if (fabric->node_count + nodes > IBF_MAX_NODES || fabric->port_count + ports > IBF_MAX_PORTS)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "a fabric may have at most %d nodes and %d ports", IBF_MAX_NODES,
                             IBF_MAX_PORTS);
    return true;
}

IbfSystemId ibf_fabric_add_system(IbfFabric *fabric, const char *name, const char *type,
                                  GError **error)
{
    if (!check_name(name, error))
        return IBF_NONE;
    if (fabric->system_count == IBF_MAX_NODES) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_LIMIT, "a fabric may have at most %d systems",
                    IBF_MAX_NODES);
        return IBF_NONE;
    }
    if (ibf_fabric_find_system(fabric, name) != IBF_NONE) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "there is a system '%s' already", name);
        return IBF_NONE;
    }
    ibf_fabric_edited(fabric);
    const IbfSystemId id = fabric->system_count++;
    fabric->systems = make_room(fabric->systems, sizeof(IbfSystem), id + 1, &fabric->system_room);
    fabric->systems[id] = (IbfSystem){
        .name = ibf_fabric_keep(fabric, name),
        .type = type ? ibf_fabric_keep(fabric, type) : "Generic",
        .first_node = IBF_NONE,
        .last_node = IBF_NONE,
    };
    ibf_name_index_put(fabric->system_index, fabric->systems[id].name, id);
    return id;
}

/* It depends on the name alone, so that a node keeps it as the design around it changes. The low
 * byte is left for port numbers. */
static uint64_t make_up_guid(IbfFabric *fabric, const char *name)
{
    const uint64_t hash = ibf_name_hash(name);
    for (uint64_t serial = hash ^ hash >> 48;; serial++) {
        const uint64_t guid = MADE_UP_PREFIX | (serial & 0xFFFFFFFFFFFFU) << 8;
        if (claim_guid(fabric, guid))
            return guid;
    }
}

static void add_ports(IbfFabric *fabric, IbfNodeId id)
{
    const IbfNode *node = &fabric->nodes[id];
    fabric->port_count += node->port_count + 1U;
    fabric->ports =
        make_room(fabric->ports, sizeof(IbfPort), fabric->port_count, &fabric->port_room);
    for (unsigned number = 0; number <= node->port_count; number++)
        fabric->ports[node->port0 + number] = (IbfPort){
            .guid = node->guid + (node->kind == IBF_NODE_SWITCH ? 0 : number),
            .node = id,
            .peer = IBF_NONE,
            .number = (uint8_t)number,
        };
}

static bool check_node(const IbfFabric *fabric, const char *name, unsigned ports, GError **error)
{
    if (ports < 1 || ports > IBF_MAX_NODE_PORTS)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "'%s' has %u ports; a node may have 1 to %d",
                             name, ports, IBF_MAX_NODE_PORTS);
    if (ibf_fabric_find_node(fabric, name) != IBF_NONE)
        return ibf_set_error(error, IBF_ERROR_USAGE, "there is a node '%s' already", name);
    return ibf_fabric_has_room(fabric, 1, ports + 1, error);
}

IbfNodeId ibf_fabric_add_node(IbfFabric *fabric, IbfSystemId system, const char *name,
                              IbfNodeKind kind, unsigned port_count, GError **error)
{
    IbfSystem *box = &fabric->systems[system];
    g_autofree char *full_name = g_strconcat(box->name, "/", name, NULL);
    if (!check_name(name, error) || !check_node(fabric, full_name, port_count, error))
        return IBF_NONE;
    ibf_fabric_edited(fabric);
    drop_undamaged(fabric);
    const IbfNodeId id = fabric->node_count++;
    const uint64_t guid = make_up_guid(fabric, full_name);
    fabric->nodes = make_room(fabric->nodes, sizeof(IbfNode), id + 1, &fabric->node_room);
    fabric->nodes[id] = (IbfNode){
        .name = ibf_fabric_keep(fabric, full_name),
        .guid = guid,
        .system_guid = box->node_count ? fabric->nodes[box->first_node].system_guid : guid,
        .system = system,
        .next_in_system = IBF_NONE,
        .port0 = fabric->port_count,
        .kind = kind,
        .port_count = (uint8_t)port_count,
        .guid_made_up = true,
    };
    ibf_name_index_put(fabric->node_index, fabric->nodes[id].name, id);
    if (box->node_count++)
        fabric->nodes[box->last_node].next_in_system = id;
    else
        box->first_node = id;
    box->last_node = id;
    add_ports(fabric, id);
    return id;
}

void ibf_fabric_set_plug(IbfFabric *fabric, IbfPortId port, const char *label)
{
    fabric->ports[port].plug = ibf_fabric_keep(fabric, label);
}

static bool check_free(const IbfFabric *fabric, IbfPortId port, GError **error)
{
    const IbfPortId peer = fabric->ports[port].peer;
    if (peer == IBF_NONE && fabric->ports[port].number != 0)
        return true;
    g_autofree char *name = ibf_fabric_port_name(fabric, port);
    if (peer == IBF_NONE)
        return ibf_set_error(error, IBF_ERROR_USAGE, "port 0 of %s cannot take a cable", name);
    g_autofree char *other = ibf_fabric_port_name(fabric, peer);
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s is already linked to %s", name, other);
}

IbfRate ibf_fabric_cable_rate(const IbfFabric *fabric, IbfPortId a, IbfPortId b, IbfRate stated)
{
    const IbfRate plugs = ibf_rate_lower(fabric->ports[a].rate, fabric->ports[b].rate);
    IbfRate rate = ibf_rate_or(stated, ibf_rate_or(plugs, IBF_BASIC_RATE));
    rate.assumed = !stated.width && !stated.speed;
    return rate;
}

bool ibf_fabric_connect(IbfFabric *fabric, IbfPortId a, IbfPortId b, IbfRate rate, GError **error)
{
    if (MAX(a, b) >= fabric->port_count)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has no port %u", MAX(a, b));
    if (a == b) {
        g_autofree char *name = ibf_fabric_port_name(fabric, a);
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s is cabled to itself", name);
    }
    if (!check_free(fabric, a, error) || !check_free(fabric, b, error))
        return false;
    ibf_fabric_edited(fabric);
    fabric->ports[a].peer = b;
    fabric->ports[b].peer = a;
    fabric->ports[a].rate = fabric->ports[b].rate = rate;
    return true;
}

void ibf_fabric_disconnect(IbfFabric *fabric, IbfPortId port)
{
    const IbfPortId ends[] = {port, fabric->ports[port].peer};
    if (ends[1] == IBF_NONE)
        return;
    ibf_fabric_edited(fabric);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        IbfPort *end = &fabric->ports[ends[i]];
        end->peer = IBF_NONE;
        end->lid = 0;
        end->lmc = 0;
    }
}

/* Is false, and adds the pair, if `owners` has the GUID already. */
static bool is_first_owner(GHashTable *owners, IbfSharedGuid pair, GArray *shared)
{
    pair.first = ibf_number_index_add(owners, pair.guid, pair.second);
    if (pair.first != IBF_NONE)
        g_array_append_val(shared, pair);
    return pair.first == IBF_NONE;
}

GArray *ibf_fabric_find_shared_guids(const IbfFabric *fabric, bool ports_too, const bool *ignored)
{
    GArray *shared = g_array_new(FALSE, FALSE, sizeof(IbfSharedGuid));
    g_autoptr(GHashTable) nodes = ibf_number_table_new();
    g_autoptr(GHashTable) ports = ibf_number_table_new();
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        const IbfSharedGuid pair = {node->guid, .second = node->port0, .of_nodes = true};
        if ((ignored && ignored[node->port0]) || !is_first_owner(nodes, pair, shared) || !ports_too)
            continue;
        for (IbfPortId id = node->port0; id <= node->port0 + node->port_count; id++)
            if (ibf_port_needs_lid(fabric, id) && !(ignored && ignored[id]))
                is_first_owner(ports, (IbfSharedGuid){fabric->ports[id].guid, .second = id},
                               shared);
    }
    return shared;
}

static bool port_is_sound(const IbfFabric *fabric, IbfPortId id)
{
    const IbfPort *port = &fabric->ports[id];
    if (port->node >= fabric->node_count || ibf_port_node(fabric, id)->port0 + port->number != id ||
        port->lmc > IBF_MAX_LMC || port->lid + (1 << port->lmc) - 1 > IBF_MAX_LID)
        return false;
    if (port->peer == IBF_NONE)
        return true;
    if (port->peer >= fabric->port_count || port->peer == id || port->number == 0)
        return false;
    const IbfPort *peer = &fabric->ports[port->peer];
    return peer->peer == id && peer->rate.width == port->rate.width &&
           peer->rate.speed == port->rate.speed;
}

bool ibf_fabric_verify(const IbfFabric *fabric, GError **error)
{
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        const IbfSystem *system = &fabric->systems[id];
        uint32_t count = 0;
        for (IbfNodeId node = system->first_node; node != IBF_NONE && count <= system->node_count;
             node = fabric->nodes[node].next_in_system, count++)
            if (fabric->nodes[node].system != id ||
                ibf_fabric_find_node(fabric, fabric->nodes[node].name) != node)
                break;
        if (count != system->node_count || ibf_fabric_find_system(fabric, system->name) != id)
            return ibf_set_error(error, IBF_ERROR_USAGE, "system %s is inconsistent", system->name);
    }
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        if (!port_is_sound(fabric, id))
            return ibf_set_error(error, IBF_ERROR_USAGE, "the port with id %u is inconsistent", id);
    return true;
}
