/* From a script's words to the parts of a fabric. */
#include <string.h>

#include "tcl/fabric/parts.h"

IbfSystemId ibf_tcl_find_system(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    const IbfSystemId system = ibf_fabric_find_system(fabric, text);
    if (system == IBF_NONE && error) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (IbfSystemId id = 0; id < ibf_fabric_system_count(fabric); id++)
            g_ptr_array_add(names, (char *)ibf_fabric_system(fabric, id)->name);
        g_autofree char *hint = ibf_spelling_hint(text, names);
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "the fabric has no system '%s'%s", text,
                    hint);
    }
    return system;
}

static IbfNodeId node_of_guid(const IbfFabric *fabric, const char *text)
{
    uint64_t guid;
    return ibf_guid_parse(text, &guid) ? ibf_fabric_find_node_guid(fabric, guid) : IBF_NONE;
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
    return port == IBF_NONE ? IBF_NONE : ibf_fabric_port(fabric, port)->node;
}

IbfNodeId ibf_tcl_find_switch(const IbfFabric *fabric, Tcl_Obj *name, GError **error)
{
    const IbfNodeId node = ibf_tcl_find_node(fabric, name, error);
    if (node == IBF_NONE || ibf_fabric_node(fabric, node)->kind == IBF_NODE_SWITCH)
        return node;
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "%s is not a switch",
                ibf_fabric_node(fabric, node)->name);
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

IbfPortId ibf_tcl_find_target(const IbfFabric *fabric, IbfPortId from, Tcl_Obj *name,
                              GError **error)
{
    g_autofree char *text = ibf_tcl_utf8(name);
    IbfPortId to = ibf_fabric_resolve(fabric, text, error);
    if (to != IBF_NONE)
        ibf_path_choose_ends(fabric, NULL, &from, text, &to);
    return to;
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
        for (IbfNodeId node = ibf_fabric_system(fabric, system)->first_node; node != IBF_NONE;
             node = ibf_fabric_node(fabric, node)->next_in_system)
            choose_node(ibf_fabric_node(fabric, node), chosen);
        return true;
    }
    g_autofree char *text = ibf_tcl_utf8(name);
    IbfNodeId node = ibf_fabric_find_node(fabric, text);
    if (node != IBF_NONE || (node = node_of_guid(fabric, text)) != IBF_NONE) {
        choose_node(ibf_fabric_node(fabric, node), chosen);
        return true;
    }
    if (!strpbrk(text, "*?[") || ibf_fabric_find_port(fabric, text) != IBF_NONE) {
        const IbfPortId port = ibf_tcl_find_port(fabric, name, error);
        return port != IBF_NONE && (chosen[port] = true);
    }
    bool any = false;
    for (node = 0; node < ibf_fabric_node_count(fabric); node++) {
        const IbfNode *each = ibf_fabric_node(fabric, node);
        if (matches(each->name, name) ||
            matches(ibf_fabric_system(fabric, each->system)->name, name)) {
            choose_node(each, chosen);
            any = true;
        }
    }
    return any || ibf_set_error(error, IBF_ERROR_USAGE, "no system or node matches '%s'", text);
}
