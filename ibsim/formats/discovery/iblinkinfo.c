/* The output of iblinkinfo: a heading for each node and a row for each port, or with -l only rows.
 * Without -l a row names its peer by LID and description, but not by GUID. */
#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/format.h"

enum {
    AMBIGUOUS = IBF_NONE - 1,
    USUAL_ADAPTER_PORTS = 2,
    MAX_ADAPTER_PORTS = 4,
};

typedef struct {
    IbfDump *dump;
    GPtrArray *far_descriptions; /* by link */
    GArray *guessed;             /* the nodes whose kind no heading tells */
    uint32_t current;            /* the node whose rows follow, or IBF_NONE */
    const char *heading;         /* the description of an adapter or router, until its first row */
    IbfNodeKind heading_kind;
    bool lists_adapters;
} Reader;

typedef struct {
    IbfDumpLink link;
    const char *description, *far_description; /* the first only with -l */
    const char *width, *speed, *could_be;
    bool down;
} Row;

static bool owns_line(char *line)
{
    return strstr(line, "] ==(") || ibf_scan(&line, "Switch: 0x");
}

static char *without_colon(char *text)
{
    const size_t length = strlen(g_strstrip(text));
    if (length && text[length - 1] == ':')
        text[length - 1] = '\0';
    return text;
}

static bool read_heading(Reader *reader, char *at)
{
    IbfDump *dump = reader->dump;
    char *rest = at;
    uint64_t guid;
    if ((ibf_scan(&rest, "Switch: 0x") || ibf_scan(&rest, "Switch 0x")) &&
        ibf_scan_hex(&rest, &guid)) {
        reader->heading = NULL;
        reader->current =
            ibf_dump_list_node(dump, ibf_dump_node_by_guid(dump, guid, IBF_NODE_SWITCH));
        ibf_dump_node(dump, reader->current)->description = without_colon(rest);
        return true;
    }
    const bool is_router = ibf_scan(&at, "Router:");
    if (!is_router && !ibf_scan(&at, "CA:"))
        return false;
    reader->current = IBF_NONE;
    reader->heading = without_colon(at);
    reader->heading_kind = is_router ? IBF_NODE_ROUTER : IBF_NODE_ADAPTER;
    reader->lists_adapters = true;
    return true;
}

/* "7 3[  ]", with an external port number in the brackets if there is one */
static bool scan_port(char **at, IbfDumpEnd *end)
{
    if (!ibf_scan_lid(at, &end->lid) || !ibf_scan_decimal(at, &end->number) || !ibf_scan(at, "["))
        return false;
    ibf_scan_decimal(at, &end->external);
    return ibf_scan(at, "]");
}

/* "4X 10.0 Gbps (FDR10) Active/  LinkUp)" */
static bool scan_state(char *state, Row *row)
{
    char *slash = strchr(state, '/');
    if (!slash)
        return false;
    *slash = '\0';
    const char *last = NULL;
    for (const char *word; (word = ibf_scan_token(&state)); last = word) {
        if (!last && g_ascii_isdigit(*word))
            row->width = word;
        else if (last && last == row->width && !g_ascii_isalpha(*word))
            row->speed = word;
        else if (ibf_name_equal(word, "(FDR10)"))
            row->speed = "FDR10";
    }
    row->down = last && ibf_name_equal(last, "Down");
    row->link.inactive = last && !ibf_name_equal(last, "Active");
    return last != NULL;
}

/* Leaves far_description NULL if the row names no peer. */
static bool scan_peer(char *at, Row *row)
{
    if (ibf_scan(&at, "0x") && !ibf_scan_hex(&at, &row->link.far.guid))
        return false;
    if (ibf_scan(&at, "[") || ibf_scan(&at, "\""))
        return true;
    char *description = scan_port(&at, &row->link.far) ? ibf_scan_description(&at) : NULL;
    if (!description)
        return false;
    row->far_description = g_strstrip(description);
    char *remark = ibf_scan_between(&at, '(', ')');
    row->could_be = remark && *g_strstrip(remark) ? remark : NULL;
    return true;
}

static bool scan_row(char *at, Row *row)
{
    char *open = strstr(at, "==("), *arrow = open ? strstr(open, "==>") : NULL;
    if (!arrow)
        return false;
    *open = *arrow = '\0';
    if (ibf_scan(&at, "0x") && !ibf_scan_hex(&at, &row->link.near.guid))
        return false;
    char *description = ibf_scan_description(&at);
    if (description)
        row->description = g_strstrip(description);
    else
        ibf_scan(&at, "\"");
    return scan_port(&at, &row->link.near) && scan_state(open + strlen("==("), row) &&
           scan_peer(arrow + strlen("==>"), row);
}

