/* Reads ibfab's own GraphML, and any other graph: what its data do not say is made up. */
#include "ibsim/formats/graph/graphml.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/xml.h"
#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/sheet/devices.h"
#include "ibsim/formats/sheet/speeds.h"
#include "ibsim/systems/arrow.h"

enum {
    KEY_LABEL = IBF_KEY_COUNT, /* other tools' name for a node */
    ALL_KEYS,
    EDGE_KEYS = IBF_KEY_COUNT - IBF_KEY_SOURCE_NODE,
};

typedef struct {
    const char *id;
    const char *data[IBF_KEY_SOURCE_NODE], *label;
    uint32_t line, degree, highest_port, next_port;
    IbfNodeId built;
    bool is_group, ports_made_up;
} Vertex;

typedef struct {
    const char *ids[2];
    const char *data[EDGE_KEYS];
    uint32_t vertices[2], ports[2];
    uint32_t line;
    bool directed, dropped;
} Edge;

typedef struct {
    IbfFabric *fabric;
    IbfProblems problems;
    GStringChunk *strings;
    GHashTable *keys;  /* IbfGraphKey by a key's id */
    GHashTable *by_id; /* vertices */
    GArray *vertices, *edges;
    const char *defaults[ALL_KEYS];
    uint32_t key; /* of the <data> or <key> in hand, or IBF_NONE */
    bool in_node, in_edge, directed;
    bool is_drawing; /* by yEd */
    size_t guessed;
} Reader;

