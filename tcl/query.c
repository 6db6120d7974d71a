/* Questions about a fabric's parts and distances. */
#include <string.h>

#include "ibsim/levels.h"
#include "report/findings.h"
#include "routing/distances.h"
#include "routing/ftree/ftree.h"
#include "tcl/handles.h"
#include "tcl/parts.h"

typedef struct {
    const IbfPart *part;
    bool (*includes)(const IbfFabric *fabric, uint32_t id); /* NULL: all */
    const char *fields;                                     /* the default */
} Listing;

typedef struct {
    const IbfField *field;
    Tcl_Obj *pattern;
} Filter;

static bool is_switch(const IbfFabric *fabric, IbfNodeId node)
{
    return fabric->nodes[node].kind == IBF_NODE_SWITCH;
}

static bool is_socket(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].number != 0;
}

static bool starts_link(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].peer != IBF_NONE && port < fabric->ports[port].peer;
}

/* A name that holds brackets still matches itself. */
static bool passes(const GArray *filters, const IbfFabric *fabric, uint32_t id)
{
    for (guint i = 0; i < filters->len; i++) {
        const Filter *filter = &g_array_index(filters, Filter, i);
        g_autoptr(Tcl_Obj) value = ibf_tcl_hold(filter->field->get(fabric, id));
        const char *text = Tcl_GetString(value), *pattern = Tcl_GetString(filter->pattern);
        if (strcmp(text, pattern) != 0 && !Tcl_StringCaseMatch(text, pattern, TCL_MATCH_NOCASE))
            return false;
    }
    return true;
}

static bool read_filters(const IbfRequest *request, const IbfPart *part, GArray *filters,
                         Tcl_Obj **fields, GError **error)
{
    for (Tcl_Size i = 0; i < request->count; i++) {
        const char *word = Tcl_GetString(request->words[i]);
        const bool named = word[0] == '-';
        if (named && ++i == request->count)
            return ibf_fail(error, IBF_ERROR_USAGE, "%s needs a value", word);
        if (!strcmp(word, "-fields")) {
            *fields = request->words[i];
            continue;
        }
        const Filter filter = {named ? ibf_part_field(part, word + 1, error) : part->fields,
                               request->words[i]};
        if (!filter.field)
            return false;
        g_array_append_val(filters, filter);
    }
    return true;
}

static bool run_list(IbfRequest *request, GError **error)
{
    const Listing *listing = request->method->data;
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autoptr(Tcl_Obj) usual = ibf_tcl_hold(ibf_tcl_text(listing->fields));
    g_autoptr(GArray) filters = g_array_new(FALSE, FALSE, sizeof(Filter));
    Tcl_Obj *wanted = usual, **names;
    Tcl_Size count;
    if (!read_filters(request, listing->part, filters, &wanted, error) ||
        !ibf_tcl_read_list(wanted, &count, &names, error))
        return false;
    g_autofree const IbfField **fields = g_new(const IbfField *, (size_t)count);
    for (Tcl_Size i = 0; i < count; i++)
        if (!(fields[i] = ibf_part_field(listing->part, Tcl_GetString(names[i]), error)))
            return false;
    Tcl_Obj *list = ibf_tcl_list();
    for (uint32_t id = 0; id < listing->part->count(fabric); id++)
        if ((!listing->includes || listing->includes(fabric, id)) && passes(filters, fabric, id))
            for (Tcl_Size i = 0; i < count; i++)
                ibf_tcl_append(list, fields[i]->get(fabric, id));
    return ibf_reply(request, list);
}