static uint32_t guess_node(Reader *reader, uint64_t guid, const char *description)
{
    IbfDump *dump = reader->dump;
    const uint32_t count = dump->nodes->len;
    const uint32_t index = guid ? ibf_dump_node_by_guid(dump, guid, IBF_NODE_ADAPTER)
                                : ibf_dump_add_node(dump, IBF_NODE_ADAPTER);
    if (index == count) {
        ibf_dump_node(dump, index)->description = description;
        g_array_append_val(reader->guessed, index);
    }
    return index;
}

/* The node that a row belongs to, or IBF_NONE. */
static uint32_t find_owner(Reader *reader, const Row *row)
{
    IbfDump *dump = reader->dump;
    const uint64_t guid = row->link.near.guid;
    uint32_t index = reader->current;
    if (row->description && guid) {
        index = guess_node(reader, guid, row->description);
    } else if (reader->heading && guid) {
        index = reader->current = ibf_dump_node_by_guid(dump, guid, reader->heading_kind);
        ibf_dump_node(dump, index)->description = g_steal_pointer(&reader->heading);
    } else if (index != IBF_NONE &&
               (ibf_dump_node(dump, index)->kind == IBF_NODE_SWITCH) != (guid == 0)) {
        return IBF_NONE;
    }
    if (index != IBF_NONE && !ibf_dump_node(dump, index)->listed)
        ibf_dump_list_node(dump, index);
    return index;
}

/* iblinkinfo prints a lane's exact rate. A round "100" is somebody's idea of the link's total. */
static IbfRate rate_of(IbfDump *dump, const Row *row)
{
    const bool round = row->speed && g_ascii_isdigit(*row->speed) && !strchr(row->speed, '.');
    g_autofree char *total = round ? g_strconcat(row->speed, " Gbps", NULL) : NULL;
    return ibf_dump_rate(dump, row->width, round ? total : row->speed);
}

static void read_row(Reader *reader, char *line)
{
    IbfDump *dump = reader->dump;
    Row row = {0};
    if (!scan_row(line, &row)) {
        ibf_dump_damaged(dump, "a port, as in: 7 3[ ] ==( 4X 53.125 Gbps Active/ LinkUp)==> "
                               "9 1[ ] \"n1 HCA-1\" ( )");
        return;
    }
    IbfDumpLink *link = &row.link;
    link->near.node = find_owner(reader, &row);
    if (link->near.node == IBF_NONE) {
        ibf_problems_add(&dump->problems, dump->text.line,
                         "this port belongs to no node: its 'Switch:' or 'CA:' line is missing");
        return;
    }
    IbfDumpNode *node = ibf_dump_node(dump, link->near.node);
    node->port_count = MAX(node->port_count, link->near.number);
    node->lid = link->near.lid;
    if (!row.down && !row.far_description)
        ibf_dump_note_silent(dump, dump->text.line, &link->near);
    if (row.down || !row.far_description)
        return;
    if (row.could_be && (link->near.lid < link->far.lid || link->near.lid == 0))
        ibf_dump_note(dump, IBF_ODD_COULD_BE, dump->text.line,
                      "port %u of '%s' runs below what both ends can do: %s", link->near.number,
                      node->description, row.could_be);
    link->rate = rate_of(dump, &row);
    link->far.node =
        link->far.guid ? guess_node(reader, link->far.guid, row.far_description) : IBF_NONE;
    ibf_dump_add_link(dump, link);
    if (reader->far_descriptions->len < dump->links->len)
        g_ptr_array_add(reader->far_descriptions, (char *)row.far_description);
}

/* A key that several nodes claim names none of them. */
static void claim(GHashTable *index, char *key, uint32_t node)
{
    const uint32_t before = ibf_name_index_get(index, key);
    ibf_name_index_put(index, key, before == IBF_NONE || before == node ? node : AMBIGUOUS);
}

static char *link_key(const IbfDumpEnd *from, const char *from_text, const IbfDumpEnd *to,
                      const char *to_text)
{
    return g_strdup_printf("%u %u %s\n%u %u %s", from->lid, from->number, from_text, to->lid,
                           to->number, to_text);
}