static void clear_reader(Reader *reader)
{
    ibf_problems_clear(&reader->problems);
    g_string_chunk_free(reader->strings);
    g_hash_table_unref(reader->keys);
    g_hash_table_unref(reader->by_id);
    g_array_unref(reader->vertices);
    g_array_unref(reader->edges);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

static unsigned recognise(IbfText *head, const IbfSource *source G_GNUC_UNUSED)
{
    const char *tag = strstr(head->buffer, "<graphml");
    return tag && strspn(head->buffer, " \t\r\n\uFEFF") == strcspn(head->buffer, "<") ? UINT16_MAX
                                                                                      : 0;
}

static Vertex *vertex_at(const Reader *reader, uint32_t index)
{
    return &g_array_index(reader->vertices, Vertex, index);
}

static Edge *edge_at(const Reader *reader, uint32_t index)
{
    return &g_array_index(reader->edges, Edge, index);
}

static const char *required(Reader *reader, const IbfXmlTag *tag, const char *name)
{
    const char *value = ibf_xml_tag_attribute(tag, name);
    if (!value || !*value)
        ibf_problems_add(&reader->problems, tag->line, "<%s> needs %s=\"...\"", tag->name, name);
    return g_string_chunk_insert(reader->strings, value ? value : "");
}

static uint32_t find_key(const char *name)
{
    static const struct {
        const char *name;
        uint32_t key;
    } synonyms[] = {{"label", KEY_LABEL},
                    {"name", KEY_LABEL},
                    {"role", IBF_KEY_KIND},
                    {"speed", IBF_KEY_RATE},
                    {"node_type", IBF_KEY_KIND}};
    for (IbfGraphKey key = 0; name && key < IBF_KEY_COUNT; key++)
        if (ibf_name_equal(name, ibf_graph_keys[key].name))
            return key;
    for (size_t i = 0; name && i < G_N_ELEMENTS(synonyms); i++)
        if (ibf_name_equal(name, synonyms[i].name))
            return synonyms[i].key;
    return IBF_NONE;
}

static void start_node(Reader *reader, const IbfXmlTag *tag)
{
    Vertex vertex = {.id = required(reader, tag, "id"), .line = tag->line};
    memcpy(vertex.data, reader->defaults, sizeof vertex.data);
    if (g_hash_table_contains(reader->by_id, vertex.id))
        ibf_problems_add(&reader->problems, tag->line, "a second node with the id '%s'", vertex.id);
    ibf_name_index_put(reader->by_id, vertex.id, reader->vertices->len);
    g_array_append_val(reader->vertices, vertex);
    reader->in_node = true;
}

static void start_edge(Reader *reader, const IbfXmlTag *tag)
{
    const char *directed = ibf_xml_tag_attribute(tag, "directed");
    Edge edge = {.ids = {required(reader, tag, "source"), required(reader, tag, "target")},
                 .line = tag->line,
                 .directed = directed ? !strcmp(directed, "true") : reader->directed};
    memcpy(edge.data, reader->defaults + IBF_KEY_SOURCE_NODE, sizeof edge.data);
    for (unsigned side = 0; side < 2; side++) {
        const char *port = ibf_xml_tag_attribute(tag, side ? "targetport" : "sourceport");
        char number[16];
        g_snprintf(number, sizeof number, "%u", port ? ibf_label_port(port) : 0);
        if (*number != '0')
            edge.data[IBF_KEY_SOURCE_PORT - IBF_KEY_SOURCE_NODE + side] =
                g_string_chunk_insert(reader->strings, number);
    }
    g_array_append_val(reader->edges, edge);
    reader->in_edge = true;
}

static void start(void *context, const IbfXmlTag *tag)
{
    Reader *reader = context;
    if (!strcmp(tag->name, "data")) {
        const char *id = ibf_xml_tag_attribute(tag, "key");
        reader->key = id ? ibf_name_index_get(reader->keys, id) : IBF_NONE;
    } else if (!strcmp(tag->name, "edge")) {
        start_edge(reader, tag);
    } else if (!strcmp(tag->name, "node")) {
        start_node(reader, tag);
    } else if (!strcmp(tag->name, "key")) {
        reader->key = find_key(ibf_xml_tag_attribute(tag, "attr.name"));
        ibf_name_index_put(reader->keys, required(reader, tag, "id"), reader->key);
    } else if (!strcmp(tag->name, "graph")) {
        reader->directed = !g_strcmp0(ibf_xml_tag_attribute(tag, "edgedefault"), "directed");
        if (reader->in_node)
            vertex_at(reader, reader->vertices->len - 1)->is_group = true;
        reader->in_node = false;
    } else if (!strcmp(tag->name, "hyperedge")) {
        ibf_problems_add(&reader->problems, tag->line, "a cable has two ends, so no <hyperedge>");
    }
}

static const char **slot_for(Reader *reader, uint32_t key)
{
    Vertex *vertex = reader->in_node ? vertex_at(reader, reader->vertices->len - 1) : NULL;
    if (vertex && (key == KEY_LABEL || key < IBF_KEY_SOURCE_NODE))
        return key == KEY_LABEL ? &vertex->label : &vertex->data[key];
    if (reader->in_edge && key >= IBF_KEY_SOURCE_NODE && key < IBF_KEY_COUNT)
        return &edge_at(reader, reader->edges->len - 1)->data[key - IBF_KEY_SOURCE_NODE];
    return NULL;
}

static void end(void *context, const char *name, char *text)
{
    Reader *reader = context;
    const char **slot = NULL;
    if (!strcmp(name, "data"))
        slot = slot_for(reader, reader->key);
    else if (!strcmp(name, "NodeLabel"))
        reader->is_drawing = true;
    else if (!strcmp(name, "default") && reader->key < KEY_LABEL)
        slot = &reader->defaults[reader->key];
    else if (!strcmp(name, "node") || !strcmp(name, "edge"))
        reader->in_node = reader->in_edge = false;
    if (slot && *(reader->key == IBF_KEY_DESCRIPTION ? text : g_strstrip(text)))
        *slot = g_string_chunk_insert(reader->strings, text);
}

static void take_label(const Reader *reader, Vertex *vertex, const xmlNode *label)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const xmlNode *part = label->children; part; part = part->next)
        if (part->type == XML_TEXT_NODE || part->type == XML_CDATA_SECTION_NODE)
            g_string_append(text, (const char *)part->content);
    if (!vertex->label && *g_strstrip(g_strdelimit(text->str, "\r\n\t", ' ')))
        vertex->label = g_string_chunk_insert(reader->strings, text->str);
}

