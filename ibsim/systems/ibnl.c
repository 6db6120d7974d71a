#include "ibsim/systems/ibnl.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/systems/arrow.h"

enum {
    MAX_WORDS = 256
};

typedef struct {
    IbfNetlist *netlist;
    IbfProblems *problems;
    uint32_t line;
    IbfBoard *board;  /* the one being read */
    const char *part; /* the one that wires start from */
    bool part_is_bad; /* so its wires need no messages of their own */
} Reader;

static const char *keep(const Reader *reader, const char *text)
{
    return ibf_pool_keep(reader->netlist->pool, text);
}

static void read_board(Reader *reader, char **names, bool top)
{
    IbfNetlist *netlist = reader->netlist;
    reader->board = ibf_netlist_add_board(netlist);
    reader->part = NULL;
    reader->part_is_bad = false;
    if (top && netlist->top)
        ibf_problems_add(reader->problems, reader->line, "a second TOPSYSTEM; a file defines one");
    else if (top)
        netlist->top = reader->board;
    if (!*names)
        ibf_problems_add(reader->problems, reader->line, "the system has no name");

    g_autofree char *joined = g_strjoinv(",", names);
    g_auto(GStrv) list = g_strsplit(joined, ",", -1);
    for (char **name = list; *name; name++) {
        if (**name && top)
            g_ptr_array_add(netlist->names, g_strdup(*name));
        else if (**name && !ibf_netlist_name_board(netlist, reader->board, *name))
            ibf_problems_add(reader->problems, reader->line, "'%s' is defined twice", *name);
    }
}

static bool parse_chip(char **words, size_t count, IbfPart *part)
{
    if (count != 5 || !ibf_parse_decimal(words[2], UINT32_MAX, &part->port_count))
        return false;
    part->kind = ibf_name_equal(words[1], "SW") ? IBF_NODE_SWITCH : IBF_NODE_ADAPTER;
    part->device_id = ibf_device_id(words[3]);
    return part->kind == IBF_NODE_SWITCH || ibf_name_equal(words[1], "CA") ||
           ibf_name_equal(words[1], "HCA");
}

static void read_part(Reader *reader, char **words, size_t count, bool chip)
{
    IbfPart part = {.name = keep(reader, words[count - 1]), .line = reader->line};
    reader->part_is_bad = chip ? !parse_chip(words, count, &part) : count != 3;
    if (reader->part_is_bad) {
        ibf_problems_add(reader->problems, reader->line, "expected '%s'",
                         chip ? "NODE SW|CA PORTS DEVICE NAME" : "SUBSYSTEM BOARD NAME");
        return;
    }
    part.board = chip ? NULL : keep(reader, words[1]);
    reader->part = part.name;
    g_array_append_val(reader->board->parts, part);
}

static void read_wire(Reader *reader, char **words, size_t count)
{
    IbfWire wire = {
        .from_part = reader->part,
        .from = keep(reader, words[0]),
        .to_part = count == 4 ? keep(reader, words[2]) : NULL,
        .to = keep(reader, words[count - 1]),
        .line = reader->line,
    };
    GError *cause = NULL;
    if (reader->part_is_bad)
        return;
    if (!reader->part)
        ibf_problems_add(reader->problems, reader->line, "a wire before any NODE or SUBSYSTEM");
    else if (count != 3 && count != 4)
        ibf_problems_add(reader->problems, reader->line,
                         "expected 'PORT -> CONNECTOR' or 'PORT -> NAME PORT'");
    else if (!ibf_arrow_parse(words[1], &wire.rate, &cause))
        ibf_problems_take(reader->problems, reader->line, &cause);
    else
        g_array_append_val(reader->board->wires, wire);
}

static void read_config(const Reader *reader, const char *config)
{
    GArray *parts = reader->board->parts;
    IbfPart *part = parts->len ? &g_array_index(parts, IbfPart, parts->len - 1) : NULL;
    if (part && part->board && !part->config)
        part->config = keep(reader, config);
    else
        ibf_problems_add(reader->problems, reader->line, "CFG: belongs once under a SUBSYSTEM");
}

/* "chip=text" */
static void read_attribute(const Reader *reader, char **words)
{
    g_autofree char *path = g_strjoinv("", words);
    char *text = strchr(path, '=');
    *text++ = '\0';
    const char *earlier = g_hash_table_lookup(reader->netlist->attributes, path);
    g_autofree char *all = earlier ? g_strconcat(earlier, ",", text, NULL) : g_strdup(text);
    g_hash_table_insert(reader->netlist->attributes, g_steal_pointer(&path),
                        (char *)keep(reader, all));
}

static void read_line(Reader *reader, char **words, size_t count)
{
    const bool top = ibf_name_equal(words[0], "TOPSYSTEM");
    if (count > 1 && ibf_is_arrow(words[1])) {
        read_wire(reader, words, count);
    } else if (top || ibf_name_equal(words[0], "SYSTEM")) {
        read_board(reader, words + 1, top);
    } else if (!reader->board) {
        ibf_problems_add(reader->problems, reader->line, "expected SYSTEM or TOPSYSTEM, not '%s'",
                         words[0]);
    } else if (ibf_name_equal(words[0], "NODE") || ibf_name_equal(words[0], "SUBSYSTEM")) {
        read_part(reader, words, count, ibf_name_equal(words[0], "NODE"));
    } else if (g_ascii_strncasecmp(words[0], "CFG:", 4) == 0) {
        g_autofree char *config = g_strjoinv(" ", words);
        read_config(reader, config + 4);
    } else if (reader->board == reader->netlist->top &&
               (strchr(words[0], '=') || (count > 1 && words[1][0] == '='))) {
        read_attribute(reader, words);
    } else {
        ibf_problems_add(reader->problems, reader->line,
                         "expected NODE, SUBSYSTEM or a wire with spaces round its arrow, not '%s'",
                         words[0]);
    }
}

bool ibf_ibnl_read(IbfNetlist *netlist, const IbfSource *source, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_init(&text, source, error))
        return false;
    g_auto(IbfProblems) problems = {.file = source->name};
    Reader reader = {.netlist = netlist, .problems = &problems};
    netlist->default_rate = IBF_BASIC_RATE;
    for (char *line; (line = ibf_text_line(&text));) {
        char *words[MAX_WORDS + 1];
        const size_t count = ibf_split_words(line, words, MAX_WORDS);
        reader.line = text.line;
        words[MIN(count, MAX_WORDS)] = NULL;
        if (count > MAX_WORDS)
            ibf_problems_add(&problems, text.line, "more than %d words on a line", MAX_WORDS);
        else if (count)
            read_line(&reader, words, count);
    }
    if (!netlist->top)
        ibf_problems_add(&problems, text.line, "the file has no TOPSYSTEM");
    return ibf_problems_check(&problems, error);
}