/* The peer is the node with a row for the way back; failing that, the one with its LID and name. */
static void find_peers(Reader *reader)
{
    IbfDump *dump = reader->dump;
    g_autoptr(GHashTable) by_link = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_lid = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < dump->links->len; i++) {
        const IbfDumpLink *link = ibf_dump_link(dump, i);
        const IbfDumpNode *node = ibf_dump_node(dump, link->near.node);
        const uint32_t owner = node->original == IBF_NONE ? link->near.node : node->original;
        const char *far = reader->far_descriptions->pdata[i];
        claim(by_link, link_key(&link->near, node->description, &link->far, far), owner);
        claim(by_lid, g_strdup_printf("%u %s", link->near.lid, node->description), owner);
    }
    for (guint i = 0; i < dump->links->len; i++) {
        IbfDumpLink *link = ibf_dump_link(dump, i);
        if (link->far.node != IBF_NONE)
            continue;
        const char *far = reader->far_descriptions->pdata[i];
        g_autofree char *back = link_key(&link->far, far, &link->near,
                                         ibf_dump_node(dump, link->near.node)->description);
        g_autofree char *address = g_strdup_printf("%u %s", link->far.lid, far);
        link->far.node = ibf_name_index_get(by_link, back);
        if (link->far.node == IBF_NONE)
            link->far.node = ibf_name_index_get(by_lid, address);
        if (link->far.node == AMBIGUOUS)
            ibf_problems_add(&dump->problems, link->line,
                             "several nodes are '%s' with LID %u, so this peer is unknown; "
                             "iblinkinfo -l gives GUIDs",
                             far, link->far.lid);
        if (link->far.node == IBF_NONE) {
            dump->text.line = link->line;
            link->far.node = guess_node(reader, 0, far);
            if (link->far.lid)
                claim(by_lid, g_steal_pointer(&address), link->far.node);
        }
    }
}

/* Only a switch has several ports under one GUID or LID, but for the planes of an XDR adapter. */
static void guess_kinds(Reader *reader)
{
    IbfDump *dump = reader->dump;
    g_autofree uint32_t *some_port = g_new0(uint32_t, dump->nodes->len);
    g_autofree bool *several = g_new0(bool, dump->nodes->len);
    for (guint i = 0; i < 2 * dump->links->len; i++) {
        const IbfDumpEnd *end = ibf_dump_end(dump, i);
        IbfDumpNode *node = ibf_dump_node(dump, end->node);
        node->port_count = MAX(node->port_count, end->number);
        several[end->node] |= some_port[end->node] && some_port[end->node] != end->number;
        some_port[end->node] = end->number;
    }
    bool implied = false;
    IBF_EACH_VALUE (uint32_t, index, reader->guessed) {
        IbfDumpNode *node = ibf_dump_node(dump, index);
        const IbfDescription parts =
            ibf_description_parse(node->description, IBF_NODE_ADAPTER, dump->strings);
        const bool named_as_host = parts.chip && !parts.model;
        if (node->port_count > MAX_ADAPTER_PORTS ||
            (!named_as_host && (several[index] || node->port_count > USUAL_ADAPTER_PORTS)))
            node->kind = IBF_NODE_SWITCH;
        else
            reader->lists_adapters |= node->listed;
    }
    for (guint i = 0; i < reader->guessed->len && !reader->lists_adapters; i++) {
        IbfDumpNode *node = ibf_dump_node(dump, g_array_index(reader->guessed, uint32_t, i));
        node->implied = node->kind == IBF_NODE_ADAPTER;
        implied |= node->implied;
    }
    if (implied)
        ibf_dump_note(dump, IBF_ODD_LISTED_ONCE, 0,
                      "only switches are listed, so the hosts are those that their rows name; "
                      "nothing would show if the last switch's rows were cut short");
}

static bool read_iblinkinfo(IbfFabric *fabric, const IbfSource *source,
                            const IbfReadOptions *options, GError **error)
{
    g_auto(IbfDump) dump;
    if (!ibf_dump_open(&dump, fabric, source, error))
        return false;
    dump.both_ends = dump.port_guids_only = true;
    g_autoptr(GPtrArray) far_descriptions = g_ptr_array_new();
    g_autoptr(GArray) guessed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Reader reader = {&dump, far_descriptions, guessed, .current = IBF_NONE};
    for (char *line; (line = ibf_text_line(&dump.text));) {
        if (strstr(line, "==("))
            read_row(&reader, line);
        else if (!read_heading(&reader, line))
            ibf_dump_pass_over(&dump, line);
    }
    find_peers(&reader);
    if (!dump.problems.count)
        guess_kinds(&reader);
    return ibf_dump_build(&dump, options, error);
}

const IbfFormat ibf_format_iblinkinfo = {
    .name = "iblinkinfo",
    .extension = "iblinkinfo",
    .owns_line = owns_line,
    .read = read_iblinkinfo,
    .is_dump = true,
};