/* yEd mixes a label's text with elements, which a scan cannot follow. A drawing is small enough to
 * be read again as a tree. */
static bool read_drawn_labels(const Reader *reader, const IbfSource *source, GError **error)
{
    g_autoptr(xmlDoc) document = ibf_xml_parse(source, error);
    if (!document)
        return false;
    uint32_t vertex = IBF_NONE;
    for (xmlNode *at = xmlDocGetRootElement(document); at;) {
        const char *id = ibf_xml_is(at, "node") ? ibf_xml_attribute(at, "id") : NULL;
        if (id)
            vertex = ibf_name_index_get(reader->by_id, id);
        else if (vertex != IBF_NONE && ibf_xml_is(at, "NodeLabel"))
            take_label(reader, vertex_at(reader, vertex), at);
        xmlNode *next = xmlFirstElementChild(at);
        for (; !next && at->type == XML_ELEMENT_NODE; at = at->parent)
            next = xmlNextElementSibling(at);
        at = next;
    }
    return true;
}

static const char *edge_data(const Edge *edge, IbfGraphKey key)
{
    return edge->data[key - IBF_KEY_SOURCE_NODE];
}

/* 0 for NULL. */
static uint32_t number_of(Reader *reader, uint32_t line, IbfGraphKey key, const char *text,
                          uint32_t max)
{
    uint32_t number = 0;
    if (text && (!ibf_label_number(text, &number) || number > max)) {
        ibf_problems_add(&reader->problems, line, "%s is '%s', not a number up to %u",
                         ibf_graph_keys[key].name, text, max);
        return 0;
    }
    return number;
}

static uint64_t guid_of(Reader *reader, uint32_t line, const char *text, uint64_t fallback)
{
    if (text && !ibf_parse_hex(text, &fallback))
        ibf_problems_add(&reader->problems, line, "'%s' is not a GUID", text);
    return fallback;
}

static void find_ends(Reader *reader, Edge *edge)
{
    const char *source = edge_data(edge, IBF_KEY_SOURCE_NODE);
    const bool turned = source && !strcmp(source, edge->ids[1]);
    for (unsigned side = 0; side < 2; side++) {
        const char *id = edge->ids[side ^ turned];
        edge->vertices[side] = ibf_name_index_get(reader->by_id, id);
        edge->ports[side] =
            number_of(reader, edge->line, IBF_KEY_SOURCE_PORT + side,
                      edge_data(edge, IBF_KEY_SOURCE_PORT + side), IBF_MAX_NODE_PORTS);
        if (edge->vertices[side] == IBF_NONE || vertex_at(reader, edge->vertices[side])->is_group)
            ibf_problems_add(&reader->problems, edge->line, "'%s' is %s", id,
                             edge->vertices[side] == IBF_NONE ? "no node" : "a group of nodes");
    }
}

static void *arc_key(const Edge *edge, unsigned from)
{
    return GSIZE_TO_POINTER((uint64_t)edge->vertices[from] << 40 |
                            (uint64_t)edge->ports[from] << 32 |
                            (uint64_t)edge->vertices[!from] << 8 | edge->ports[!from]);
}

/* In a directed graph, an edge and its opposite are one link. */
static void count_links(const Reader *reader)
{
    g_autoptr(GHashTable) unanswered = ibf_number_table_new();
    for (guint i = 0; i < reader->edges->len; i++) {
        Edge *edge = edge_at(reader, i);
        if (edge->directed) {
            edge->dropped = g_hash_table_lookup(unanswered, arc_key(edge, 1)) != NULL;
            void *key = arc_key(edge, edge->dropped);
            const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(unanswered, key));
            g_hash_table_insert(unanswered, key,
                                GUINT_TO_POINTER(edge->dropped ? count - 1 : count + 1));
        }
        for (unsigned side = 0; side < 2 && !edge->dropped; side++) {
            Vertex *vertex = vertex_at(reader, edge->vertices[side]);
            vertex->degree++;
            vertex->highest_port = MAX(vertex->highest_port, edge->ports[side]);
            vertex->ports_made_up |= !edge->ports[side];
        }
    }
}

