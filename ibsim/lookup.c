/* From names to the parts of a fabric, and back. */
#include <inttypes.h>
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/fabric.h"

IbfSystemId ibf_fabric_find_system(const IbfFabric *fabric, const char *name)
{
    return ibf_name_index_get(fabric->system_index, name);
}

IbfNodeId ibf_fabric_find_node(const IbfFabric *fabric, const char *name)
{
    return ibf_name_index_get(fabric->node_index, name);
}

static IbfPortId find_plug(const IbfFabric *fabric, IbfSystemId system, const char *label)
{
    for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
         id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
            if (fabric->ports[port].plug && ibf_name_equal(fabric->ports[port].plug, label))
                return port;
    }
    return IBF_NONE;
}

IbfPortId ibf_fabric_find_port(const IbfFabric *fabric, const char *name)
{
    /* Names and labels may both hold slashes, so try each as the border. */
    g_autofree char *owner = g_strdup(name);
    for (char *slash = strchr(owner, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const char *rest = slash + 1;
        const IbfSystemId system = ibf_fabric_find_system(fabric, owner);
        const IbfPortId plug = system == IBF_NONE ? IBF_NONE : find_plug(fabric, system, rest);
        if (plug != IBF_NONE)
            return plug;
        const IbfNodeId node = ibf_fabric_find_node(fabric, owner);
        uint32_t number;
        if (node != IBF_NONE && g_ascii_toupper(*rest) == 'P' &&
            ibf_parse_decimal(rest + 1, fabric->nodes[node].port_count, &number) && number > 0)
            return fabric->nodes[node].port0 + number;
        *slash = '/';
    }
    return IBF_NONE;
}

char *ibf_fabric_port_name(const IbfFabric *fabric, IbfPortId port)
{
    const IbfPort *record = &fabric->ports[port];
    const IbfNode *node = &fabric->nodes[record->node];
    if (record->plug)
        return g_strconcat(fabric->systems[node->system].name, "/", record->plug, NULL);
    return record->number ? g_strdup_printf("%s/P%u", node->name, record->number)
                          : g_strdup(node->name);
}

json_t *ibf_port_json(const IbfFabric *fabric, IbfPortId port)
{
    g_autofree char *name = ibf_fabric_port_name(fabric, port);
    return json_string(name);
}

json_t *ibf_guid_json(uint64_t guid)
{
    return json_sprintf("0x%016" PRIx64, guid);
}

/* The port that stands for a node: IBF_NONE for an adapter with no cable. */
static IbfPortId port_of_node(const IbfFabric *fabric, IbfNodeId id)
{
    const IbfNode *node = &fabric->nodes[id];
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
        if (ibf_port_needs_lid(fabric, port))
            return port;
    return IBF_NONE;
}

static IbfPortId port_of_system(const IbfFabric *fabric, IbfSystemId system)
{
    IbfPortId port = IBF_NONE;
    for (IbfNodeId node = fabric->systems[system].first_node; node != IBF_NONE && port == IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        port = port_of_node(fabric, node);
    return port;
}

/* A port's own GUID wins over a node's. */
static IbfPortId port_of_guid(const IbfFabric *fabric, uint64_t guid)
{
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (fabric->ports[port].guid == guid && ibf_port_needs_lid(fabric, port))
            return port;
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        if (fabric->nodes[node].guid == guid)
            return port_of_node(fabric, node);
    return IBF_NONE;
}

static void fail_unknown(const IbfFabric *fabric, const char *text, GError **error)
{
    IbfSuggestion suggestion = {.word = text};
    for (IbfSystemId system = 0; system < fabric->system_count; system++)
        ibf_suggestion_offer(&suggestion, fabric->systems[system].name);
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        ibf_suggestion_offer(&suggestion, fabric->nodes[node].name);
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "the fabric has no system, node or port '%s'%s",
                text, ibf_suggestion_hint(&suggestion).text);
}

IbfPortId ibf_fabric_resolve(const IbfFabric *fabric, const char *text, GError **error)
{
    const IbfNodeId node = ibf_fabric_find_node(fabric, text);
    const IbfSystemId system = ibf_fabric_find_system(fabric, text);
    IbfPortId port = node != IBF_NONE     ? port_of_node(fabric, node)
                     : system != IBF_NONE ? port_of_system(fabric, system)
                                          : ibf_fabric_find_port(fabric, text);
    const bool named = node != IBF_NONE || system != IBF_NONE || port != IBF_NONE;
    uint64_t guid;
    if (!named && ibf_guid_parse(text, &guid))
        port = port_of_guid(fabric, guid);

    if (port != IBF_NONE && ibf_port_needs_lid(fabric, ibf_lid_port(fabric, port)))
        return ibf_lid_port(fabric, port);
    if (named)
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "'%s' has no cable", text);
    else if (error) /* a suggestion costs a look at every name */
        fail_unknown(fabric, text, error);
    return IBF_NONE;
}
