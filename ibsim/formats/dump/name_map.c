/* The node-name-map of infiniband-diags: a GUID and a name on each line. */
#include "ibsim/base/text/scan.h"
#include "ibsim/formats/dump/steps.h"

/* A name without quotes runs up to a comment. Returns NULL if there is none. */
static char *scan_name(char *at)
{
    char *name = ibf_scan_between(&at, '"', '"');
    if (!name) {
        name = ibf_skip_blanks(at);
        if (*name == '"')
            return NULL;
        name[strcspn(name, "#")] = '\0';
    }
    return *g_strstrip(name) ? name : NULL;
}

/* Returns how many lines are no entry; `first` is the first of them. */
static uint32_t read_entries(IbfText *text, GHashTable *names, uint32_t *first)
{
    uint32_t bad = 0;
    for (char *line; (line = ibf_text_line(text));) {
        char *at = ibf_skip_blanks(line);
        if (!*at || *at == '#')
            continue;
        const bool prefixed = ibf_hex_prefix(at);
        const char *start = at;
        uint64_t guid = 0;
        const bool has_guid = ibf_scan_hex(&at, &guid) && (prefixed || at - start >= 12);
        at += has_guid && (*at == ',' || *at == ';');
        char *name = has_guid ? scan_name(at) : NULL;
        if (name)
            g_hash_table_insert(names, GSIZE_TO_POINTER(guid), name);
        else if (bad++ == 0)
            *first = text->line;
    }
    return bad;
}

static bool rename_node(IbfDump *dump, uint32_t index, uint64_t guid, GHashTable *names)
{
    const char *name = guid ? g_hash_table_lookup(names, GSIZE_TO_POINTER(guid)) : NULL;
    if (name)
        ibf_dump_node(dump, index)->description = g_string_chunk_insert(dump->strings, name);
    return name != NULL;
}

/* A map holds node GUIDs. Some dumps have only port GUIDs, and adapters have long numbered their
 * ports on from the node's GUID. */
static bool rename_by_port(IbfDump *dump, const IbfDumpEnd *end, GHashTable *names)
{
    const uint64_t node_guid = end->guid - end->number;
    return end->guid && ibf_dump_node(dump, end->node)->kind != IBF_NODE_SWITCH &&
           (rename_node(dump, end->node, end->guid, names) ||
            (dump->port_guids_only && ibf_number_index_get(dump->by_guid, node_guid) == IBF_NONE &&
             rename_node(dump, end->node, node_guid, names)));
}

static bool rename_all(IbfDump *dump, GHashTable *names)
{
    bool any = false;
    for (guint i = 0; dump->port_guids_only && i < 2 * dump->links->len; i++)
        any |= rename_by_port(dump, ibf_dump_end(dump, i), names);
    for (uint32_t index = 0; index < dump->nodes->len; index++)
        any |= rename_node(dump, index, ibf_dump_node(dump, index)->guid, names);
    return any;
}

bool ibf_dump_apply_names(IbfDump *dump, const IbfReadOptions *options, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, options->directory, options->node_names, error))
        return false;
    g_autoptr(GHashTable) names = ibf_number_table_new();
    uint32_t first_bad = 0;
    const uint32_t bad = read_entries(&text, names, &first_bad);
    if (bad && !g_hash_table_size(names))
        return ibf_set_error(
            error, IBF_ERROR_INPUT,
            "%s:%u: this is not a node-name-map, whose lines read: 0xGUID \"name\"", text.name,
            first_bad);
    IbfFindings *findings = dump->fabric->findings;
    if (bad)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "name-map",
                         "%s:%u: passed over %u line%s without a GUID and a name", text.name,
                         first_bad, bad, bad > 1 ? "s" : "");
    if (!rename_all(dump, names))
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "name-map", "%s names no node of %s",
                         text.name, dump->problems.file);
    return true;
}