static IbfNodeKind kind_of(Reader *reader, const Vertex *vertex)
{
    const char *said = vertex->data[vertex->data[IBF_KEY_KIND] ? IBF_KEY_KIND : IBF_KEY_TYPE];
    for (IbfNodeKind kind = 0; said && vertex->data[IBF_KEY_CHIP] && kind <= IBF_NODE_ROUTER;
         kind++)
        if (ibf_name_equal(said, ibf_node_kind_name(kind)))
            return kind;
    /* Papers on topologies call their switches routers. */
    IbfRole role = !said                            ? IBF_ROLE_UNKNOWN
                   : ibf_name_equal(said, "router") ? IBF_ROLE_SWITCH
                                                    : ibf_role_of_name(said);
    reader->guessed += !role;
    if (!role && vertex->degree > 1)
        role = IBF_ROLE_SWITCH;
    else if (!role)
        role = ibf_role_of_name(vertex->label ? vertex->label : vertex->id);
    return role == IBF_ROLE_SWITCH ? IBF_NODE_SWITCH : IBF_NODE_ADAPTER;
}

static IbfSystemId system_of(const Reader *reader, const Vertex *vertex, GError **error)
{
    IbfFabric *fabric = reader->fabric;
    const char *stated = vertex->data[IBF_KEY_SYSTEM];
    g_autoptr(GString) name = g_string_new(stated          ? stated
                                           : vertex->label ? vertex->label
                                                           : vertex->id);
    IbfSystemId system = ibf_fabric_find_system(fabric, name->str);
    if (stated && system != IBF_NONE)
        return system;
    while (ibf_fabric_find_system(fabric, name->str) != IBF_NONE)
        g_string_append_printf(name, "-%s", vertex->id);
    const char *type = vertex->data[IBF_KEY_CHIP] ? vertex->data[IBF_KEY_TYPE] : NULL;
    system = ibf_fabric_add_system(fabric, name->str, type, error);
    if (system != IBF_NONE && type)
        fabric->systems[system].config = ibf_fabric_keep(fabric, vertex->data[IBF_KEY_CONFIG]);
    return system;
}

static void set_address(Reader *reader, uint32_t line, IbfPort *port, const char *lid,
                        const char *lmc)
{
    port->lmc = (uint8_t)number_of(reader, line, IBF_KEY_LMC, lmc, IBF_MAX_LMC);
    port->lid =
        (uint16_t)number_of(reader, line, IBF_KEY_LID, lid, IBF_MAX_LID + 1 - (1U << port->lmc));
}

static void set_ports(Reader *reader, const Vertex *vertex, const IbfNode *node)
{
    IbfFabric *fabric = reader->fabric;
    const char *text = vertex->data[IBF_KEY_PLUGS];
    g_autoptr(json_t) labels = text ? json_loads(text, 0, NULL) : NULL;
    if (text && !json_is_array(labels))
        ibf_problems_add(&reader->problems, vertex->line, "plugs is not a JSON array of labels");
    g_autoptr(GString) usual = g_string_new(NULL);
    const uint64_t guid =
        guid_of(reader, vertex->line, vertex->data[IBF_KEY_PORT_GUID], node->guid);
    IbfPort *ports = &fabric->ports[node->port0];
    ports[0].guid = guid;
    for (unsigned number = 1; number <= node->port_count; number++) {
        ports[number].guid = node->kind == IBF_NODE_SWITCH ? guid : node->guid + number;
        ibf_graphml_usual_plug(fabric, &ports[number], usual);
        ibf_fabric_set_plug(fabric, node->port0 + number,
                            text ? json_string_value(json_array_get(labels, number - 1))
                                 : usual->str);
    }
    /* The LIDs of other nodes are on their edges. */
    set_address(reader, vertex->line, &ports[0],
                node->kind == IBF_NODE_SWITCH ? vertex->data[IBF_KEY_LID] : NULL,
                node->kind == IBF_NODE_SWITCH ? vertex->data[IBF_KEY_LMC] : NULL);
}

