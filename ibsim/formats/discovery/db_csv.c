/* The fabric in an ibdiagnet2.db_csv: its sections NODES, PORTS, LINKS and PORT_HIERARCHY_INFO. */
#include "ibsim/formats/discovery/db_csv.h"

#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/dump/sections.h"

typedef struct {
    const char *label;
    uint64_t node_key, guid;
    uint32_t number, lid, lmc, line;
    IbfRate rate;
    uint8_t state;
    bool linked;
} Port;

typedef struct {
    uint64_t node_keys[2];
    uint32_t numbers[2];
    uint32_t line;
} Cable;

/* The sections may come in any order, so ports and cables wait until all nodes are known. */
typedef struct {
    IbfDump *dump;
    GArray *ports, *labels; /* of Port */
    GArray *cables;
    GHashTable *port_index; /* by node and port number */
} Reader;

static uint32_t small_number(const char *cell)
{
    const uint64_t number = ibf_cell_number(cell, 0);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static const char *keep_text(IbfDump *dump, const char *cell)
{
    g_autofree char *valid = cell ? g_utf8_make_valid(cell, -1) : NULL;
    return valid ? g_string_chunk_insert(dump->strings, valid) : NULL;
}

static const char *const node_columns[] = {"NodeGUID",        "NodeType", "NodeDesc", "NumPorts",
                                           "SystemImageGUID", "PortGUID", "VendorID", "DeviceID",
                                           "revision",        NULL};

static void read_node(void *data, const IbfSectionRow *row)
{
    IbfDump *dump = ((Reader *)data)->dump;
    const char *const *cells = row->cells;
    static const IbfNodeKind kinds[] = {IBF_NODE_ADAPTER, IBF_NODE_SWITCH, IBF_NODE_ROUTER};
    const uint32_t type = small_number(cells[1]);
    if (!cells[0] || type < 1 || type > G_N_ELEMENTS(kinds)) {
        ibf_problems_add(&dump->problems, row->line,
                         "a node needs a NodeGUID, and a NodeType of 1, 2 or 3");
        return;
    }
    dump->text.line = row->line;
    const uint32_t index = ibf_dump_node_by_guid(dump, ibf_cell_key(cells[0]), kinds[type - 1]);
    IbfDumpNode *node = ibf_dump_node(dump, ibf_dump_list_node(dump, index));
    if (!ibf_parse_hex(cells[0], &node->guid)) {
        node->id = keep_text(dump, cells[0]);
        node->guid = 0;
    }
    node->description = keep_text(dump, cells[2]);
    node->port_count = small_number(cells[3]);
    node->system_guid = ibf_cell_number(cells[4], 0);
    node->port0_guid = node->kind == IBF_NODE_SWITCH ? ibf_cell_number(cells[5], 0) : 0;
    node->vendor_id = small_number(cells[6]);
    node->device_id = small_number(cells[7]);
    node->revision = small_number(cells[8]);
}

static const char *const port_columns[] = {
    "NodeGUID",      "PortNum|PortNumber", "PortGUID",  "LID", "LMC",
    "LinkWidthActv", "LinkSpeedActv",      "PortState", NULL};

static void read_port(void *data, const IbfSectionRow *row)
{
    Reader *reader = data;
    const char *const *cells = row->cells;
    const uint64_t speeds = ibf_cell_number(cells[6], 0);
    const Port port = {
        .node_key = ibf_cell_key(cells[0]),
        .number = small_number(cells[1]),
        .guid = ibf_cell_number(cells[2], 0),
        .lid = small_number(cells[3]),
        .lmc = small_number(cells[4]),
        .line = row->line,
        .rate = {.width = ibf_width_from_mask(ibf_cell_number(cells[5], 0)),
                 .speed = (uint8_t)ibf_speed_from_mask(speeds)},
        .state = (uint8_t)small_number(cells[7]),
    };
    if (speeds && !port.rate.speed && port.state > IBF_PORT_STATE_DOWN)
        ibf_dump_note(reader->dump, IBF_ODD_UNKNOWN_RATE, row->line,
                      "%s is no speed that ibfab knows, so it is marked unknown", cells[6]);
    g_array_append_val(reader->ports, port);
}

static const char *const link_columns[] = {"NodeGUID1", "NodeGUID2", "PortNum1", "PortNum2", NULL};

static void read_cable(void *data, const IbfSectionRow *row)
{
    const Cable cable = {{ibf_cell_key(row->cells[0]), ibf_cell_key(row->cells[1])},
                         {small_number(row->cells[2]), small_number(row->cells[3])},
                         row->line};
    g_array_append_val(((Reader *)data)->cables, cable);
}

static const char *const label_columns[] = {"NodeGUID", "PortNum|PortNumber", "ExtendedLabel|Label",
                                            NULL};

static void read_label(void *data, const IbfSectionRow *row)
{
    Reader *reader = data;
    const Port port = {.node_key = ibf_cell_key(row->cells[0]),
                       .number = small_number(row->cells[1]),
                       .label = keep_text(reader->dump, row->cells[2])};
    g_array_append_val(reader->labels, port);
}

enum {
    HAS_NODES = 1 << 0,
    HAS_LINKS = 1 << 1,
};

static const IbfSection sections[] = {
    {"NODES", node_columns, 2, read_node},
    {"LINKS", link_columns, 4, read_cable},
    {"PORTS", port_columns, 2, read_port},
    {"PORT_HIERARCHY_INFO", label_columns, 0, read_label},
    {0},
};

static Port *find_port(const Reader *reader, uint64_t node_key, uint32_t number)
{
    const uint32_t node = ibf_number_index_get(reader->dump->by_guid, node_key);
    const uint32_t index = ibf_number_index_get(reader->port_index, (uint64_t)node << 32 | number);
    return index == IBF_NONE ? NULL : &g_array_index(reader->ports, Port, index);
}

static void index_ports(Reader *reader)
{
    for (guint i = 0; i < reader->ports->len; i++) {
        const Port *port = &g_array_index(reader->ports, Port, i);
        const uint32_t node = ibf_number_index_get(reader->dump->by_guid, port->node_key);
        if (node == IBF_NONE)
            continue;
        ibf_number_index_put(reader->port_index, (uint64_t)node << 32 | port->number, i);
        if (port->number == 0) {
            ibf_dump_node(reader->dump, node)->lid = port->lid;
            ibf_dump_node(reader->dump, node)->lmc = port->lmc;
        }
    }
    IBF_EACH (IbfDumpNode *, node, reader->dump->nodes)
        if (node->original != IBF_NONE)
            node->lid = ibf_dump_node(reader->dump, node->original)->lid;
    IBF_EACH (const Port *, labelled, reader->labels) {
        Port *port = find_port(reader, labelled->node_key, labelled->number);
        if (port)
            port->label = labelled->label;
    }
}

/* Each end has its own row in PORTS, so a cable is added as both of them see it. */
static void add_cable(Reader *reader, const Cable *cable)
{
    IbfDump *dump = reader->dump;
    IbfDumpEnd ends[2];
    Port *ports[2], absent = {0};
    for (int side = 0; side < 2; side++) {
        const uint32_t node = ibf_number_index_get(dump->by_guid, cable->node_keys[side]);
        if (node == IBF_NONE) {
            ibf_problems_add(&dump->problems, cable->line, "section NODES lacks this NodeGuid%d",
                             side + 1);
            return;
        }
        Port *port = find_port(reader, cable->node_keys[side], cable->numbers[side]);
        ports[side] = port = port ? port : &absent;
        port->linked = true;
        const bool on_switch = ibf_dump_node(dump, node)->kind == IBF_NODE_SWITCH;
        ends[side] = (IbfDumpEnd){.label = on_switch ? port->label : NULL,
                                  .guid = port->guid,
                                  .node = node,
                                  .number = cable->numbers[side],
                                  .lid = port->lid,
                                  .lmc = port->lmc};
    }
    dump->text.line = cable->line;
    if (ports[0]->state == IBF_PORT_STATE_DOWN || ports[1]->state == IBF_PORT_STATE_DOWN) {
        ibf_dump_note_down(dump, &ends[0]);
        return;
    }
    const uint64_t problems = dump->problems.count;
    for (int side = 0; side < 2 && dump->problems.count == problems; side++) {
        const uint8_t state = ports[side]->state;
        IbfDumpLink link = {.near = ends[side],
                            .far = ends[!side],
                            .rate = ports[side]->rate,
                            .inactive = state && state < IBF_PORT_STATE_ACTIVE};
        ibf_dump_add_link(dump, &link);
    }
}

static void note_silent_peers(Reader *reader)
{
    IbfDump *dump = reader->dump;
    IBF_EACH (const Port *, port, reader->ports) {
        const uint32_t node = ibf_number_index_get(dump->by_guid, port->node_key);
        if (node != IBF_NONE && port->number && port->state > IBF_PORT_STATE_DOWN && !port->linked)
            ibf_dump_note_silent(dump, port->line,
                                 &(IbfDumpEnd){.node = node, .number = port->number});
    }
}

static bool read_sections(Reader *reader, const IbfSource *source, const IbfReadOptions *options,
                          bool needs_links, GError **error)
{
    IbfDump *dump = reader->dump;
    const IbfSectionSummary summary =
        ibf_sections_read(source, sections, reader, &dump->problems, dump->passed_over);
    const char *missing = !(summary.seen & HAS_NODES)   ? "NODES"
                          : !(summary.seen & HAS_LINKS) ? "LINKS"
                                                        : NULL;
    if (missing && needs_links)
        ibf_problems_add(&dump->problems, MAX(summary.cut_line, 1),
                         "there is no section %s, so the cabling is unknown: %s", missing,
                         summary.cut_line ? "the file is cut short in this section"
                                          : "it was switched off, or the file is cut short");
    if (summary.cut_line)
        ibf_dump_note(dump, IBF_ODD_CUT_SHORT, summary.cut_line,
                      "the dump is cut short: section %s has no end", summary.cut_name);
    dump->may_be_empty = !needs_links;
    index_ports(reader);
    for (guint i = 0; (summary.seen & HAS_NODES) && i < reader->cables->len; i++)
        add_cable(reader, &g_array_index(reader->cables, Cable, i));
    if (!missing && !summary.cut_line)
        note_silent_peers(reader);
    return ibf_dump_build(dump, options, error);
}

static void index_nodes(const IbfDump *dump, GHashTable *nodes)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, dump->by_guid);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const uint64_t guid = GPOINTER_TO_SIZE(key);
        const IbfDumpNode *node = ibf_dump_node(dump, ibf_number_index_get(dump->by_guid, guid));
        if (node->same_as == IBF_NONE)
            ibf_number_index_put(nodes, guid, node->built);
    }
}

