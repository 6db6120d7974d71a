/* Reads the node records that ibnetdiscover and ibdiagnet2 print, and ibsim's net files, which are
 * the same with most parts left out. */
#include "ibsim/formats/discovery/ibnetdiscover.h"

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/dump.h"
#include "ibsim/systems/arrow.h"

enum {
    GUID_DIGITS = 16,
    MAX_LABEL_DIGITS = 3, /* any more, and a number in parentheses is a GUID */
};

typedef struct {
    IbfDump *dump;
    GHashTable *by_id;   /* the nodes whose ids are no GUIDs */
    IbfDumpNode pending; /* what the lines above a node's header have said */
    uint32_t current;    /* the node whose ports follow, or IBF_NONE */
    uint32_t chassis;
    IbfRate usual;      /* from ibsim's width= and speed= */
    bool has_labels;    /* written by ibdiagnet2 */
    bool header_failed; /* so the port lines below it are not worth a message each */
} Reader;

static const IbfKindTag tags[] = {{"Switch", IBF_NODE_SWITCH},
                                  {"Ca", IBF_NODE_ADAPTER},
                                  {"Hca", IBF_NODE_ADAPTER},
                                  {"Rt", IBF_NODE_ROUTER},
                                  {0}};

static bool is_header(char *line)
{
    IbfNodeKind kind;
    uint32_t ports;
    return ibf_scan_kind(&line, tags, &kind) && ibf_scan_decimal(&line, &ports) &&
           ibf_scan(&line, "\"");
}

/* "[3]", and not the "[root@host ~]#" of a prompt or the "[1] 4242" of a shell's job. */
static bool is_port_line(char *line)
{
    uint32_t number;
    return ibf_scan(&line, "[") && ibf_scan_decimal(&line, &number) &&
           (!*line ||
            (ibf_scan(&line, "]") && !ibf_scan(&line, "+") && !ibf_scan_decimal(&line, &number)));
}

static bool owns_line(char *line)
{
    return is_header(line) || (is_port_line(line) && strchr(line, '"')) ||
           ibf_scan(&line, "vendid=") || ibf_scan(&line, "sysimgguid=");
}

/* Is the id "S-", "H-" or "R-" and a GUID? */
static bool parse_id(const char *id, IbfNodeKind *kind, uint64_t *guid)
{
    const char letter = g_ascii_toupper(id[0]);
    *kind = letter == 'S' ? IBF_NODE_SWITCH : letter == 'R' ? IBF_NODE_ROUTER : IBF_NODE_ADAPTER;
    return letter && strchr("SHR", letter) && id[1] == '-' && strlen(id + 2) == GUID_DIGITS &&
           ibf_parse_hex(id + 2, guid) && *guid;
}

static uint32_t find_node(Reader *reader, const char *id)
{
    IbfNodeKind kind;
    uint64_t guid;
    if (parse_id(id, &kind, &guid))
        return ibf_dump_node_by_guid(reader->dump, guid, kind);
    uint32_t index = ibf_name_index_get(reader->by_id, id);
    if (index == IBF_NONE) {
        index = ibf_dump_add_node(reader->dump, kind);
        ibf_dump_node(reader->dump, index)->id = id;
        ibf_name_index_put(reader->by_id, id, index);
    }
    return index;
}

/* "lid 7 lmc 0"; either number may be blank. */
static void scan_address(char **at, uint32_t *lid, uint32_t *lmc)
{
    char *after = *at;
    if (!ibf_scan_word(&after, "lid"))
        return;
    *at = after;
    uint32_t number;
    if (ibf_scan_lid(&after, &number) && (unsigned char)*after <= ' ') {
        *lid = number;
        *at = after;
    }
    if (ibf_scan_word(at, "lmc"))
        ibf_scan_lid(at, lmc);
}

