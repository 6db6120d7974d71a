#include "tcl/fabric/parts.h"

#include <inttypes.h>
#include <string.h>

static Tcl_Obj *guid_text(uint64_t guid)
{
    return ibf_tcl_take_text(g_strdup_printf("0x%016" PRIx64, guid));
}

/* The port that has the LIDs by which this one is reached: port 0 for any port of a switch. */
static const IbfPort *lid_port(const IbfFabric *fabric, IbfPortId port)
{
    const IbfNode *node = ibf_fabric_node(fabric, ibf_fabric_port(fabric, port)->node);
    return ibf_fabric_port(fabric, node->kind == IBF_NODE_SWITCH ? node->port0 : port);
}

/* Empty for a port that is in no plane. */
static Tcl_Obj *plane_number(const IbfFabric *fabric, IbfPortId port)
{
    const uint32_t plane = ibf_fabric_plane(fabric, port);
    return plane == IBF_NONE ? Tcl_NewObj() : ibf_tcl_count(plane + 1);
}

static Tcl_Obj *add_ports(Tcl_Obj *list, const IbfFabric *fabric, const IbfNode *node, bool plugs)
{
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++)
        if (!plugs || ibf_fabric_port(fabric, port)->plug)
            ibf_tcl_append(list, ibf_tcl_port_name(fabric, port));
    return list;
}

static Tcl_Obj *members(const IbfFabric *fabric, const IbfSystem *system, bool plugs)
{
    Tcl_Obj *list = ibf_tcl_list();
    for (IbfNodeId node = system->first_node; node != IBF_NONE;
         node = ibf_fabric_node(fabric, node)->next_in_system)
        if (plugs)
            add_ports(list, fabric, ibf_fabric_node(fabric, node), true);
        else
            ibf_tcl_append(list, ibf_tcl_node_name(fabric, node));
    return list;
}

/* An adapter's is that of its first cabled port. */
static unsigned lid_of_node(const IbfFabric *fabric, const IbfNode *node)
{
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
        if (node->kind == IBF_NODE_SWITCH || ibf_fabric_port(fabric, port)->peer != IBF_NONE)
            return ibf_fabric_port(fabric, port)->lid;
    return 0;
}

/* Defines PART_FIELD(), whose expression may use `fabric`, `id` and the record `it`. */
#define GETTER(Type, part, field, value)                                                           \
    static Tcl_Obj *part##_##field(const IbfFabric *fabric, uint32_t id)                           \
    {                                                                                              \
        const Type *it G_GNUC_UNUSED = ibf_fabric_##part(fabric, id);                              \
        return value;                                                                              \
    }
#define SYSTEM(field, value) GETTER(IbfSystem, system, field, value)
#define NODE(field, value) GETTER(IbfNode, node, field, value)
#define PORT(field, value) GETTER(IbfPort, port, field, value)

SYSTEM(name, ibf_tcl_text(it->name))
SYSTEM(type, ibf_tcl_text(it->type))
SYSTEM(config, ibf_tcl_text(it->config))
SYSTEM(guid, guid_text(it->node_count ? ibf_fabric_node(fabric, it->first_node)->system_guid : 0))
SYSTEM(nodes, members(fabric, it, false))
SYSTEM(plugs, members(fabric, it, true))

NODE(name, ibf_tcl_text(it->name))
NODE(system, ibf_tcl_text(ibf_fabric_system(fabric, it->system)->name))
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
PORT(lid, ibf_tcl_count(lid_port(fabric, id)->lid))
PORT(lmc, ibf_tcl_count(lid_port(fabric, id)->lmc))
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
static bool set_text(void (*set)(IbfFabric *, uint32_t, const char *), IbfFabric *fabric,
                     uint32_t id, Tcl_Obj *value, GError **error)
{
    g_autofree char *text = *Tcl_GetString(value) ? ibf_tcl_utf8(value) : NULL;
    if (text && !g_utf8_validate(text, -1, NULL))
        return ibf_set_error(error, IBF_ERROR_USAGE, "a text may not hold a NUL");
    set(fabric, id, text);
    return true;
}

static bool set_guid(void (*set)(IbfFabric *, uint32_t, uint64_t), IbfFabric *fabric, uint32_t id,
                     Tcl_Obj *value, GError **error)
{
    uint64_t guid;
    if (!ibf_guid_parse(Tcl_GetString(value), &guid))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "a GUID is 0x and up to 16 hex digits, not '%s'",
                             Tcl_GetString(value));
    set(fabric, id, guid);
    return true;
}

