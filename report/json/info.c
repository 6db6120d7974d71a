#include "report/info.h"

#include "ibsim/base/text/json.h"
#include "ibsim/shape/rails.h"
#include "report/figures.h"

json_t *ibf_counts_json(const IbfCounts *counts)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < counts->length; i++)
        json_object_set_new(object, counts->items[i].name, json_integer(counts->items[i].count));
    return object;
}

static json_t *planes_json(const IbfFabric *fabric, const GArray *planes)
{
    json_t *rows = json_array();
    for (guint p = 0; p < planes->len; p++) {
        const IbfPlaneSummary *plane = &g_array_index(planes, IbfPlaneSummary, p);
        ibf_json_append(rows, "{s:i, s:o, s:i, s:i, s:i, s:o?}", "plane", (int)p + 1, "at",
                        ibf_port_json(fabric, plane->at), "switches", (int)plane->switches, "hosts",
                        (int)plane->hosts, "diameter", (int)plane->diameter, "levels",
                        plane->is_tree ? json_integer(plane->tiers) : NULL);
    }
    return rows;
}

/* json_real() gives NULL for NAN. */
static json_t *tiers_json(const GArray *tiers)
{
    json_t *rows = json_array();
    IBF_EACH (const IbfTierSummary *, tier, tiers)
        ibf_json_append(rows, "{s:i, s:i, s:i, s:i, s:i, s:i, s:o?, s:o?}", "plane",
                        (int)tier->plane, "level", (int)tier->tier, "switches", (int)tier->switches,
                        "hosts", (int)tier->hosts, "down_links", (int)tier->down_links, "up_links",
                        (int)tier->up_links, "oversubscription", json_real(tier->oversubscription),
                        "worst_oversubscription", json_real(tier->worst_oversubscription));
    return rows;
}

void ibf_info_to_json(json_t *object, const IbfFabric *fabric, const IbfInventory *inventory,
                      const IbfStructure *structure)
{
    json_t *guids = json_array(), *names = json_array();
    for (guint i = 0; i < structure->roots->len; i++) {
        const IbfNode *root = &fabric->nodes[g_array_index(structure->roots, IbfNodeId, i)];
        json_array_append_new(guids, ibf_guid_json(root->guid));
        json_array_append_new(names, json_string(root->name));
    }
    json_object_set_new(object, "source", ibf_json_text(fabric->source));
    json_object_set_new(object, "format", json_string(fabric->format));
    json_object_set_new(object, "systems", json_integer(fabric->system_count));
    json_object_set_new(object, "types", ibf_counts_json(&inventory->types));
    json_object_set_new(object, "switches", json_integer(inventory->switches));
    json_object_set_new(object, "adapters", json_integer(inventory->adapters));
    json_object_set_new(object, "hosts", json_integer(inventory->hosts));
    json_object_set_new(object, "aggregation_nodes", json_integer(inventory->aggregation_nodes));
    json_object_set_new(object, "routers", json_integer(inventory->routers));
    json_object_set_new(object, "planes", json_integer(inventory->planes));
    json_object_set_new(object, "diameter", json_integer(inventory->diameter));
    json_object_set_new(object, "servers", json_integer(inventory->servers));
    json_object_set_new(object, "rails", json_integer(inventory->rails));
    json_object_set_new(object, "leaves", json_integer(inventory->leaves));
    json_object_set_new(object, "single_rail_leaves", json_integer(inventory->single_rail_leaves));
    json_object_set_new(object, "links", json_integer(inventory->links));
    json_object_set_new(object, "internal_links", json_integer(inventory->internal_links));
    json_object_set_new(object, "switch_links", json_integer(inventory->switch_links));
    json_object_set_new(object, "rates", ibf_counts_json(&inventory->rates));
    json_object_set_new(object, "plane_list", planes_json(fabric, structure->planes));
    json_object_set_new(object, "levels", tiers_json(structure->tiers));
    json_object_set_new(object, "roots", guids);
    json_object_set_new(object, "root_names", names);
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
                     !ibf_starts_cable(fabric, id));
}

json_t *ibf_listing_to_json(const IbfFabric *fabric, const IbfStructure *structure,
                            IbfListing listing)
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
        else if (listing == IBF_LIST_LINKS && ibf_starts_link(fabric, id))
            json_array_append_new(rows, link_row(fabric, id));
    }
    for (guint i = 0; listing == IBF_LIST_ROOTS && i < structure->roots->len; i++) {
        const IbfNode *root = &fabric->nodes[g_array_index(structure->roots, IbfNodeId, i)];
        ibf_json_append(rows, "{s:o?, s:s}", "guid",
                        root->guid_made_up ? NULL : ibf_guid_json(root->guid), "name", root->name);
    }
    return rows;
}

#define COLUMN(name)                                                                               \
    {                                                                                              \
        .key = (name), .title = (name)                                                             \
    }

const IbfColumn *ibf_listing_columns(IbfListing listing)
{
    static const IbfColumn columns[][8] = {
        [IBF_LIST_SWITCHES] = {COLUMN("name"), COLUMN("guid"), COLUMN("lid"), COLUMN("ports"),
                               COLUMN("linked")},
        [IBF_LIST_HOSTS] = {COLUMN("name"), COLUMN("guid"), COLUMN("lid"), COLUMN("server"),
                            COLUMN("rail"), COLUMN("to"), COLUMN("rate")},
        [IBF_LIST_LINKS] = {COLUMN("from"), COLUMN("to"), COLUMN("rate"), COLUMN("internal")},
    };
    return columns[listing];
}
