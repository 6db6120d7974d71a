#include "ibsim/formats/roots.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/text.h"

enum {
    OPENSM_LINE = 255, /* it reads the rest of a longer line as a new one */
};

typedef struct {
    const IbfFabric *fabric;
    IbfProblems *problems;
    GHashTable *switches; /* by node GUID */
    GArray *roots;
    bool *listed;   /* by node */
    json_t *absent; /* the GUIDs of no switch */
    uint32_t first_absent_line;
} Reader;

static bool is_remark(const char *line)
{
    line += strspn(line, " \t\r");
    return !*line || *line == '#';
}

/* A number as C writes it, and then anything after a blank or '#'. */
static bool parse_guid(const char *line, uint64_t *guid)
{
    char *end;
    *guid = g_ascii_strtoull(line, &end, 0);
    return end != line && (!*end || *end == '#' || g_ascii_isspace(*end));
}

static bool is_name(const IbfFabric *fabric, const char *text)
{
    return ibf_fabric_find_system(fabric, text) != IBF_NONE ||
           ibf_fabric_find_node(fabric, text) != IBF_NONE ||
           ibf_fabric_find_port(fabric, text) != IBF_NONE;
}

/* A name may hold blanks, so the whole line is tried before its first word. */
static char *name_in(const IbfFabric *fabric, const char *line)
{
    g_autofree char *name = g_strstrip(g_strdup(line));
    if (is_name(fabric, name))
        return g_steal_pointer(&name);
    char *word;
    return ibf_split_words(name, &word, 1) == 1 && is_name(fabric, word) ? g_strdup(word) : NULL;
}

static void add_root(Reader *reader, IbfNodeId node)
{
    if (!reader->listed[node])
        g_array_append_val(reader->roots, node);
    reader->listed[node] = true;
}

static void take_guid(Reader *reader, uint64_t guid, uint32_t line)
{
    const IbfNodeId node = ibf_number_index_get(reader->switches, guid);
    if (node != IBF_NONE) {
        add_root(reader, node);
        return;
    }
    if (!reader->first_absent_line)
        reader->first_absent_line = line;
    json_array_append_new(reader->absent, ibf_guid_json(guid));
}

static void take_name(Reader *reader, const char *name, uint32_t line)
{
    const IbfFabric *fabric = reader->fabric;
    GError *cause = NULL;
    IbfPortId port = ibf_fabric_resolve(fabric, name, &cause);
    if (port == IBF_NONE) {
        ibf_problems_take(reader->problems, line, &cause);
        return;
    }
    if (ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH)
        port = fabric->ports[port].peer;
    if (port == IBF_NONE || ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH)
        ibf_problems_add(reader->problems, line, "%s is neither a switch nor on one", name);
    else
        add_root(reader, fabric->ports[port].node);
}

/* OpenSM takes no names, so here a line that is not understood is the user's to put right. */
static void read_with_names(Reader *reader, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len && reader->problems->count < IBF_MAX_PROBLEMS; i++) {
        char *line = lines->pdata[i];
        if (is_remark(line))
            continue;
        g_autofree char *name = name_in(reader->fabric, line);
        uint64_t guid;
        if (!name && parse_guid(line, &guid))
            take_guid(reader, guid, i + 1);
        else if (!name && strlen(g_strstrip(line)) >= 12 && ibf_parse_hex(line, &guid))
            ibf_problems_add(reader->problems, i + 1, "a GUID needs its 0x: write 0x%s", line);
        else
            take_name(reader, name ? name : line, i + 1);
    }
}

/* Returns the line at which OpenSM stops reading, or 0. */
static uint32_t read_as_opensm(Reader *reader, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        char *line = lines->pdata[i];
        for (size_t at = 0, length = strlen(line); at < length; at += OPENSM_LINE) {
            g_autofree char *piece = g_strndup(line + at, OPENSM_LINE);
            uint64_t guid;
            if (parse_guid(piece, &guid))
                take_guid(reader, guid, i + 1);
            else if (!is_remark(piece))
                return i + 1;
        }
    }
    return 0;
}

static bool is_for_opensm(const IbfFabric *fabric, const GPtrArray *lines)
{
    bool any_guid = false;
    IBF_EACH_POINTER (const char *, text, lines) {
        g_autofree char *name = is_remark(text) ? NULL : name_in(fabric, text);
        uint64_t guid;
        if (name)
            return false;
        any_guid |= parse_guid(text, &guid);
    }
    return any_guid;
}

static void report(const Reader *reader, uint32_t stop, IbfFindings *findings)
{
    const char *file = reader->problems->file;
    const size_t absent = json_array_size(reader->absent);
    const char *first = json_string_value(json_array_get(reader->absent, 0));
    if (!reader->roots->len && !stop && !reader->problems->count) {
        if (absent)
            ibf_problems_add(reader->problems, reader->first_absent_line,
                             "the file names no root: no switch of this fabric has GUID %s%s",
                             first, absent > 1 ? ", or any of the others" : "");
        else
            ibf_problems_add(reader->problems, 1, "the file names no root");
    }
    if (reader->problems->count)
        return;
    g_autofree char *more = g_strdup_printf(" (and %zu more like it)", absent - 1);
    if (absent)
        json_object_set(ibf_findings_add(findings, IBF_SEVERITY_WARNING, "absent-root",
                                         "%s:%u: no switch of this fabric has GUID %s, so it is "
                                         "passed over, as in OpenSM%s",
                                         file, reader->first_absent_line, first,
                                         absent > 1 ? more : ""),
                        "guids", reader->absent);
    /* What OpenSM then makes of the roots that it has depends on its engine. */
    if (stop)
        json_object_set_new(
            ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "roots-cut-short",
                             "%s:%u: OpenSM stops reading at this line, which has more than %d "
                             "bytes or does not start with a GUID, and may choose roots of its "
                             "own; take the line out",
                             file, stop, OPENSM_LINE),
            "line", json_integer(stop));
}

GArray *ibf_roots_read(const IbfFabric *fabric, const char *directory, const char *path,
                       IbfFindings *findings, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, directory, path, error))
        return NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *line; (line = ibf_text_line(&text));)
        g_ptr_array_add(lines, line);
    g_autoptr(GHashTable) switches = ibf_number_table_new();
    for (IbfNodeId id = fabric->node_count; id-- > 0;)
        if (fabric->nodes[id].kind == IBF_NODE_SWITCH)
            ibf_number_index_put(switches, fabric->nodes[id].guid, id);
    g_auto(IbfProblems) problems = {.file = text.name};
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    g_autofree bool *listed = g_new0(bool, fabric->node_count);
    g_autoptr(json_t) absent = json_array();
    Reader reader = {fabric, &problems, switches, roots, listed, absent, 0};
    uint32_t stop = 0;
    if (is_for_opensm(fabric, lines))
        stop = read_as_opensm(&reader, lines);
    else
        read_with_names(&reader, lines);
    report(&reader, stop, findings);
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&roots) : NULL;
}