static bool run_part(IbfRequest *request, GError **error)
{
    const IbfPart *part = request->method->data;
    const IbfFabric *fabric = ibf_request_fabric(request);
    const uint32_t id = part->find(fabric, request->words[0], error);
    if (id == IBF_NONE)
        return false;
    if (request->count == 1) {
        Tcl_Obj *dict = Tcl_NewDictObj();
        for (const IbfField *field = part->fields; field->name; field++)
            ibf_tcl_put(dict, field->name, field->get(fabric, id));
        return ibf_reply(request, dict);
    }
    const IbfField *field = ibf_part_field(part, Tcl_GetString(request->words[1]), error);
    if (!field)
        return false;
    if (request->count == 2)
        return ibf_reply(request, field->get(fabric, id));
    if (!field->set)
        return ibf_fail(error, IBF_ERROR_USAGE, "the %s of a %s cannot be set", field->name,
                        part->name);
    return field->set(ibf_fabric_handle_edit(request->fabric), id, request->words[2], error);
}

static bool run_exists(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree char *name = ibf_tcl_utf8(request->words[0]);
    return ibf_reply(request, ibf_tcl_count(ibf_fabric_find_system(fabric, name) != IBF_NONE ||
                                            ibf_fabric_find_node(fabric, name) != IBF_NONE ||
                                            ibf_fabric_find_port(fabric, name) != IBF_NONE));
}

static bool run_findings(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    json_t *findings = ibf_findings_to_json(ibf_request_fabric(request)->findings);
    ibf_reply(request, ibf_tcl_json(findings));
    json_decref(findings);
    return true;
}

static bool run_hops(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    IbfPortId ends[2];
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if ((ends[i] = ibf_tcl_find_end(fabric, request->words[i], error)) == IBF_NONE)
            return false;
    const IbfMinHops *hops = ibf_version_min_hops(request->fabric->version, error);
    uint32_t crossed;
    return hops && ibf_min_hops_between(hops, fabric, ends[0], ends[1], &crossed, error) &&
           (crossed == IBF_NONE || ibf_reply(request, ibf_tcl_count(crossed)));
}

static Tcl_Obj *shortest_ports(const IbfPlane *plane, const IbfDistances *distances, uint32_t sw,
                               const IbfDestination *destination)
{
    Tcl_Obj *ports = ibf_tcl_list();
    if (destination->sw == sw)
        ibf_tcl_append(ports, ibf_tcl_count(destination->sw_port));
    const uint16_t *away = ibf_distances_from(distances, destination->sw);
    const IbfLink *first = &plane->links[plane->switches[sw].first_link];
    for (const IbfLink *link = first; link < first + plane->switches[sw].link_count; link++)
        if (away[link->to] < away[sw])
            ibf_tcl_append(ports, ibf_tcl_count(link->port));
    return ports;
}

/* The hosts of one switch share a list. */
static Tcl_Obj *all_shortest_ports(const IbfPlane *plane, const IbfDistances *distances,
                                   uint32_t sw)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    g_autofree Tcl_Obj **towards = g_new0(Tcl_Obj *, plane->switch_count);
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *destination = &plane->destinations[plane->by_lid[i]];
        Tcl_Obj **ports = &towards[destination->sw];
        if (!*ports || destination->sw == sw)
            *ports = shortest_ports(plane, distances, sw, destination);
        for (unsigned offset = 0; offset < ibf_lid_count(destination); offset++)
            Tcl_DictObjPut(NULL, dict, ibf_tcl_count(destination->lid + offset), *ports);
    }
    return dict;
}

static bool run_shortest(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfNodeId node = ibf_tcl_find_switch(fabric, request->words[0], error);
    if (node == IBF_NONE)
        return false;
    const IbfMinHops *hops = ibf_version_min_hops(request->fabric->version, error);
    if (!hops)
        return false;
    const IbfGraph *graph = hops->graph;
    const uint32_t index = graph->places[fabric->nodes[node].port0].plane;
    const IbfPlane *plane = &graph->planes[index];
    const uint32_t sw = ibf_graph_destination(graph, fabric->nodes[node].port0)->sw;
    if (request->count == 1)
        return ibf_fabric_routable_graph(fabric, error) &&
               ibf_reply(request, all_shortest_ports(plane, &hops->planes[index], sw));
    const IbfPortId port = ibf_tcl_find_end(fabric, request->words[1], error);
    return port != IBF_NONE &&
           (graph->places[port].plane != index ||
            ibf_reply(request, shortest_ports(plane, &hops->planes[index], sw,
                                              ibf_graph_destination(graph, port))));
}