static void read_header_comment(IbfDumpNode *node, char *at)
{
    const char *description = ibf_scan_description(&at);
    char *address = strstr(at, " lid ");
    if (address)
        scan_address(&address, &node->lid, &node->lmc);
    /* Old versions wrote the description bare, which in a net file would be a mere remark. */
    if (!description && !node->id && *ibf_skip_blanks(at) != '"') {
        static const char *const ends[] = {" enhanced port ", " base port ", " lid "};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            char *end = strstr(at, ends[i]);
            if (end)
                *end = '\0';
        }
        description = g_strstrip(at);
    }
    if (description)
        node->description = description;
}

static void read_header(Reader *reader, char *at, IbfNodeKind kind)
{
    IbfDump *dump = reader->dump;
    const IbfDumpNode pending = reader->pending;
    reader->pending = (IbfDumpNode){0};
    reader->current = IBF_NONE;
    uint32_t ports = 0;
    const char *id = ibf_scan_decimal(&at, &ports) ? ibf_scan_between(&at, '"', '"') : NULL;
    reader->header_failed = !id || !*id || !ports;
    if (reader->header_failed) {
        ibf_dump_damaged(dump, "a number of ports and an id, as in: Switch 36 \"leaf1\"");
        return;
    }
    reader->current = ibf_dump_list_node(dump, find_node(reader, id));
    IbfDumpNode *node = ibf_dump_node(dump, reader->current);
    if (node->id && node->original != IBF_NONE)
        ibf_problems_add(&dump->problems, dump->text.line, "line %u has a node \"%s\" already",
                         ibf_dump_node(dump, node->original)->line, id);
    if (!node->id && node->kind != kind)
        ibf_problems_add(&dump->problems, dump->text.line, "\"%s\" is the id of a%s %s", id,
                         node->kind == IBF_NODE_ADAPTER ? "n" : "", ibf_node_kind_name(node->kind));
    node->kind = kind;
    node->port_count = ports;
    node->guid = node->guid ? node->guid : pending.guid;
    node->system_guid = pending.system_guid;
    node->port0_guid = kind == IBF_NODE_SWITCH ? pending.port0_guid : 0;
    node->vendor_id = pending.vendor_id;
    node->device_id = pending.device_id;
    node->board = pending.board;
    node->chassis = reader->chassis;
    if (ibf_scan(&at, "#"))
        read_header_comment(node, at);
}

/* What may follow a port's number: "[ext 7]", a label in parentheses, and a GUID in them. */
static void scan_port_extras(const Reader *reader, char **at, IbfDumpEnd *end)
{
    if (ibf_scan(at, "[ext") && ibf_scan_decimal(at, &end->external))
        ibf_scan(at, "]");
    const char *first = ibf_scan_between(at, '(', ')');
    const char *second = first ? ibf_scan_between(at, '(', ')') : NULL;
    if (!first)
        return;
    const bool is_switch = ibf_dump_node(reader->dump, end->node)->kind == IBF_NODE_SWITCH;
    const bool may_be_label =
        strlen(first) <= MAX_LABEL_DIGITS && (is_switch || reader->has_labels);
    if (second)
        ibf_parse_hex(second, &end->guid);
    if (second || may_be_label || !ibf_parse_hex(first, &end->guid))
        end->label = *first && (is_switch || second || may_be_label) ? first : NULL;
}

/* ibsim's "w=2" and "s=4" are masks, and "e=" is one of extended speeds. */
static bool read_option(char *word, IbfRate *rate)
{
    if (!word[0] || word[1] != '=')
        return false;
    const uint64_t mask = g_ascii_strtoull(word + 2, NULL, 0);
    if (word[0] == 'w')
        rate->width = ibf_width_from_mask(mask);
    else if ((word[0] == 's' || word[0] == 'e') && mask)
        rate->speed =
            MAX(rate->speed, (uint8_t)ibf_speed_from_mask(mask << (word[0] == 'e' ? 8 : 0)));
    return true;
}

/* "4xHDR", among other words. Options count only where it is missing. */
static void read_rate(Reader *reader, char *at, IbfRate *rate)
{
    for (char *word; (word = ibf_scan_token(&at));) {
        const size_t digits = strspn(word, "0123456789?");
        if (read_option(word, rate) || !digits ||
            (g_ascii_tolower(word[digits]) != 'x' && word[0] != '?'))
            continue;
        const size_t length = digits + (g_ascii_tolower(word[digits]) == 'x');
        char width[8];
        g_strlcpy(width, word, MIN(length + 1, sizeof width));
        *rate = ibf_dump_rate(reader->dump, width, word + length);
        return;
    }
}