/* Without `nodes` it is for the cabling, which the file must have then. */
bool ibf_db_csv_read_nodes(IbfFabric *fabric, const IbfSource *source,
                           const IbfReadOptions *options, GHashTable *nodes, GError **error)
{
    g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(Port));
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Port));
    g_autoptr(GArray) cables = g_array_new(FALSE, FALSE, sizeof(Cable));
    g_autoptr(GHashTable) port_index = ibf_number_table_new();
    g_auto(IbfDump) dump;
    ibf_dump_init(&dump, fabric, source);
    Reader reader = {&dump, ports, labels, cables, port_index};
    const bool done = read_sections(&reader, source, options, !nodes, error);
    if (done && nodes)
        index_nodes(&dump, nodes);
    return done;
}

static bool read_db_csv(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                        GError **error)
{
    return ibf_db_csv_read_nodes(fabric, source, options, NULL, error);
}

/* The rows below a section's start could pass for those of a cabling sheet, so they all count. */
static unsigned recognise(IbfText *head, const IbfSource *source G_GNUC_UNUSED)
{
    unsigned score = 0;
    for (char *line; (line = ibf_text_line(head));)
        if (score || ibf_is_section_start(line))
            score += 4;
    return score;
}

const IbfFormat ibf_format_db_csv = {
    .name = "db_csv",
    .extension = "db_csv",
    .recognise = recognise,
    .read = read_db_csv,
    .is_dump = true,
};
