#include "ibsim/base/text/scan.h"
#include "ibsim/formats/dump/steps.h"

enum {
    MAX_RANGES_SHOWN = 8,
    MAX_EVIDENCE = 1000, /* lines for one finding */
};

static const struct {
    const char *code;
    IbfSeverity severity;
} oddities[IBF_ODD_KINDS] = {
    [IBF_ODD_CUT_SHORT] = {"cut-short", IBF_SEVERITY_FAULT},
    [IBF_ODD_DUPLICATE_GUID] = {"duplicate-guid", IBF_SEVERITY_FAULT},
    [IBF_ODD_DUPLICATE_LID] = {"duplicate-lid", IBF_SEVERITY_FAULT},
    [IBF_ODD_CONFLICT] = {"conflicting-links", IBF_SEVERITY_FAULT},
    [IBF_ODD_NO_LINKS] = {"no-links", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_BROKEN_RECORD] = {"broken-record", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_CHIPS_MISSING] = {"chips-missing", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_PARTLY_ACTIVE] = {"inactive-link", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_NO_ANSWER] = {"no-answer", IBF_SEVERITY_WARNING},
    [IBF_ODD_BAD_LID] = {"bad-lid", IBF_SEVERITY_WARNING},
    [IBF_ODD_NO_LID] = {"no-lid", IBF_SEVERITY_WARNING},
    [IBF_ODD_SELF_LOOP] = {"self-loop", IBF_SEVERITY_WARNING},
    [IBF_ODD_INACTIVE] = {"inactive-link", IBF_SEVERITY_WARNING},
    [IBF_ODD_DOWN] = {"link-down", IBF_SEVERITY_WARNING},
    [IBF_ODD_SILENT_PEER] = {"silent-peer", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_RATE_MISMATCH] = {"rate-mismatch", IBF_SEVERITY_WARNING},
    [IBF_ODD_COULD_BE] = {"could-be-faster", IBF_SEVERITY_WARNING},
    [IBF_ODD_NOT_FOLDED] = {"not-folded", IBF_SEVERITY_UNDETERMINED},
    [IBF_ODD_UNKNOWN_RATE] = {"unknown-rate", IBF_SEVERITY_NOTE},
    [IBF_ODD_SHARED_NAME] = {"shared-name", IBF_SEVERITY_NOTE},
    [IBF_ODD_INFERRED] = {"inferred", IBF_SEVERITY_NOTE},
    [IBF_ODD_LISTED_ONCE] = {"listed-once", IBF_SEVERITY_NOTE},
};

void ibf_dump_init(IbfDump *dump, IbfFabric *fabric, const IbfSource *source)
{
    *dump = (IbfDump){
        .fabric = fabric,
        .problems = {.file = source->name},
        .nodes = g_array_new(FALSE, FALSE, sizeof(IbfDumpNode)),
        .links = g_array_new(FALSE, FALSE, sizeof(IbfDumpLink)),
        .passed_over = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .by_guid = ibf_number_table_new(),
        .strings = g_string_chunk_new(1 << 14),
    };
}

bool ibf_dump_open(IbfDump *dump, IbfFabric *fabric, const IbfSource *source, GError **error)
{
    ibf_dump_init(dump, fabric, source);
    return ibf_text_init(&dump->text, source, error);
}

void ibf_dump_clear(IbfDump *dump)
{
    for (IbfOddTally *tally = dump->oddities; tally < dump->oddities + IBF_ODD_KINDS; tally++) {
        g_free(tally->message);
        json_decref(tally->lines);
        json_decref(tally->ports);
    }
    g_string_chunk_free(dump->strings);
    g_hash_table_unref(dump->by_guid);
    g_array_unref(dump->passed_over);
    g_array_unref(dump->links);
    g_array_unref(dump->nodes);
    ibf_problems_clear(&dump->problems);
    ibf_text_clear(&dump->text);
}