static void read_port(Reader *reader, char *at)
{
    IbfDump *dump = reader->dump;
    if (reader->current == IBF_NONE) {
        if (!reader->header_failed)
            ibf_problems_add(&dump->problems, dump->text.line,
                             "this port belongs to no node: its 'Switch' or 'Ca' line is missing");
        reader->header_failed = true;
        return;
    }
    IbfDumpLink link = {.near.node = reader->current, .far.number = 1};
    const char *id = NULL;
    if (ibf_scan(&at, "[") && ibf_scan_decimal(&at, &link.near.number) && ibf_scan(&at, "]")) {
        scan_port_extras(reader, &at, &link.near);
        id = ibf_scan_between(&at, '"', '"');
    }
    const bool numbered = id && ibf_scan(&at, "[");
    if (!id || !*id || (!numbered && !ibf_dump_node(dump, reader->current)->id) ||
        (numbered && !(ibf_scan_decimal(&at, &link.far.number) && ibf_scan(&at, "]")))) {
        ibf_dump_damaged(dump, "a port and its peer, as in: [3] \"leaf1\"[7]");
        return;
    }
    link.far.node = find_node(reader, id);
    scan_port_extras(reader, &at, &link.far);
    char *comment = strchr(at, '#');
    if (comment)
        *comment++ = '\0';
    read_rate(reader, at, &link.rate);
    if (comment) {
        scan_address(&comment, &link.near.lid, &link.near.lmc);
        const char *description = ibf_scan_description(&comment);
        IbfDumpNode *peer = ibf_dump_node(dump, link.far.node);
        if (!peer->description && !peer->listed)
            peer->description = description;
        /* Without a description, the one LID on a switch's line is its peer's. */
        if (!description && ibf_dump_node(dump, reader->current)->kind == IBF_NODE_SWITCH) {
            link.far.lid = link.near.lid;
            link.near.lid = 0;
        }
        scan_address(&comment, &link.far.lid, &link.far.lmc);
        read_rate(reader, comment, &link.rate);
    }
    link.rate = ibf_rate_or(link.rate, reader->usual);
    ibf_dump_add_link(dump, &link);
}

/* The remark of ibnetdiscover -g on a switch: "# ISR9288 Line 3 Chip 1". */
static const char *scan_board(Reader *reader, char *at)
{
    for (char *word; (word = ibf_scan_token(&at));) {
        uint32_t slot, chip;
        if ((strcmp(word, "Line") == 0 || strcmp(word, "Spine") == 0) &&
            ibf_scan_decimal(&at, &slot) && ibf_scan_word(&at, "Chip") &&
            ibf_scan_decimal(&at, &chip)) {
            g_autofree char *board = g_strdup_printf("%c%u/U%u", word[0], slot, chip);
            return g_string_chunk_insert(reader->dump->strings, board);
        }
    }
    return NULL;
}

static bool scan_setting(char **at, const char *key, uint64_t *value)
{
    char *after = *at;
    if (!ibf_scan(&after, key))
        return false;
    ibf_scan(&after, "s"); /* ibsim has "hcaguids" and "switchguids" */
    if (!ibf_scan(&after, "="))
        return false;
    /* One that was edited by hand into no number is as good as unknown. */
    if (!ibf_scan_hex(&after, value))
        *value = 0;
    *at = after;
    return true;
}

