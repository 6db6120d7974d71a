#include "analysis/info/inventory.h"

#include "ibsim/base/text/json.h"
#include "ibsim/shape/rails.h"

/* So that each link is met once. */
static bool starts_link(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE && fabric->ports[port].peer > port;
}

/* An adapter's or a router's port is always on a panel. */
static bool is_internal(const IbfFabric *fabric, IbfPortId port)
{
    const IbfPort *a = &fabric->ports[port], *b = &fabric->ports[a->peer];
    const IbfNode *x = &fabric->nodes[a->node], *y = &fabric->nodes[b->node];
    if (x->kind == IBF_NODE_AGGREGATION || y->kind == IBF_NODE_AGGREGATION)
        return true;
    return x != y && x->system == y->system && !a->plug && !b->plug && x->kind == IBF_NODE_SWITCH &&
           y->kind == IBF_NODE_SWITCH;
}

bool ibf_starts_cable(const IbfFabric *fabric, IbfPortId port)
{
    return starts_link(fabric, port) && !is_internal(fabric, port);
}

static void describe_links(json_t *object, const IbfFabric *fabric)
{
    json_t *rates = json_object();
    uint32_t links = 0, internal = 0, between_switches = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!starts_link(fabric, port))
            continue;
        links++;
        internal += is_internal(fabric, port);
        between_switches +=
            ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH &&
            ibf_port_node(fabric, fabric->ports[port].peer)->kind == IBF_NODE_SWITCH;
        ibf_count_up(rates, ibf_rate_name(fabric->ports[port].rate).text);
    }
    json_object_set_new(object, "links", json_integer(links));
    json_object_set_new(object, "internal_links", json_integer(internal));
    json_object_set_new(object, "switch_links", json_integer(between_switches));
    json_object_set_new(object, "rates", rates);
}

/* The switches with hosts, and how many of those have the hosts of one rail only. */
static void describe_rails(json_t *object, const IbfFabric *fabric, const IbfGraph *graph)
{
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    uint32_t leaves = 0, on_one_rail = 0;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        for (uint32_t i = 0; i < plane->leaf_count; i++, leaves++) {
            const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
            const IbfDestination *hosts = &plane->destinations[leaf->first_host];
            bool same = true;
            for (uint32_t h = 1; h < leaf->host_count; h++)
                same &= rails.rail[hosts[h].port] == rails.rail[hosts[0].port];
            on_one_rail += same;
        }
    }
    json_object_set_new(object, "servers", json_integer(rails.servers));
    json_object_set_new(object, "rails", json_integer(rails.count));
    json_object_set_new(object, "leaves", json_integer(leaves));
    json_object_set_new(object, "single_rail_leaves", json_integer(on_one_rail));
}

void ibf_inventory_describe(json_t *object, const IbfFabric *fabric, const IbfMinHops *hops)
{
    uint32_t kinds[IBF_NODE_ROUTER + 1] = {0}, hosts = 0, diameter = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        kinds[fabric->nodes[id].kind]++;
    for (uint32_t p = 0; p < hops->graph->plane_count; p++) {
        hosts += hops->graph->planes[p].host_count;
        diameter = MAX(diameter, hops->planes[p].diameter);
    }
    json_t *types = json_object();
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        ibf_count_up(types, fabric->systems[id].type);
    json_object_update_new(
        object, json_pack("{s:o, s:s, s:i, s:o, s:i, s:i, s:i, s:i, s:i, s:i, s:i}", "source",
                          ibf_json_text(fabric->source), "format", fabric->format, "systems",
                          (int)fabric->system_count, "types", types, "switches",
                          (int)kinds[IBF_NODE_SWITCH], "adapters", (int)kinds[IBF_NODE_ADAPTER],
                          "hosts", (int)hosts, "aggregation_nodes",
                          (int)kinds[IBF_NODE_AGGREGATION], "routers", (int)kinds[IBF_NODE_ROUTER],
                          "planes", (int)hops->graph->plane_count, "diameter", (int)diameter));
    describe_rails(object, fabric, hops->graph);
    describe_links(object, fabric);
}

static json_t *lid_json(const IbfPort *port)
{
    return port->lid ? json_integer(port->lid) : json_null();
}

static json_t *switch_row(const IbfFabric *fabric, const IbfNode *node)
{
    int cabled = 0;
    for (unsigned n = 1; n <= node->port_count; n++)
        cabled += fabric->ports[node->port0 + n].peer != IBF_NONE;
    return json_pack("{s:s, s:o, s:o, s:i, s:i}", "name", node->name, "guid",
                     ibf_guid_json(node->guid), "lid", lid_json(&fabric->ports[node->port0]),
                     "ports", node->port_count, "linked", cabled);
}

static json_t *host_row(const IbfFabric *fabric, IbfPortId id, uint32_t rail)
{
    const IbfPort *port = &fabric->ports[id];
    return json_pack("{s:o, s:o, s:o, s:s, s:i, s:o, s:s}", "name", ibf_port_json(fabric, id),
                     "guid", ibf_guid_json(port->guid), "lid", lid_json(port), "server",
                     fabric->systems[fabric->nodes[port->node].system].name, "rail", (int)rail + 1,
                     "to", ibf_port_json(fabric, port->peer), "rate",
                     ibf_rate_name(port->rate).text);
}

static json_t *link_row(const IbfFabric *fabric, IbfPortId id)
{
    return json_pack("{s:o, s:o, s:s, s:b}", "from", ibf_port_json(fabric, id), "to",
                     ibf_port_json(fabric, fabric->ports[id].peer), "rate",
                     ibf_rate_name(fabric->ports[id].rate).text, "internal",
                     is_internal(fabric, id));
}

json_t *ibf_inventory_list(const IbfFabric *fabric, IbfListing listing)
{
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    json_t *rows = json_array();
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfNode *node = ibf_port_node(fabric, id);
        if (listing == IBF_LIST_SWITCHES && node->kind == IBF_NODE_SWITCH && id == node->port0)
            json_array_append_new(rows, switch_row(fabric, node));
        else if (listing == IBF_LIST_HOSTS && rails.rail[id] != IBF_NONE)
            json_array_append_new(rows, host_row(fabric, id, rails.rail[id]));
        else if (listing == IBF_LIST_LINKS && starts_link(fabric, id))
            json_array_append_new(rows, link_row(fabric, id));
    }
    return rows;
}