#define SETTER(part, field)                                                                        \
    static bool set_##part##_##field(IbfFabric *fabric, uint32_t id, Tcl_Obj *value, GError **error)

/* For a field that one call sets, from a text or a GUID. */
#define PLAIN_SETTER(part, field, kind, call)                                                      \
    SETTER(part, field)                                                                            \
    {                                                                                              \
        return set_##kind(call, fabric, id, value, error);                                         \
    }

#define DEVICE_SETTER(field, max)                                                                  \
    SETTER(node, field)                                                                            \
    {                                                                                              \
        IbfNode node = *ibf_fabric_node(fabric, id);                                               \
        const bool read = ibf_tcl_read_count(value, #field, max, &node.field, error);              \
        ibf_fabric_set_device(fabric, id, node.vendor_id, node.device_id, node.revision);          \
        return read;                                                                               \
    }

PLAIN_SETTER(system, guid, guid, ibf_fabric_set_system_guid)
PLAIN_SETTER(node, guid, guid, ibf_fabric_set_node_guid)
PLAIN_SETTER(node, description, text, ibf_fabric_set_description)
PLAIN_SETTER(node, attributes, text, ibf_fabric_set_attributes)
PLAIN_SETTER(port, guid, guid, ibf_fabric_set_port_guid)
DEVICE_SETTER(vendor_id, 0xFFFFFF)
DEVICE_SETTER(device_id, UINT32_MAX)
DEVICE_SETTER(revision, UINT32_MAX)

SETTER(system, type)
{
    return *Tcl_GetString(value) ? set_text(ibf_fabric_set_system_type, fabric, id, value, error)
                                 : ibf_set_error(error, IBF_ERROR_USAGE, "a type may not be empty");
}

SETTER(port, plug)
{
    const IbfPort *port = ibf_fabric_port(fabric, id);
    const IbfSystem *system =
        ibf_fabric_system(fabric, ibf_fabric_node(fabric, port->node)->system);
    g_autofree char *label = ibf_tcl_utf8(value);
    g_autofree char *name = g_strconcat(system->name, "/", label, NULL);
    const IbfPortId holder = ibf_fabric_find_port(fabric, name);
    if (holder != IBF_NONE && holder != id)
        return ibf_set_error(error, IBF_ERROR_USAGE, "there is a port %s already", name);
    if (!port->number)
        return ibf_set_error(error, IBF_ERROR_USAGE, "port 0 of a switch has no plug");
    return set_text(ibf_fabric_set_plug, fabric, id, value, error);
}

SETTER(port, lid)
{
    uint32_t lid;
    return ibf_tcl_read_count(value, "a LID", IBF_MAX_LID, &lid, error) &&
           ibf_fabric_set_lids(fabric, id, lid, lid_port(fabric, id)->lmc, error);
}

SETTER(port, lmc)
{
    uint32_t lmc;
    return ibf_tcl_read_count(value, "LMC", IBF_MAX_LMC, &lmc, error) &&
           ibf_fabric_set_lids(fabric, id, lid_port(fabric, id)->lid, lmc, error);
}

SETTER(port, width)
{
    const char *text = Tcl_GetString(value);
    g_autofree char *with_x = g_strconcat(text, "x", NULL);
    const IbfRate rate = {.width = MAX(ibf_width_parse(text), ibf_width_parse(with_x)),
                          .speed = ibf_fabric_port(fabric, id)->rate.speed};
    if (!rate.width)
        return ibf_set_error(error, IBF_ERROR_USAGE, "a width is 1, 2, 4, 8 or 12, not '%s'", text);
    ibf_fabric_set_rate(fabric, id, rate);
    return true;
}

SETTER(port, speed)
{
    const char *text = Tcl_GetString(value);
    const IbfRate rate = {.width = ibf_fabric_port(fabric, id)->rate.width,
                          .speed = (uint8_t)ibf_speed_parse(text)};
    if (!rate.speed)
        return ibf_set_error(error, IBF_ERROR_USAGE, "a speed is SDR to XDR, not '%s'", text);
    ibf_fabric_set_rate(fabric, id, rate);
    return true;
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
