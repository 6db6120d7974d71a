#include "tcl/parts.h"

#include <inttypes.h>
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/shape/tiers.h"

static Tcl_Obj *guid_text(uint64_t guid)
{
    return ibf_tcl_take_text(g_strdup_printf("0x%016" PRIx64, guid));
}

/* Empty for a port that is in no plane. */
static Tcl_Obj *plane_number(const IbfFabric *fabric, IbfPortId port)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, NULL);
    const uint32_t plane = graph ? graph->places[ibf_lid_port(fabric, port)].plane : IBF_NONE;
    return plane == IBF_NONE ? Tcl_NewObj() : ibf_tcl_count(plane + 1);
}

static Tcl_Obj *add_ports(Tcl_Obj *list, const IbfFabric *fabric, const IbfNode *node, bool plugs)
{
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++)
        if (!plugs || fabric->ports[port].plug)
            ibf_tcl_append(list, ibf_tcl_port_name(fabric, port));
    return list;
}

static Tcl_Obj *members(const IbfFabric *fabric, const IbfSystem *system, bool plugs)
{
    Tcl_Obj *list = ibf_tcl_list();
    for (IbfNodeId node = system->first_node; node != IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        if (plugs)
            add_ports(list, fabric, &fabric->nodes[node], true);
        else
            ibf_tcl_append(list, ibf_tcl_node_name(fabric, node));
    return list;
}

/* An adapter's is that of its first cabled port. */
static unsigned lid_of_node(const IbfFabric *fabric, const IbfNode *node)
{
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
        if (ibf_port_needs_lid(fabric, port))
            return fabric->ports[port].lid;
    return 0;
}

/* Defines PART_FIELD(), whose expression may use `fabric`, `id` and the record `it`. */
#define GETTER(Type, part, field, value)                                                           \
    static Tcl_Obj *part##_##field(const IbfFabric *fabric, uint32_t id)                           \
    {                                                                                              \
        const Type *it G_GNUC_UNUSED = &fabric->part##s[id];                                       \
        return value;                                                                              \
    }
#define SYSTEM(field, value) GETTER(IbfSystem, system, field, value)
#define NODE(field, value) GETTER(IbfNode, node, field, value)
#define PORT(field, value) GETTER(IbfPort, port, field, value)

SYSTEM(name, ibf_tcl_text(it->name))
SYSTEM(type, ibf_tcl_text(it->type))
SYSTEM(config, ibf_tcl_text(it->config))
SYSTEM(guid, guid_text(it->node_count ? fabric->nodes[it->first_node].system_guid : 0))
SYSTEM(nodes, members(fabric, it, false))
SYSTEM(plugs, members(fabric, it, true))

NODE(name, ibf_tcl_text(it->name))
NODE(system, ibf_tcl_text(fabric->systems[it->system].name))
NODE(kind, ibf_tcl_text(ibf_node_kind_name(it->kind)))
NODE(guid, guid_text(it->guid))
NODE(guid_made_up, ibf_tcl_count(it->guid_made_up))
NODE(system_guid, guid_text(it->system_guid))
NODE(lid, ibf_tcl_count(lid_of_node(fabric, it)))
NODE(description, ibf_tcl_text(it->description))
NODE(attributes, ibf_tcl_text(it->attributes))
NODE(vendor_id, ibf_tcl_count(it->vendor_id))
NODE(device_id, ibf_tcl_count(it->device_id))
NODE(revision, ibf_tcl_count(it->revision))
NODE(port_count, ibf_tcl_count(it->port_count))
NODE(ports, add_ports(ibf_tcl_list(), fabric, it, false))

PORT(name, ibf_tcl_port_name(fabric, id))
PORT(system, node_system(fabric, it->node))
PORT(node, ibf_tcl_node_name(fabric, it->node))
PORT(kind, node_kind(fabric, it->node))
PORT(number, ibf_tcl_count(it->number))
PORT(plug, ibf_tcl_text(it->plug))
PORT(guid, guid_text(it->guid))
PORT(lid, ibf_tcl_count(fabric->ports[ibf_lid_port(fabric, id)].lid))
PORT(lmc, ibf_tcl_count(fabric->ports[ibf_lid_port(fabric, id)].lmc))
PORT(plane, plane_number(fabric, id))
PORT(linked, ibf_tcl_count(it->peer != IBF_NONE))
PORT(peer, ibf_tcl_port_name(fabric, it->peer))
PORT(peer_node, it->peer == IBF_NONE ? Tcl_NewObj() : port_node(fabric, it->peer))
PORT(peer_kind, it->peer == IBF_NONE ? Tcl_NewObj() : port_kind(fabric, it->peer))
PORT(peer_number, it->peer == IBF_NONE ? Tcl_NewObj() : port_number(fabric, it->peer))
PORT(width, ibf_tcl_count(it->rate.width))
PORT(speed, ibf_tcl_text(ibf_speed_name(it->rate.speed)))
PORT(rate_assumed, ibf_tcl_count(it->rate.assumed))
PORT(gbps, Tcl_NewDoubleObj(ibf_rate_gbps(it->rate)))

/* The empty string takes the text away. */
static bool set_text(IbfFabric *fabric, const char **field, Tcl_Obj *value, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(value);
    if (!g_utf8_validate(text, -1, NULL))
        return ibf_set_error(error, IBF_ERROR_USAGE, "a text may not hold a NUL");
    *field = *text ? ibf_fabric_keep(fabric, text) : NULL;
    return true;
}

static bool read_guid(Tcl_Obj *value, uint64_t *guid, GError **error)
{
    const char *text = Tcl_GetString(value);
    return (g_ascii_strncasecmp(text, "0x", 2) == 0 && ibf_parse_hex(text, guid)) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "a GUID is 0x and up to 16 hex digits, not '%s'",
                         text);
}

