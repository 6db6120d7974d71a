/* The subcommands of a routing. */
#include <string.h>

#include "tcl/call.h"
#include "tcl/fabric/parts.h"

static const IbfRouting *current(const IbfRequest *request, GError **error)
{
    return ibf_routing_handle_check(request->routing, error) ? request->routing->routing : NULL;
}

/* A LID as a number, or the first LID of the host or switch with this name. A name must lie in the
 * plane of the port `from`, since another plane may use the same number. */
static bool read_lid(const IbfRequest *request, Tcl_Obj *word, IbfPortId from, uint32_t *lid,
                     GError **error)
{
    if (ibf_tcl_read_count(word, "a LID", IBF_MAX_LID, lid, NULL))
        return true;
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfPortId port = ibf_tcl_find_target(fabric, from, word, error);
    if (port == IBF_NONE)
        return false;
    *lid = ibf_fabric_port(fabric, port)->lid;
    if (ibf_fabric_plane(fabric, port) == ibf_fabric_plane(fabric, from))
        return true;
    g_autofree char *name = ibf_fabric_port_name(fabric, port);
    g_autofree char *other = ibf_fabric_port_name(fabric, from);
    return ibf_set_error(error, IBF_ERROR_USAGE, "no cables lead from %s to %s", other, name);
}

static IbfNodeId read_switch(const IbfRequest *request, GError **error)
{
    return current(request, error)
               ? ibf_tcl_find_switch(ibf_request_fabric(request), request->words[0], error)
               : IBF_NONE;
}

static bool run_get(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfNodeId node = read_switch(request, error);
    uint32_t lid;
    uint8_t port;
    return node != IBF_NONE &&
           read_lid(request, request->words[1], ibf_fabric_node(fabric, node)->port0, &lid,
                    error) &&
           ibf_routing_get(request->routing->routing, fabric, node, lid, &port, error) &&
           ibf_reply(request, ibf_tcl_count(port));
}

static bool run_set(IbfRequest *request, GError **error)
{
    if (request->count % 2 == 0)
        return ibf_request_misused(request, error);
    const IbfNodeId node = read_switch(request, error);
    IbfRouting *routing =
        node == IBF_NONE ? NULL : ibf_routing_handle_edit(request->routing, error);
    if (!routing)
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfPortId from = ibf_fabric_node(fabric, node)->port0;
    const size_t count = (size_t)request->count / 2;
    g_autofree IbfLftEntry *entries = g_new(IbfLftEntry, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t lid, port;
        if (!read_lid(request, request->words[2 * i + 1], from, &lid, error) ||
            !ibf_tcl_read_count(request->words[2 * i + 2], "a port", IBF_NO_ROUTE, &port, error))
            return false;
        entries[i] = (IbfLftEntry){(uint16_t)lid, (uint8_t)port};
    }
    return ibf_routing_set_entries(routing, fabric, node, entries, count, error);
}

static bool run_assign(IbfRequest *request, GError **error)
{
    const IbfRoutingHandle *other =
        ibf_read_routing_handle(request->session, request->words[0], error);
    if (!other)
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    IbfRouting *routing = ibf_routing_handle_edit(request->routing, error);
    g_autoptr(IbfRouting) copy =
        routing ? ibf_routing_carry(other->routing, fabric, fabric, error) : NULL;
    if (copy)
        ibf_routing_swap(routing, copy);
    return copy != NULL;
}

static bool run_table(IbfRequest *request, GError **error)
{
    const IbfNodeId node = read_switch(request, error);
    g_autoptr(GByteArray) table = node == IBF_NONE
                                      ? NULL
                                      : ibf_routing_table(request->routing->routing,
                                                          ibf_request_fabric(request), node, error);
    if (!table)
        return false;
    Tcl_Obj *numbers[IBF_NO_ROUTE + 1] = {0};
    Tcl_Obj *list = ibf_tcl_list();
    for (const uint8_t *port = table->data; port < table->data + table->len; port++) {
        if (!numbers[*port])
            numbers[*port] = ibf_tcl_count(*port);
        ibf_tcl_append(list, numbers[*port]);
    }
    return ibf_reply(request, list);
}

/* The ends of the path that the first two words name. */
typedef struct {
    IbfPortId from, to;
    uint32_t lid;
} Pair;

static bool read_pair(const IbfRequest *request, Pair *pair, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree char *source = ibf_tcl_utf8(request->words[0]);
    if (!current(request, error) ||
        (pair->from = ibf_fabric_resolve(fabric, source, error)) == IBF_NONE ||
        !read_lid(request, request->words[1], pair->from, &pair->lid, error))
        return false;
    pair->to = ibf_fabric_find_lid(fabric, pair->from, pair->lid);
    return pair->to != IBF_NONE ||
           ibf_set_error(error, IBF_ERROR_USAGE, "nothing that %s can reach has LID %u",
                         Tcl_GetString(request->words[0]), pair->lid);
}

static void add_hop(Tcl_Obj *list, const IbfFabric *fabric, IbfPortId port, bool as_node)
{
    ibf_tcl_append(list, as_node ? ibf_tcl_node_name(fabric, ibf_fabric_port(fabric, port)->node)
                                 : ibf_tcl_port_name(fabric, port));
}