static bool run_levels(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        if (!plane->switch_count)
            continue;
        g_auto(IbfLevels) levels;
        ibf_levels_init(&levels, plane, NULL, 0);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            Tcl_DictObjPut(NULL, dict, ibf_tcl_node_name(fabric, plane->switches[sw].node),
                           ibf_tcl_count(levels.level[sw] + 1U));
    }
    return ibf_reply(request, dict);
}

static bool run_roots(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    return ibf_fabric_graph(fabric, error) && ibf_reply(request, ibf_tcl_roots(fabric, NULL, 0));
}

static bool run_tree_order(IbfRequest *request, GError **error)
{
    const IbfFabric *fabric = ibf_request_fabric(request);
    g_autofree IbfNodeId *roots = g_new(IbfNodeId, (size_t)request->count);
    for (Tcl_Size i = 0; i < request->count; i++)
        if ((roots[i] = ibf_tcl_find_switch(fabric, request->words[i], error)) == IBF_NONE)
            return false;
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    Tcl_Obj *list = ibf_tcl_list();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint32_t *order =
            plane->switch_count ? ibf_ftree_host_order_new(plane, roots, (uint32_t)request->count)
                                : NULL;
        for (uint32_t i = 0; i < plane->host_count; i++)
            ibf_tcl_append(
                list, ibf_tcl_port_name(fabric, plane->destinations[order ? order[i] : i].port));
    }
    return ibf_reply(request, list);
}

#define LISTING(name, text, ...)                                                                   \
    {                                                                                              \
        name, "?PATTERN? ?-FIELD PATTERN ...? ?-fields LIST?", 0, IBF_ANY_COUNT, run_list, text,   \
            .data = &(const Listing)                                                               \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define PART(name, part)                                                                           \
    {                                                                                              \
        name, "NAME ?FIELD? ?VALUE?", 1, 3, run_part, "a " name "'s fields; get or set one",       \
            .data = (part)                                                                         \
    }

const IbfMethod ibf_query_methods[] = {
    PART("system", &ibf_system_part),
    PART("node", &ibf_node_part),
    PART("port", &ibf_port_part),
    LISTING("systems", "the systems", &ibf_system_part, NULL, "name"),
    LISTING("nodes", "the nodes", &ibf_node_part, NULL, "name"),
    LISTING("switches", "the nodes that are switches", &ibf_node_part, is_switch, "name"),
    LISTING("ports", "the ports", &ibf_port_part, is_socket, "name"),
    LISTING("hosts", "the cabled ports of adapters", &ibf_port_part, ibf_fabric_is_host, "name"),
    LISTING("links", "the two ends of each link", &ibf_port_part, starts_link, "name peer"),
    {"exists", "NAME", 1, 1, run_exists, .help = "is there such a system, node or port?"},
    {"findings", "", 0, 0, run_findings, .help = "what came up while it was read"},
    {"levels", "", 0, 0, run_levels, .help = "a dict of each switch's level, from 1 for a leaf"},
    {"roots", "", 0, 0, run_roots, .help = "the top switches, if it is a fat tree"},
    {"tree-order", "?ROOT ...?", 0, IBF_ANY_COUNT, run_tree_order,
     .help = "the hosts, in the order in which ftree routes them"},
    {"hops", "FROM TO", 2, 2, run_hops, .help = "the switches on a shortest path; empty if none"},
    {"shortest", "SWITCH ?TO?", 1, 2, run_shortest,
     .help = "its ports on shortest paths; without TO, a dict of them by LID"},
    {0},
};