static bool build_node(Reader *reader, Vertex *vertex, GError **error)
{
    IbfFabric *fabric = reader->fabric;
    const char *const *data = vertex->data;
    const uint32_t line = vertex->line;
    const IbfSystemId system = system_of(reader, vertex, error);
    if (system == IBF_NONE)
        return false;
    char numbered[16];
    g_snprintf(numbered, sizeof numbered, "U%u", fabric->systems[system].node_count + 1);
    const uint32_t stated = number_of(reader, line, IBF_KEY_PORTS, data[IBF_KEY_PORTS], UINT16_MAX);
    const uint32_t needed = MAX(vertex->degree, vertex->highest_port);
    if (stated && needed > stated)
        return ibf_set_error(error, IBF_ERROR_INPUT, "'%s' has %u ports, but its edges need %u",
                             vertex->id, stated, needed);
    vertex->built =
        ibf_fabric_add_node(fabric, system, data[IBF_KEY_CHIP] ? data[IBF_KEY_CHIP] : numbered,
                            kind_of(reader, vertex), stated ? stated : MAX(needed, 1), error);
    if (vertex->built == IBF_NONE)
        return false;
    IbfNode *node = &fabric->nodes[vertex->built];
    const uint64_t guid = guid_of(reader, line, data[IBF_KEY_GUID], node->guid);
    node->guid_made_up = guid == node->guid;
    node->guid = guid;
    node->system_guid = guid_of(reader, line, data[IBF_KEY_SYSTEM_GUID],
                                data[IBF_KEY_GUID] ? guid : node->system_guid);
    node->description = ibf_fabric_keep(fabric, data[IBF_KEY_DESCRIPTION]);
    node->attributes = ibf_fabric_keep(fabric, data[IBF_KEY_ATTRIBUTES]);
    if (!stated && node->kind == IBF_NODE_SWITCH)
        node->attributes = IBF_SIZE_UNKNOWN;
    node->vendor_id = number_of(reader, line, IBF_KEY_VENDOR, data[IBF_KEY_VENDOR], UINT32_MAX);
    node->device_id = number_of(reader, line, IBF_KEY_DEVICE, data[IBF_KEY_DEVICE], UINT32_MAX);
    node->revision = number_of(reader, line, IBF_KEY_REVISION, data[IBF_KEY_REVISION], UINT32_MAX);
    node->ports_made_up = vertex->ports_made_up || number_of(reader, line, IBF_KEY_PORTS_MADE_UP,
                                                             data[IBF_KEY_PORTS_MADE_UP], 1);
    set_ports(reader, vertex, node);
    return true;
}

static IbfRate rate_of(const Reader *reader, const Edge *edge)
{
    const char *speed = edge_data(edge, IBF_KEY_RATE), *width = edge_data(edge, IBF_KEY_WIDTH);
    IbfRate rate = IBF_BASIC_RATE;
    rate.assumed = true;
    /* Without a rate, "width" is more likely that of a drawn line. */
    if (!speed)
        return rate;
    bool is_total;
    IbfFindings *findings = reader->fabric->findings;
    if (!ibf_sheet_rate(width ? width : "", speed, &rate, &is_total) && !strstr(speed, "unknown") &&
        !ibf_findings_find(findings, "unknown-rate"))
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "unknown-rate",
                         "%s:%u: '%s' is no rate that ibfab knows; such links have an unknown rate",
                         reader->problems.file, edge->line, speed);
    return rate;
}