static bool run_path(IbfRequest *request, GError **error)
{
    static const char *const choices[] = {"-ports", "-nodes", NULL};
    const char *choice = request->count > 2 ? Tcl_GetString(request->words[2]) : choices[0];
    if (!g_strv_contains(choices, choice))
        return ibf_request_misused(request, error);
    Pair pair;
    if (!read_pair(request, &pair, error))
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autoptr(IbfPath) path =
        ibf_path_new(fabric, request->routing->routing, pair.from, pair.to, pair.lid, error);
    if (!path)
        return false;
    const IbfPathInfo *info = ibf_path_info(path);
    if (info->fault)
        return ibf_set_error(error, IBF_ERROR_ROUTING, "%s", info->fault);
    const bool nodes = !strcmp(choice, "-nodes");
    Tcl_Obj *list = ibf_tcl_list();
    for (const IbfPathStep *step = info->steps; step < info->steps + info->step_count; step++)
        if (step->lane != IBF_NO_LANE)
            add_hop(list, fabric, step->port, nodes);
    /* A switch takes in its own packets by port 0. */
    if (info->hops && !ibf_fabric_port(fabric, pair.to)->number)
        add_hop(list, fabric, pair.to, nodes);
    return ibf_reply(request, list);
}

static bool run_sl(IbfRequest *request, GError **error)
{
    Pair pair;
    if (!read_pair(request, &pair, error))
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    uint32_t sl;
    if (request->count == 2)
        return ibf_routing_get_path_sl(request->routing->routing, fabric, pair.from, pair.lid, &sl,
                                       error) &&
               ibf_reply(request, ibf_tcl_count(sl));
    IbfRouting *routing = ibf_routing_handle_edit(request->routing, error);
    return routing &&
           ibf_tcl_read_count(request->words[2], "a level", IBF_MAX_LANES - 1, &sl, error) &&
           ibf_routing_set_path_sl(routing, fabric, pair.from, pair.lid, sl, error);
}

static bool run_loads(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autoptr(GArray) loads = ibf_routing_port_loads(request->routing->routing, fabric, 0, error);
    if (!loads)
        return false;
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (guint i = 0; i < loads->len; i++) {
        const IbfLinkLoad *each = &g_array_index(loads, IbfLinkLoad, i);
        Tcl_DictObjPut(NULL, dict, ibf_tcl_port_name(fabric, each->port),
                       ibf_tcl_count(each->paths));
    }
    return ibf_reply(request, dict);
}

static bool run_stat(IbfRequest *request, GError **error)
{
    g_auto(IbfTclCall) call;
    g_autoptr(IbfResult) result =
        ibf_tcl_call_init(&call, request, ibf_command_find("sim", NULL), error)
            ? ibf_call_run(call.call, error)
            : NULL;
    return result &&
           ibf_reply(request, ibf_tcl_json(json_array_get(
                                  json_object_get(ibf_result_data(result), "reports"), 0)));
}

static bool run_engine(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    return routing && ibf_reply(request, ibf_tcl_text(ibf_routing_engine(routing)));
}

static bool run_lanes(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    return routing && ibf_reply(request, ibf_tcl_count(ibf_routing_lanes(routing)));
}

static bool run_findings(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    return routing && ibf_reply(request, ibf_tcl_findings(ibf_routing_findings(routing)));
}

static bool run_fabric(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    return ibf_reply(request, ibf_handle_name(request->session, request->fabric->token));
}

static bool run_stale(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    return ibf_reply(request, ibf_tcl_count(!current(request, NULL)));
}

static bool run_destroy(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    ibf_routing_handle_destroy(request->routing);
    return true;
}

const IbfMethod ibf_routing_methods[] = {
    {"get", "SWITCH LID", 2, 2, run_get, .help = "an entry: a port, 0 for itself, 255 for none"},
    {"set", "SWITCH ?LID PORT ...?", 1, IBF_ANY_COUNT, run_set, .help = "write entries"},
    {"assign", "ROUTING", 1, 1, run_assign, .help = "take over all entries and levels of another"},
    {"table", "SWITCH", 1, 1, run_table, .help = "all of its entries, as a list by LID"},
    {"path", "FROM LID ?-ports|-nodes?", 2, 3, run_path,
     .help = "the ports by which a packet leaves each switch, or the switches"},
    {"level", "FROM LID ?LEVEL?", 2, 3, run_sl, .help = "get or set a path's service level"},
    {"loads", "", 0, 0, run_loads, .help = "all-to-all paths by the port of each switch link"},
    {"stat", "?-o FILE? ?OPTION ...?", 0, IBF_ANY_COUNT, run_stat,
     .help = "the histograms as a dict; -o writes the .stat file"},
    {"engine", "", 0, 0, run_engine, .help = "the name of the engine that made it"},
    {"lanes", "", 0, 0, run_lanes, .help = "the lanes that its paths use"},
    {"findings", "", 0, 0, run_findings, .help = "what its engine or reader had to say"},
    {"fabric", "", 0, 0, run_fabric, .help = "the FABRIC that it belongs to"},
    {"stale", "", 0, 0, run_stale, .help = "has that been edited since?"},
    {"destroy", "", 0, 0, run_destroy, .help = "free the tables"},
    {0},
};
