/* Building and editing a fabric. An edit that fails changes nothing. */
#include <string.h>

#include "tcl/fabric/parts.h"
#include "tcl/handles.h"

static char *optional_text(const IbfRequest *request, Tcl_Size place)
{
    return place < request->count && *Tcl_GetString(request->words[place])
               ? ibf_tcl_utf8(request->words[place])
               : NULL;
}

static bool run_add_system(IbfRequest *request, GError **error)
{
    g_autofree char *name = ibf_tcl_utf8(request->words[0]);
    g_autofree char *type = optional_text(request, 1);
    g_autofree char *config = optional_text(request, 2);
    return ibf_fabric_build_system(ibf_fabric_handle_edit(request->fabric),
                                   ibf_context_catalogue(request->session->context), name,
                                   type ? type : "Generic", config, error) != IBF_NONE &&
           ibf_reply(request, request->words[0]);
}

static bool run_add_node(IbfRequest *request, GError **error)
{
    const IbfSystemId system =
        ibf_tcl_find_system(ibf_request_fabric(request), request->words[0], error);
    uint32_t ports;
    if (system == IBF_NONE ||
        !ibf_tcl_read_count(request->words[3], "PORTS", IBF_MAX_NODE_PORTS, &ports, error))
        return false;
    const char *word = Tcl_GetString(request->words[2]);
    IbfNodeKind kind = IBF_NODE_SWITCH;
    while (strcmp(word, ibf_node_kind_name(kind)) != 0)
        if (kind++ == IBF_NODE_ROUTER)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "a node is a switch, adapter, aggregation or router, not '%s'",
                                 word);
    g_autofree char *name = ibf_tcl_utf8(request->words[1]);
    IbfFabric *fabric = ibf_fabric_handle_edit(request->fabric);
    const IbfNodeId node = ibf_fabric_add_node(fabric, system, name, kind, ports, error);
    return node != IBF_NONE && ibf_reply(request, ibf_tcl_node_name(fabric, node));
}

/* A system stands for its first free plug, and a node for its first free port. */
static IbfPortId find_free(const IbfFabric *fabric, Tcl_Obj *word, IbfPortId taken, GError **error)
{
    g_autofree char *name = ibf_tcl_utf8(word);
    const IbfSystem *system = ibf_fabric_system(fabric, ibf_fabric_find_system(fabric, name));
    IbfNodeId id = system ? system->first_node : ibf_fabric_find_node(fabric, name);
    if (!system && id == IBF_NONE)
        return ibf_tcl_find_port(fabric, word, error);
    for (; id != IBF_NONE; id = system ? ibf_fabric_node(fabric, id)->next_in_system : IBF_NONE) {
        const IbfNode *node = ibf_fabric_node(fabric, id);
        for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++)
            if (ibf_fabric_port(fabric, port)->peer == IBF_NONE && port != taken &&
                (!system || system->node_count == 1 || ibf_fabric_port(fabric, port)->plug))
                return port;
    }
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "%s has no free %s", name,
                system ? "plug" : "port");
    return IBF_NONE;
}

static bool run_connect(IbfRequest *request, GError **error)
{
    const IbfPortId a = find_free(ibf_request_fabric(request), request->words[0], IBF_NONE, error);
    const IbfPortId b =
        a == IBF_NONE ? a : find_free(ibf_request_fabric(request), request->words[1], a, error);
    if (b == IBF_NONE)
        return false;
    g_autofree char *text = optional_text(request, 2);
    IbfRate rate = {0};
    if (text &&
        !ibf_rate_parse_link(
            text, ibf_fabric_cable_rate(ibf_request_fabric(request), a, b, rate).speed, &rate))
        return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is not a rate such as 4xNDR or 400G",
                             text);
    IbfFabric *fabric = ibf_fabric_handle_edit(request->fabric);
    if (!ibf_fabric_connect(fabric, a, b, ibf_fabric_cable_rate(fabric, a, b, rate), error))
        return false;
    Tcl_Obj *ends[] = {ibf_tcl_port_name(fabric, a), ibf_tcl_port_name(fabric, b)};
    return ibf_reply(request, Tcl_NewListObj(2, ends));
}

static bool *choose_ports(const IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree bool *chosen = g_new0(bool, ibf_fabric_port_count(fabric) + 1);
    for (Tcl_Size i = 0; i < request->count; i++)
        if (!ibf_tcl_choose_ports(fabric, request->words[i], chosen, error))
            return NULL;
    return g_steal_pointer(&chosen);
}

static bool run_disconnect(IbfRequest *request, GError **error)
{
    g_autofree bool *chosen = choose_ports(request, error);
    if (!chosen)
        return false;
    IbfFabric *fabric = ibf_fabric_handle_edit(request->fabric);
    uint32_t cut = 0;
    for (IbfPortId port = 0, count = ibf_fabric_port_count(fabric); port < count; port++) {
        if (chosen[port] && ibf_fabric_port(fabric, port)->peer != IBF_NONE) {
            ibf_fabric_disconnect(fabric, port);
            cut++;
        }
    }
    return ibf_reply(request, ibf_tcl_count(cut));
}

static bool replace_fabric(const IbfRequest *request, IbfFabric *fabric)
{
    if (fabric)
        ibf_fabric_handle_replace(request->fabric, ibf_version_new(fabric));
    return fabric != NULL;
}

static bool run_remove(IbfRequest *request, GError **error)
{
    g_autofree bool *chosen = choose_ports(request, error);
    if (!chosen)
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree bool *keep = g_new(bool, ibf_fabric_node_count(fabric) + 1);
    for (IbfNodeId id = 0; id < ibf_fabric_node_count(fabric); id++) {
        const IbfNode *node = ibf_fabric_node(fabric, id);
        keep[id] = !chosen[node->port0];
        if (keep[id] && memchr(chosen + node->port0 + 1, true, node->port_count))
            return ibf_set_error(error, IBF_ERROR_USAGE, "a port cannot be removed; disconnect it");
    }
    IbfFabric *rest = ibf_fabric_new_subset(fabric, keep, error);
    if (rest)
        ibf_reply(request,
                  ibf_tcl_count(ibf_fabric_node_count(fabric) - ibf_fabric_node_count(rest)));
    return replace_fabric(request, rest);
}

static bool run_merge(IbfRequest *request, GError **error)
{
    const IbfFabricHandle *other =
        ibf_read_fabric_handle(request->session, request->words[0], error);
    return other && replace_fabric(request, ibf_fabric_new_merged(ibf_request_fabric(request),
                                                                  other->version->fabric, error));
}

const IbfMethod ibf_edit_methods[] = {
    {"add-system", "NAME ?TYPE? ?CFG?", 1, 3, run_add_system,
     .help = "add a system of a catalogue's type, or an empty one"},
    {"add-node", "SYSTEM NAME KIND PORTS", 4, 4, run_add_node,
     .help = "add a switch, adapter, aggregation node or router"},
    {"connect", "A B ?RATE?", 2, 3, run_connect,
     .help = "cable two ports; a system or node means its first free one"},
    {"disconnect", "?NAME ...?", 0, IBF_ANY_COUNT, run_disconnect,
     .help = "cut the links of ports, nodes or systems; gives their count"},
    {"remove", "?NAME ...?", 0, IBF_ANY_COUNT, run_remove,
     .help = "take nodes or systems away; gives the count of nodes"},
    {"merge", "FABRIC", 1, 1, run_merge, .help = "add the systems and links of another fabric"},
    {0},
};