char *ibf_scan_description(char **at)
{
    char *start = ibf_skip_blanks(*at);
    char *end = *start == '"' ? strrchr(start + 1, '"') : NULL;
    if (!end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return start + 1;
}

uint32_t ibf_dump_add_node(IbfDump *dump, IbfNodeKind kind)
{
    const IbfDumpNode node = {
        .line = dump->text.line, .original = IBF_NONE, .same_as = IBF_NONE, .kind = kind};
    g_array_append_val(dump->nodes, node);
    return dump->nodes->len - 1;
}

uint32_t ibf_dump_node_by_guid(IbfDump *dump, uint64_t guid, IbfNodeKind kind)
{
    uint64_t key = guid;
    uint32_t index = ibf_number_index_get(dump->by_guid, key);
    /* Nodes of two kinds are two nodes, whatever their GUIDs. */
    if (index != IBF_NONE && ibf_dump_node(dump, index)->kind != kind) {
        key = ~guid - kind;
        index = ibf_number_index_get(dump->by_guid, key);
    }
    if (index == IBF_NONE) {
        index = ibf_dump_add_node(dump, kind);
        ibf_dump_node(dump, index)->guid = guid;
        ibf_number_index_put(dump->by_guid, key, index);
    }
    return index;
}

uint32_t ibf_dump_list_node(IbfDump *dump, uint32_t index)
{
    const IbfDumpNode first = *ibf_dump_node(dump, index);
    const uint32_t listed = first.listed ? ibf_dump_add_node(dump, first.kind) : index;
    IbfDumpNode *node = ibf_dump_node(dump, listed);
    node->id = first.id;
    node->guid = first.guid;
    node->original = first.listed ? index : IBF_NONE;
    node->line = dump->text.line;
    node->listed = true;
    return listed;
}

void ibf_dump_add_link(IbfDump *dump, IbfDumpLink *link)
{
    link->line = dump->text.line;
    const uint32_t low = MIN(link->near.number, link->far.number);
    const uint32_t high = MAX(link->near.number, link->far.number);
    if (low < 1 || high > IBF_MAX_NODE_PORTS)
        ibf_problems_add(&dump->problems, link->line, "a link joins ports 1 to %d, not port %u",
                         IBF_MAX_NODE_PORTS, low < 1 ? low : high);
    else
        g_array_append_vals(dump->links, link, 1);
}

IbfRate ibf_dump_rate(IbfDump *dump, const char *width, const char *speed)
{
    if (speed && strcmp(speed, dump->last_speed_text) != 0) {
        dump->last_speed = ibf_speed_parse(speed);
        g_strlcpy(dump->last_speed_text, speed, sizeof dump->last_speed_text);
    }
    const IbfRate rate = {.width = width ? ibf_width_parse(width) : 0,
                          .speed = (uint8_t)(speed ? dump->last_speed : IBF_SPEED_UNKNOWN)};
    const char *strange = speed && !rate.speed ? speed : width && !rate.width ? width : NULL;
    if (strange && *strange && *strange != '?')
        ibf_dump_note(dump, IBF_ODD_UNKNOWN_RATE, dump->text.line,
                      "'%s' is no width or speed that ibfab knows, so it is marked unknown",
                      strange);
    return rate;
}

uint8_t ibf_width_from_mask(uint64_t mask)
{
    return mask & 8 ? 12 : mask & 4 ? 8 : mask & 2 ? 4 : mask & 16 ? 2 : mask & 1;
}

IbfSpeed ibf_speed_from_mask(uint64_t mask)
{
    static const uint32_t bits[] = {
        [IBF_SPEED_SDR] = 1,         [IBF_SPEED_DDR] = 2,       [IBF_SPEED_QDR] = 4,
        [IBF_SPEED_FDR10] = 1 << 16, [IBF_SPEED_FDR] = 1 << 8,  [IBF_SPEED_EDR] = 1 << 9,
        [IBF_SPEED_HDR] = 1 << 10,   [IBF_SPEED_NDR] = 1 << 11, [IBF_SPEED_XDR] = 1 << 24,
    };
    IbfSpeed fastest = IBF_SPEED_UNKNOWN;
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++) {
        if (mask & bits[speed])
            fastest = speed;
        mask &= ~(uint64_t)bits[speed];
    }
    /* The low bits stay set beside a newer speed, so they mean nothing beside an unknown one. */
    return mask ? IBF_SPEED_UNKNOWN : fastest;
}

/* Has it the peer of a link in one of the formats, or the rate that a wrapped line ends in? */
static bool is_piece_of_record(const char *line)
{
    static const char *const signs[] = {"\"S-",   "\"H-",   "\"R-",     ")==>",
                                        " - SW ", " - CA ", "PortGUID:"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(line, signs[i]))
            return true;
    for (const char *at = line; (at = strstr(at, "\"[")); at++)
        if (g_ascii_isdigit(at[2]))
            return true;
    for (const char *at = line; (at = strchr(at, 'x')); at++)
        if (at > line && g_ascii_isdigit(at[-1]) && g_ascii_isupper(at[1]) &&
            strncmp(at + 2, "DR", 2) == 0)
            return true;
    return false;
}

