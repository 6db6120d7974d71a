/* The subcommands of a routing. */
#include <string.h>

#include "analysis/path/path.h"
#include "ibsim/base/text/json.h"
#include "ibsim/carry.h"
#include "ibsim/ends.h"
#include "ibsim/path_sls.h"
#include "report/findings.h"
#include "routing/paths/load.h"
#include "tcl/call.h"
#include "tcl/parts.h"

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
    g_autofree char *text = ibf_tcl_utf8(word);
    IbfEnd target = {text, ibf_fabric_resolve(fabric, text, error)};
    if (target.port == IBF_NONE)
        return false;
    ibf_ends_meet(fabric, &(IbfEnd){NULL, from}, &target);
    const IbfPortId port = target.port;
    *lid = fabric->ports[port].lid;
    const IbfPlace *places = request->routing->routing->graph->places;
    if (places[port].plane == places[from].plane)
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
           read_lid(request, request->words[1], fabric->nodes[node].port0, &lid, error) &&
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
    const IbfNode *self = &fabric->nodes[node];
    const uint32_t plane = routing->graph->places[self->port0].plane;
    if (routing->tables[plane].groups.bits)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "the entries of adaptive tables cannot be set");
    /* All are checked before any is written. */
    g_autofree uint32_t *values = g_new0(uint32_t, (size_t)request->count);
    for (Tcl_Size i = 1; i < request->count; i += 2) {
        if (!read_lid(request, request->words[i], self->port0, &values[i], error) ||
            !ibf_tcl_read_count(request->words[i + 1], "a port", IBF_NO_ROUTE, &values[i + 1],
                                error))
            return false;
        if (!ibf_plane_find_lid(&routing->graph->planes[plane], values[i]))
            return ibf_routing_set(routing, fabric, node, values[i], IBF_NO_ROUTE, error);
    }
    for (Tcl_Size i = 1; i < request->count; i += 2)
        ibf_routing_set(routing, fabric, node, values[i], (uint8_t)values[i + 1], NULL);
    return true;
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
        ibf_swap_tables(routing, copy);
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

/* The path that the first two words name. */
typedef struct {
    uint32_t plane;
    uint32_t source, destination, column;
} Pair;

static bool read_pair(const IbfRequest *request, Pair *pair, GError **error)
{
    const IbfRouting *routing = current(request, error);
    const IbfPortId from =
        routing ? ibf_tcl_find_end(ibf_request_fabric(request), request->words[0], error)
                : IBF_NONE;
    uint32_t lid;
    if (from == IBF_NONE || !read_lid(request, request->words[1], from, &lid, error))
        return false;
    const IbfPlace place = routing->graph->places[from];
    const IbfPlane *plane = &routing->graph->planes[place.plane];
    const IbfDestination *to = ibf_plane_find_lid(plane, lid);
    if (!to)
        return ibf_set_error(error, IBF_ERROR_USAGE, "nothing that %s can reach has LID %u",
                             Tcl_GetString(request->words[0]), lid);
    *pair = (Pair){place.plane, place.destination, (uint32_t)(to - plane->destinations),
                   to->column + lid - to->lid};
    return true;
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
    const IbfRouting *routing = request->routing->routing;
    const IbfPlane *plane = &routing->graph->planes[pair.plane];
    g_autoptr(GArray) hops = g_array_sized_new(FALSE, FALSE, sizeof(IbfHop), 16);
    const IbfPathEnd end = ibf_path_follow(fabric, plane, &routing->tables[pair.plane], pair.source,
                                           pair.destination, pair.column, hops);
    if (end != IBF_PATH_ARRIVES) {
        const IbfHop *last = &g_array_index(hops, IbfHop, hops->len - 1);
        const IbfDestination *to = &plane->destinations[pair.destination];
        g_autofree char *cause = ibf_path_end_text(fabric, plane, end, last->sw, last->out,
                                                   to->lid + pair.column - to->column);
        return ibf_set_error(error, IBF_ERROR_ROUTING, "%s %s",
                             fabric->nodes[plane->switches[last->sw].node].name, cause);
    }
    const bool nodes = !strcmp(choice, "-nodes");
    Tcl_Obj *list = ibf_tcl_list();
    for (guint i = 0; i < hops->len; i++) {
        const IbfHop *hop = &g_array_index(hops, IbfHop, i);
        ibf_tcl_append(list, nodes ? ibf_tcl_node_name(fabric, plane->switches[hop->sw].node)
                                   : ibf_tcl_port_name(fabric, ibf_switch_port(fabric, plane,
                                                                               hop->sw, hop->out)));
    }
    return ibf_reply(request, list);
}

static bool run_sl(IbfRequest *request, GError **error)
{
    Pair pair;
    if (!read_pair(request, &pair, error))
        return false;
    if (request->count == 2)
        return ibf_reply(request,
                         ibf_tcl_count(ibf_path_sl(&request->routing->routing->tables[pair.plane],
                                                   pair.source, pair.column)));
    uint32_t sl;
    IbfRouting *routing = ibf_routing_handle_edit(request->routing, error);
    return routing &&
           ibf_tcl_read_count(request->words[2], "a level", IBF_MAX_LANES - 1, &sl, error) &&
           ibf_routing_set_sl(routing, ibf_request_fabric(request), pair.plane, pair.source,
                              pair.column, sl, error);
}

static bool run_loads(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    if (!routing)
        return false;
    const IbfFabric *fabric = ibf_request_fabric(request);
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        g_autofree uint64_t *load =
            plane->link_count ? ibf_link_load_new(plane, &routing->tables[p], NULL, 0) : NULL;
        for (uint32_t i = 0; load && i < plane->link_count; i++) {
            const IbfLink *link = &plane->links[i];
            Tcl_DictObjPut(
                NULL, dict,
                ibf_tcl_port_name(fabric, ibf_switch_port(fabric, plane, link->from, link->port)),
                ibf_tcl_count(load[i]));
        }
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
           ibf_reply(request,
                     ibf_tcl_json(json_array_get(json_object_get(result->data, "reports"), 0)));
}

static bool run_engine(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    return routing && ibf_reply(request, ibf_tcl_text(routing->engine));
}

static bool run_lanes(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    return routing && ibf_reply(request, ibf_tcl_count(routing->lanes));
}

static bool run_findings(IbfRequest *request, GError **error)
{
    const IbfRouting *routing = current(request, error);
    g_autoptr(json_t) findings = routing ? ibf_findings_to_json(routing->findings) : NULL;
    return routing && ibf_reply(request, ibf_tcl_json(findings));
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
