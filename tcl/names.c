/* From a script's words to the parts of a fabric. */
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "tcl/parts.h"

IbfSystemId ibf_tcl_find_system(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    const IbfSystemId system = ibf_fabric_find_system(fabric, text);
    if (system == IBF_NONE && error) {
        IbfSuggestion suggestion = {.word = text};
        for (IbfSystemId id = 0; id < fabric->system_count; id++)
            ibf_suggestion_offer(&suggestion, fabric->systems[id].name);
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "the fabric has no system '%s'%s", text,
                    ibf_suggestion_hint(&suggestion).text);
    }
    return system;
}

static IbfNodeId node_of_guid(const IbfFabric *fabric, const char *text)
{
    uint64_t guid;
    if (g_ascii_strncasecmp(text, "0x", 2) == 0 && ibf_parse_hex(text, &guid))
        for (IbfNodeId node = 0; node < fabric->node_count; node++)
            if (fabric->nodes[node].guid == guid)
                return node;
    return IBF_NONE;
}

IbfNodeId ibf_tcl_find_node(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    IbfNodeId node = ibf_fabric_find_node(fabric, text);
    if (node != IBF_NONE)
        return node;
    const IbfSystem *system = ibf_fabric_system(fabric, ibf_fabric_find_system(fabric, text));
    if (system && system->node_count != 1)
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "%s is a system of %u nodes; name one",
                    system->name, system->node_count);
    if (system)
        return system->node_count == 1 ? system->first_node : IBF_NONE;
    if ((node = node_of_guid(fabric, text)) != IBF_NONE)
        return node;
    const IbfPortId port = ibf_tcl_find_port(fabric, name, error);
    return port == IBF_NONE ? IBF_NONE : fabric->ports[port].node;
}

IbfNodeId ibf_tcl_find_switch(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    const IbfNodeId node = ibf_tcl_find_node(fabric, name, error);
    if (node == IBF_NONE || fabric->nodes[node].kind == IBF_NODE_SWITCH)
        return node;
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "%s is not a switch", fabric->nodes[node].name);
    return IBF_NONE;
}

IbfPortId ibf_tcl_find_port(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    const IbfPortId port = ibf_fabric_find_node(fabric, text) == IBF_NONE
                               ? ibf_fabric_find_port(fabric, text)
                               : IBF_NONE;
    return port != IBF_NONE ? port : ibf_fabric_resolve(fabric, text, error);
}

IbfPortId ibf_tcl_find_end(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    return ibf_fabric_resolve(fabric, text, error);
}

static bool matches(const char *name, Tcl_Obj *pattern)
{
    g_autoptr(Tcl_Obj) text = ibf_tcl_hold(ibf_tcl_text(name));
    return Tcl_StringCaseMatch(Tcl_GetString(text), Tcl_GetString(pattern), TCL_MATCH_NOCASE);
}

static void choose_node(const IbfNode *node, bool *chosen)
{
    memset(chosen + node->port0, true, node->port_count + 1U);
}

bool ibf_tcl_choose_ports(const IbfFabric *fabric, Tcl_Obj *name, bool *chosen, GError **error)
{
    const IbfSystemId system = ibf_tcl_find_system(fabric, name, NULL);
    if (system != IBF_NONE) {
        for (IbfNodeId node = fabric->systems[system].first_node; node != IBF_NONE;
             node = fabric->nodes[node].next_in_system)
            choose_node(&fabric->nodes[node], chosen);
        return true;
    }
    g_autofree char *text = ibf_tcl_utf8(name);
    IbfNodeId node = ibf_fabric_find_node(fabric, text);
    if (node != IBF_NONE || (node = node_of_guid(fabric, text)) != IBF_NONE) {
        choose_node(&fabric->nodes[node], chosen);
        return true;
    }
    if (!strpbrk(text, "*?[") || ibf_fabric_find_port(fabric, text) != IBF_NONE) {
        const IbfPortId port = ibf_tcl_find_port(fabric, name, error);
        return port != IBF_NONE && (chosen[port] = true);
    }
    bool any = false;
    for (const IbfNode *each = fabric->nodes; each < fabric->nodes + fabric->node_count; each++) {
        if (matches(each->name, name) || matches(fabric->systems[each->system].name, name)) {
            choose_node(each, chosen);
            any = true;
        }
    }
    return any || ibf_set_error(error, IBF_ERROR_USAGE, "no system or node matches '%s'", text);
}