void ibf_dump_pass_over(IbfDump *dump, char *line)
{
    line = ibf_skip_blanks(line);
    if (!*line || *line == '#')
        return;
    if (is_piece_of_record(line)) {
        ibf_dump_note(dump, IBF_ODD_BROKEN_RECORD, dump->text.line,
                      "this line tells of a node or link, but is no record, and is passed over");
        return;
    }
    g_array_append_val(dump->passed_over, dump->text.line);
    /* Attribute 0x11 is NodeInfo, the first question to the far end of a link. */
    if (strstr(line, "DR path") && strstr(line, "Attr 0x11:"))
        ibf_dump_note(
            dump, IBF_ODD_NO_ANSWER, dump->text.line,
            "a node did not answer discovery on this path, so the dump may lack it or that link");
}

bool ibf_dump_at_end(const IbfDump *dump)
{
    return !*ibf_skip_blanks(dump->text.next);
}

void ibf_dump_damaged(IbfDump *dump, const char *expected)
{
    if (!ibf_dump_at_end(dump))
        ibf_problems_add(&dump->problems, dump->text.line, "this line is damaged: expected %s",
                         expected);
    else
        ibf_dump_note(dump, IBF_ODD_CUT_SHORT, dump->text.line,
                      "the dump is cut short: its last line is not whole");
}

json_t *ibf_dump_note(IbfDump *dump, IbfOddity kind, uint32_t line, const char *format, ...)
{
    IbfOddTally *tally = &dump->oddities[kind];
    if (tally->count++ == 0) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *cause = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        tally->message = line ? g_strdup_printf("%s:%u: %s", dump->problems.file, line, cause)
                              : g_strdup_printf("%s: %s", dump->problems.file, cause);
        tally->lines = json_array();
        tally->ports = json_array();
    }
    if (line && tally->count <= MAX_EVIDENCE)
        json_array_append_new(tally->lines, json_integer(line));
    return tally->ports;
}

static const char *description_at(const IbfDump *dump, const IbfDumpEnd *end)
{
    const char *description = ibf_dump_node(dump, end->node)->description;
    return description ? description : "";
}

void ibf_dump_note_down(IbfDump *dump, const IbfDumpEnd *end)
{
    ibf_dump_note(dump, IBF_ODD_DOWN, dump->text.line,
                  "the link at port %u of '%s' is down, and is left out", end->number,
                  description_at(dump, end));
}

void ibf_dump_note_silent(IbfDump *dump, uint32_t line, const IbfDumpEnd *end)
{
    ibf_dump_note(dump, IBF_ODD_SILENT_PEER, line,
                  "port %u of '%s' is up, but its peer did not answer, and is left out",
                  end->number, description_at(dump, end));
}

static void report_passed_over(const IbfDump *dump)
{
    const uint32_t count = dump->passed_over->len;
    const uint32_t *lines = &g_array_index(dump->passed_over, uint32_t, 0);
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t next = 0;
    for (unsigned shown = 0; next < count && shown < MAX_RANGES_SHOWN; shown++) {
        const uint32_t first = next;
        while (++next < count && lines[next] == lines[next - 1] + 1)
            continue;
        g_string_append_printf(list, "%s%u", shown ? ", " : "", lines[first]);
        if (next - first > 1)
            g_string_append_printf(list, "-%u", lines[next - 1]);
    }
    if (next < count)
        g_string_append_printf(list, " and %u more", count - next);
    json_t *numbers = json_array();
    for (uint32_t i = 0; i < MIN(count, MAX_EVIDENCE); i++)
        json_array_append_new(numbers, json_integer(lines[i]));
    json_t *evidence = ibf_findings_add(dump->fabric->findings, IBF_SEVERITY_NOTE, "passed-over",
                                        "%s: passed over line%s %s, which %s no part of a dump",
                                        dump->problems.file, count > 1 ? "s" : "", list->str,
                                        count > 1 ? "are" : "is");
    json_object_set_new(evidence, "lines", numbers);
}

void ibf_dump_report(IbfDump *dump)
{
    for (IbfOddity kind = 0; kind < IBF_ODD_KINDS; kind++) {
        const IbfOddTally *tally = &dump->oddities[kind];
        if (!tally->count)
            continue;
        g_autofree char *more =
            tally->count > 1 ? g_strdup_printf(" (and %u more like it)", tally->count - 1) : NULL;
        json_t *evidence =
            ibf_findings_add(dump->fabric->findings, oddities[kind].severity, oddities[kind].code,
                             "%s%s", tally->message, more ? more : "");
        json_object_set_new(evidence, "count", json_integer(tally->count));
        if (json_array_size(tally->lines))
            json_object_set(evidence, "lines", tally->lines);
        if (json_array_size(tally->ports))
            json_object_set(evidence, "ports", tally->ports);
    }
    if (dump->passed_over->len)
        report_passed_over(dump);
}
