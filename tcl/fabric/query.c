/* Questions about a fabric's parts. */
#include <string.h>

#include "tcl/fabric/parts.h"
#include "tcl/handles.h"

typedef struct {
    const IbfTclPart *part;
    bool (*includes)(const IbfFabric *fabric, uint32_t id); /* NULL: all */
    const char *fields;                                     /* the default */
} Listing;

typedef struct {
    const IbfField *field;
    Tcl_Obj *pattern;
} Filter;

static bool is_switch(const IbfFabric *fabric, IbfNodeId node)
{
    return ibf_fabric_node(fabric, node)->kind == IBF_NODE_SWITCH;
}

static bool is_socket(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_fabric_port(fabric, port)->number != 0;
}

static bool is_linked(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_fabric_port(fabric, port)->peer != IBF_NONE;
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

/* A link is listed once, from the first of its ends that passes. */
static bool is_listed(const Listing *listing, const GArray *filters, const IbfFabric *fabric,
                      uint32_t id)
{
    if ((listing->includes && !listing->includes(fabric, id)) || !passes(filters, fabric, id))
        return false;
    const IbfPortId peer =
        listing->includes == is_linked ? ibf_fabric_port(fabric, id)->peer : IBF_NONE;
    return id < peer || !passes(filters, fabric, peer);
}

static bool read_filters(const IbfRequest *request, const IbfTclPart *part, GArray *filters,
                         Tcl_Obj **fields, GError **error)
{
    for (Tcl_Size i = 0; i < request->count; i++) {
        const char *word = Tcl_GetString(request->words[i]);
        const bool named = word[0] == '-';
        if (named && ++i == request->count)
            return ibf_set_error(error, IBF_ERROR_USAGE, "%s needs a value", word);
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
        if (is_listed(listing, filters, fabric, id))
            for (Tcl_Size i = 0; i < count; i++)
                ibf_tcl_append(list, fields[i]->get(fabric, id));
    return ibf_reply(request, list);
}

static bool run_part(IbfRequest *request, GError **error)
{
    const IbfTclPart *part = request->method->data;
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
        return ibf_set_error(error, IBF_ERROR_USAGE, "the %s of a %s cannot be set", field->name,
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
    return ibf_reply(request, ibf_tcl_findings(ibf_fabric_findings(ibf_request_fabric(request))));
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
    LISTING("links", "the two ends of each link", &ibf_port_part, is_linked, "name peer"),
    {"exists", "NAME", 1, 1, run_exists, .help = "is there such a system, node or port?"},
    {"findings", "", 0, 0, run_findings, .help = "what came up while it was read"},
    {0},
};