#define SETTER(part, field)                                                                        \
    static bool set_##part##_##field(IbfFabric *fabric, uint32_t id, Tcl_Obj *value, GError **error)

SETTER(system, type)
{
    return *Tcl_GetString(value) ? set_text(fabric, &fabric->systems[id].type, value, error)
                                 : ibf_set_error(error, IBF_ERROR_USAGE, "a type may not be empty");
}

SETTER(system, guid)
{
    uint64_t guid;
    if (!read_guid(value, &guid, error))
        return false;
    for (IbfNodeId node = fabric->systems[id].first_node; node != IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        fabric->nodes[node].system_guid = guid;
    return true;
}

/* Ports whose GUIDs were derived from the node's follow it. */
SETTER(node, guid)
{
    uint64_t guid;
    if (!read_guid(value, &guid, error))
        return false;
    IbfNode *node = &fabric->nodes[id];
    for (unsigned number = 0; number <= node->port_count; number++) {
        const unsigned offset = node->kind == IBF_NODE_SWITCH ? 0 : number;
        if (fabric->ports[node->port0 + number].guid == node->guid + offset)
            fabric->ports[node->port0 + number].guid = guid + offset;
    }
    node->guid = guid;
    node->guid_made_up = false;
    return true;
}

SETTER(node, description)
{
    return set_text(fabric, &fabric->nodes[id].description, value, error);
}

SETTER(node, attributes)
{
    return set_text(fabric, &fabric->nodes[id].attributes, value, error);
}

SETTER(node, vendor_id)
{
    return ibf_tcl_read_count(value, "vendor_id", 0xFFFFFF, &fabric->nodes[id].vendor_id, error);
}

SETTER(node, device_id)
{
    return ibf_tcl_read_count(value, "device_id", UINT32_MAX, &fabric->nodes[id].device_id, error);
}

SETTER(node, revision)
{
    return ibf_tcl_read_count(value, "revision", UINT32_MAX, &fabric->nodes[id].revision, error);
}

SETTER(port, plug)
{
    g_autofree char *label = ibf_tcl_utf8(value);
    g_autofree char *name =
        g_strconcat(fabric->systems[ibf_port_node(fabric, id)->system].name, "/", label, NULL);
    const IbfPortId holder = ibf_fabric_find_port(fabric, name);
    if (holder != IBF_NONE && holder != id)
        return ibf_set_error(error, IBF_ERROR_USAGE, "there is a port %s already", name);
    if (!fabric->ports[id].number)
        return ibf_set_error(error, IBF_ERROR_USAGE, "port 0 of a switch has no plug");
    return set_text(fabric, &fabric->ports[id].plug, value, error);
}

SETTER(port, guid)
{
    return read_guid(value, &fabric->ports[id].guid, error);
}

static bool set_lids(IbfFabric *fabric, IbfPortId id, uint32_t lid, uint32_t lmc, GError **error)
{
    if (!ibf_port_needs_lid(fabric, id))
        return ibf_set_error(error, IBF_ERROR_USAGE, "a port needs a cable before it takes a LID");
    if (lid % (1U << lmc))
        return ibf_set_error(error, IBF_ERROR_USAGE, "at LMC %u a LID is a multiple of %u, not %u",
                             lmc, 1U << lmc, lid);
    if (fabric->ports[id].lid != lid || fabric->ports[id].lmc != lmc)
        ibf_fabric_edited(fabric);
    fabric->ports[id].lid = (uint16_t)lid;
    fabric->ports[id].lmc = (uint8_t)lmc;
    return true;
}

SETTER(port, lid)
{
    const IbfPortId port = ibf_lid_port(fabric, id);
    uint32_t lid;
    return ibf_tcl_read_count(value, "a LID", IBF_MAX_LID, &lid, error) &&
           set_lids(fabric, port, lid, fabric->ports[port].lmc, error);
}

SETTER(port, lmc)
{
    const IbfPortId port = ibf_lid_port(fabric, id);
    uint32_t lmc;
    return ibf_tcl_read_count(value, "LMC", IBF_MAX_LMC, &lmc, error) &&
           set_lids(fabric, port, fabric->ports[port].lid, lmc, error);
}

static bool set_rate(IbfFabric *fabric, IbfPortId id, uint8_t width, uint8_t speed)
{
    IbfPort *port = &fabric->ports[id];
    port->rate = (IbfRate){.width = width, .speed = speed};
    if (port->peer != IBF_NONE)
        fabric->ports[port->peer].rate = port->rate;
    return true;
}

SETTER(port, width)
{
    const char *text = Tcl_GetString(value);
    g_autofree char *with_x = g_strconcat(text, "x", NULL);
    const uint8_t width = MAX(ibf_width_parse(text), ibf_width_parse(with_x));
    return width ? set_rate(fabric, id, width, fabric->ports[id].rate.speed)
                 : ibf_set_error(error, IBF_ERROR_USAGE, "a width is 1, 2, 4, 8 or 12, not '%s'",
                                 text);
}

SETTER(port, speed)
{
    const char *text = Tcl_GetString(value);
    const IbfSpeed speed = ibf_speed_parse(text);
    return speed ? set_rate(fabric, id, fabric->ports[id].rate.width, (uint8_t)speed)
                 : ibf_set_error(error, IBF_ERROR_USAGE, "a speed is SDR to XDR, not '%s'", text);
}

#define READ(part, field)                                                                          \
    {                                                                                              \
#field, part##_##field, NULL                                                               \
    }
#define WRITE(part, field)                                                                         \
    {                                                                                              \
#field, part##_##field, set_##part##_##field                                               \
    }

static const IbfField system_fields[] = {
    READ(system, name),
    WRITE(system, type),
    READ(system, config),
    WRITE(system, guid),
    READ(system, nodes),
    READ(system, plugs),
    {0},
};

static const IbfField node_fields[] = {
    READ(node, name),       READ(node, system),       READ(node, kind),
    WRITE(node, guid),      READ(node, guid_made_up), READ(node, system_guid),
    READ(node, lid),        WRITE(node, description), WRITE(node, attributes),
    WRITE(node, vendor_id), WRITE(node, device_id),   WRITE(node, revision),
    READ(node, port_count), READ(node, ports),        {0},
};

static const IbfField port_fields[] = {
    READ(port, name),      READ(port, system),    READ(port, node),         READ(port, kind),
    READ(port, number),    WRITE(port, plug),     WRITE(port, guid),        WRITE(port, lid),
    WRITE(port, lmc),      READ(port, plane),     READ(port, linked),       READ(port, peer),
    READ(port, peer_node), READ(port, peer_kind), READ(port, peer_number),  WRITE(port, width),
    WRITE(port, speed),    READ(port, gbps),      READ(port, rate_assumed), {0},
};

const IbfTclPart ibf_system_part = {"system", system_fields, ibf_fabric_system_count,
                                    ibf_tcl_find_system};
const IbfTclPart ibf_node_part = {"node", node_fields, ibf_fabric_node_count, ibf_tcl_find_node};
const IbfTclPart ibf_port_part = {"port", port_fields, ibf_fabric_port_count, ibf_tcl_find_port};

const IbfField *ibf_part_field(const IbfTclPart *part, const char *name, GError **error)
{
    for (const IbfField *field = part->fields; field->name; field++)
        if (!strcmp(field->name, name))
            return field;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const IbfField *field = part->fields; field->name; field++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", field->name);
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "a %s has no field '%s' among %s", part->name,
                name, names->str);
    return NULL;
}

Tcl_Obj *ibf_tcl_roots(const IbfFabric *fabric, const IbfNodeId *given, uint32_t count)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, NULL);
    Tcl_Obj *list = ibf_tcl_list();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        if (!plane->switch_count)
            continue;
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, given, count);
        for (uint32_t i = 0; i < tiers.root_count; i++)
            ibf_tcl_append(list, ibf_tcl_node_name(fabric, plane->switches[tiers.roots[i]].node));
    }
    return list;
}