static void build_link(Reader *reader, const Edge *edge)
{
    IbfFabric *fabric = reader->fabric;
    IbfPortId ends[2];
    for (unsigned side = 0; side < 2; side++) {
        Vertex *vertex = vertex_at(reader, edge->vertices[side]);
        const IbfNode *node = &fabric->nodes[vertex->built];
        uint32_t number = edge->ports[side];
        while (!number && vertex->next_port < node->port_count)
            if (fabric->ports[node->port0 + ++vertex->next_port].peer == IBF_NONE)
                number = vertex->next_port;
        IbfPort *port = &fabric->ports[ends[side] = node->port0 + number];
        if (node->kind == IBF_NODE_SWITCH)
            continue;
        port->guid =
            guid_of(reader, edge->line, edge_data(edge, IBF_KEY_SOURCE_GUID + side), port->guid);
        set_address(reader, edge->line, port, edge_data(edge, IBF_KEY_SOURCE_LID + side),
                    edge_data(edge, IBF_KEY_SOURCE_LMC + side));
    }
    GError *cause = NULL;
    if (!ibf_fabric_connect(fabric, ends[0], ends[1], rate_of(reader, edge), &cause))
        ibf_problems_take(&reader->problems, edge->line, &cause);
}

static void build(Reader *reader)
{
    for (guint i = 0; i < reader->edges->len; i++)
        find_ends(reader, edge_at(reader, i));
    if (reader->problems.count)
        return;
    count_links(reader);
    for (guint i = 0; i < reader->vertices->len; i++) {
        GError *cause = NULL;
        Vertex *vertex = vertex_at(reader, i);
        if (!vertex->is_group && !build_node(reader, vertex, &cause))
            ibf_problems_take(&reader->problems, vertex->line, &cause);
    }
    if (reader->problems.count)
        return;
    /* Edges that state their ports get them first. */
    for (int stated = 2; stated >= 0; stated--) {
        for (guint i = 0; i < reader->edges->len; i++) {
            const Edge *edge = edge_at(reader, i);
            if (!edge->dropped && (edge->ports[0] != 0) + (edge->ports[1] != 0) == stated)
                build_link(reader, edge);
        }
    }
}

static bool read_graphml(IbfFabric *fabric, const IbfSource *source,
                         const IbfReadOptions *options G_GNUC_UNUSED, GError **error)
{
    static const IbfXmlHandlers handlers = {start, end};
    g_auto(Reader) reader = {
        .fabric = fabric,
        .problems = {.file = source->name},
        .strings = g_string_chunk_new(1 << 16),
        .keys = g_hash_table_new(g_str_hash, g_str_equal),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .vertices = g_array_new(FALSE, FALSE, sizeof(Vertex)),
        .edges = g_array_new(FALSE, FALSE, sizeof(Edge)),
        .key = IBF_NONE,
    };
    if (!ibf_xml_scan(source, &handlers, &reader, error) ||
        (reader.is_drawing && !read_drawn_labels(&reader, source, error)) ||
        !ibf_fabric_has_room(fabric, reader.vertices->len, 0, error))
        return false;
    if (reader.vertices->len == 0)
        ibf_problems_add(&reader.problems, 1, "the graph has no node");
    build(&reader);
    if (reader.guessed)
        ibf_findings_add(
            fabric->findings, IBF_SEVERITY_WARNING, "guessed-kind",
            "%s: no 'kind' says switch or host for %s; those with one link or none are taken "
            "for hosts",
            source->name, ibf_counted(reader.guessed, "node").text);
    return ibf_problems_check(&reader.problems, error);
}

const IbfFormat ibf_format_graphml = {
    .name = "graphml",
    .extension = "graphml",
    .recognise = recognise,
    .read = read_graphml,
    .write = ibf_graphml_write,
};