static bool read_setting(Reader *reader, char *at)
{
    IbfDumpNode *pending = &reader->pending;
    uint64_t value;
    if (scan_setting(&at, "vendid", &value)) {
        pending->vendor_id = (uint32_t)value;
    } else if (scan_setting(&at, "devid", &value)) {
        pending->device_id = (uint32_t)value;
    } else if (scan_setting(&at, "switchguid", &pending->guid)) {
        if (ibf_scan(&at, "("))
            ibf_scan_hex(&at, &pending->port0_guid);
        pending->board = scan_board(reader, at);
    } else if (ibf_scan(&at, "width=")) {
        reader->usual.width = ibf_width_from_mask(g_ascii_strtoull(at, NULL, 0));
    } else if (ibf_scan(&at, "speed=")) {
        reader->usual.speed = (uint8_t)ibf_speed_from_mask(g_ascii_strtoull(at, NULL, 0));
    } else if (ibf_scan(&at, "speedext=")) {
        const uint8_t speed = (uint8_t)ibf_speed_from_mask(g_ascii_strtoull(at, NULL, 0) << 8);
        reader->usual.speed = speed ? speed : reader->usual.speed;
    } else if (!scan_setting(&at, "sysimgguid", &pending->system_guid) &&
               !scan_setting(&at, "caguid", &pending->guid) &&
               !scan_setting(&at, "hcaguid", &pending->guid) &&
               !scan_setting(&at, "rtguid", &pending->guid)) {
        return false;
    }
    reader->current = IBF_NONE;
    return true;
}

static bool read_heading(Reader *reader, char *at)
{
    if (ibf_scan(&at, "Non-Chassis Nodes")) {
        reader->chassis = 0;
        return true;
    }
    return ibf_scan(&at, "Hostname:") || ibf_scan(&at, "DR path ") ||
           (ibf_scan_word(&at, "Chassis") && ibf_scan_decimal(&at, &reader->chassis));
}

/* Passing these over would lose nodes or cables. */
static bool is_composition(char *at)
{
    return ibf_scan(&at, "@[") || ibf_scan(&at, "module=") ||
           (ibf_scan_word(&at, "include") && ibf_scan(&at, "\""));
}

static void read_line(Reader *reader, char *line)
{
    char *at = ibf_skip_blanks(line), *rest = at;
    IbfNodeKind kind;
    if (*at == '#')
        reader->has_labels |= strstr(at, "IBDIAG") != NULL;
    else if (is_port_line(at))
        read_port(reader, at);
    else if (ibf_scan_kind(&rest, tags, &kind) && !g_ascii_isalpha(*ibf_skip_blanks(rest)) &&
             *rest != ':')
        read_header(reader, rest, kind);
    else if (is_composition(at))
        ibf_problems_add(&reader->dump->problems, reader->dump->text.line,
                         "ibsim's include, module and @alias lines are not supported; give the "
                         "output of ibnetdiscover on that simulation");
    else if (*at && !read_setting(reader, at) && !read_heading(reader, at))
        ibf_dump_pass_over(reader->dump, at);
}

/* A GUID tells what kind of node is missing, and the dump is read as cut short. A name does not. */
static void check_ids(IbfDump *dump)
{
    bool any_guid = false;
    IBF_EACH (const IbfDumpNode *, node, dump->nodes) {
        any_guid |= !node->id;
        if (node->id && !node->listed)
            ibf_problems_add(&dump->problems, node->line,
                             "there is no node \"%s\": it is misspelt, or the file is cut short",
                             node->id);
    }
    dump->both_ends = any_guid;
    dump->handwritten = !any_guid;
}

static bool read_ibnetdiscover(IbfFabric *fabric, const IbfSource *source,
                               const IbfReadOptions *options, GError **error)
{
    g_auto(IbfDump) dump;
    if (!ibf_dump_open(&dump, fabric, source, error))
        return false;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.dump = &dump, .by_id = by_id, .current = IBF_NONE};
    for (char *line; (line = ibf_text_line(&dump.text));)
        read_line(&reader, line);
    check_ids(&dump);
    return ibf_dump_build(&dump, options, error);
}

const IbfFormat ibf_format_ibnetdiscover = {
    .name = "ibnetdiscover",
    .extension = "net",
    .owns_line = owns_line,
    .read = read_ibnetdiscover,
    .is_dump = true,
    .write = ibf_ibnetdiscover_write,
    .keyed_by_guid = true,
};
