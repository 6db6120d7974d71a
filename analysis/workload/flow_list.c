#include "analysis/workload/flow_list.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/text/cell.h"
#include "ibsim/base/text/csv_table.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/ends.h"

enum {
    MAX_FLOWS = 1 << 22,
    COLUMNS = 3, /* source, destination and size */
};

#define MAX_BYTES 1e18

typedef struct {
    const IbfFabric *fabric;
    GHashTable *known; /* names that were resolved, as a GUID takes long to find */
    IbfProblems *problems;
    GArray *flows;
    IbfCsvRow *row;
    IbfCsvTable *table;
    bool by_titles; /* a header has other columns than the usual, or another order */
    uint32_t line, stage;
} Reader;

static const IbfCsvTitles titles[COLUMNS] = {
    {"source", "src", "from"}, {"destination", "dst", "dest", "to"}, {"size", "bytes"}};

static double unit_of(const char *unit)
{
    static const char prefixes[] = "KMGT";
    if (!*unit || ibf_name_equal(unit, "B"))
        return 1;
    const char *prefix = strchr(prefixes, g_ascii_toupper(*unit));
    const bool decimal = ibf_name_equal(unit + 1, "B");
    if (!prefix || (unit[1] && !decimal && !ibf_name_equal(unit + 1, "iB")))
        return 0;
    return pow(decimal ? 1000 : 1024, (double)(prefix - prefixes + 1));
}

bool ibf_parse_size(const char *text, double *bytes, GError **error)
{
    char *unit = NULL;
    const double number = g_ascii_isdigit(*text) ? g_ascii_strtod(text, &unit) : 0;
    *bytes = unit ? round(number * unit_of(unit)) : 0;
    /* Some write 1.500 for one thousand five hundred. */
    if (!(*bytes >= 1 && *bytes <= MAX_BYTES) ||
        (!*unit && strchr(text, '.') && !strpbrk(text, "eE") && !g_str_has_suffix(text, ".0")))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "'%s' is not a size, such as 4096, 64K, 1.5MiB or 1GB", text);
    return true;
}

static IbfPortId find_host(Reader *reader, char *name)
{
    IbfPortId port = ibf_name_index_get(reader->known, name);
    if (port != IBF_NONE)
        return port;
    GError *cause = NULL;
    port = ibf_fabric_resolve(reader->fabric, name, &cause);
    if (port == IBF_NONE) {
        ibf_problems_take(reader->problems, reader->line, &cause);
    } else if (!ibf_fabric_is_host(reader->fabric, port)) {
        ibf_problems_add(reader->problems, reader->line, "'%s' is not a cabled host", name);
        port = IBF_NONE;
    } else {
        ibf_name_index_put(reader->known, name, port);
    }
    return port;
}

static bool names_a_server(const char *cell, const void *fabric)
{
    return ibf_fabric_find_system(fabric, cell) != IBF_NONE;
}

static bool is_header(const Reader *reader, const char *word)
{
    g_autofree char *title = reader->flows->len ? NULL : g_ascii_strdown(word, -1);
    return title && g_strv_contains(titles[0], title) && !names_a_server(word, reader->fabric);
}

static void read_flow(Reader *reader, char **words, size_t count)
{
    if (count < 2 || count > 3) {
        ibf_problems_add(reader->problems, reader->line,
                         "expected SOURCE DESTINATION [SIZE], or 'stage', but found %zu word%s",
                         count, count == 1 ? "" : "s");
        return;
    }
    IbfFlow flow = {.from = find_host(reader, words[0]), .stage = reader->stage};
    flow.to = find_host(reader, words[1]);
    if (flow.from != IBF_NONE && flow.to != IBF_NONE)
        ibf_path_choose_ends(reader->fabric, words[0], &flow.from, words[1], &flow.to);
    GError *cause = NULL;
    if (count == 3 && !ibf_parse_size(words[2], &flow.bytes, &cause))
        ibf_problems_take(reader->problems, reader->line, &cause);
    if (flow.from == flow.to && flow.from != IBF_NONE)
        ibf_problems_add(reader->problems, reader->line, "%s sends to itself", words[0]);
    if (reader->flows->len == MAX_FLOWS)
        ibf_problems_add(reader->problems, reader->line, "a file may list %d flows", MAX_FLOWS);
    g_array_append_val(reader->flows, flow);
}

/* Cuts a comment off. A spreadsheet's errors start with '#' too, but are none. */
static void cut_comment(char *line)
{
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        g_autofree char *word = g_strndup(mark, strcspn(mark, " \t\r,;\""));
        const bool fills_cell = mark > line && strchr(",;", mark[-1]) && strspn(word, "#") > 2;
        if ((mark == line || strchr(" \t,;\"", mark[-1])) && !ibf_cell_is_error(word) &&
            !fills_cell) {
            *mark = '\0';
            return;
        }
    }
}

static bool check_cell(const Reader *reader, const char *cell, uint32_t place)
{
    const IbfCellUse use = place < 2 ? IBF_CELL_NAME : IBF_CELL_AMOUNT;
    return ibf_cell_is_sound(cell, use) || names_a_server(cell, reader->fabric) ||
           ibf_cell_check(reader->problems, reader->line, titles[place][0], cell, use);
}

/* False if a cell holds no value. A date may have a blank in it, so this goes by cells. */
static bool check_cells(const Reader *reader, const char *line)
{
    const char *separator = strpbrk(line, ";\t");
    reader->row->separator = (char)(separator ? *separator : strchr(line, ',') ? ',' : ' ');
    ibf_csv_row_read(reader->row, line, strlen(line));
    bool sound = true;
    for (uint32_t i = 0, place = 0; i < reader->row->count && place < COLUMNS; i++) {
        const char *cell = ibf_csv_cell(reader->row, i);
        if (!place && ibf_name_equal(cell, "stage"))
            break;
        sound &= check_cell(reader, cell, place);
        place += *cell != '\0';
    }
    /* With mixed separators, an error may have escaped that, and would hide the rest of the row. */
    const char *mark = strchr(line, '#');
    if (sound && mark && mark > line && strchr(" \t,;", mark[-1])) {
        g_autofree char *word = g_strndup(mark, strcspn(mark, " \t\r,;\""));
        sound = ibf_cell_check(reader->problems, reader->line, "cell", word, IBF_CELL_NAME);
    }
    return sound;
}

/* Among other columns, a size under an unknown title would go unread, so that is no such header. */
static bool has_unusual_columns(const IbfCsvTable *table)
{
    return (table->places[2] != IBF_NONE || table->width == 2) &&
           (table->places[0] != 0 || table->places[1] != 1 || table->width > COLUMNS);
}

/* False for a row without a destination, which may start a stage. */
static bool read_by_titles(Reader *reader, const char *line)
{
    if (!ibf_csv_table_take_row(reader->table, line))
        return true;
    char *words[COLUMNS];
    for (uint32_t place = 0; place < COLUMNS; place++)
        words[place] = ibf_csv_table_cell(reader->table, place);
    if (!*words[0] || !*words[1] || ibf_name_equal(ibf_csv_cell(&reader->table->row, 0), "stage"))
        return false;
    if (check_cell(reader, words[0], 0) && check_cell(reader, words[1], 1) &&
        check_cell(reader, words[2], 2))
        read_flow(reader, words, *words[2] ? 3 : 2);
    return true;
}

static void read_line(Reader *reader, char *line)
{
    if (reader->by_titles && read_by_titles(reader, line))
        return;
    cut_comment(line);
    const bool sound = check_cells(reader, line);
    if (!reader->by_titles && !reader->flows->len &&
        ibf_csv_table_take_header(reader->table, line) &&
        (reader->by_titles = has_unusual_columns(reader->table)))
        return;
    if (!sound || (reader->line == 1 && g_str_has_prefix(line, "sep=")))
        return;
    char *words[3];
    const size_t count = ibf_split_words(g_strdelimit(line, ",;\"", ' '), words, 3);
    if (!count || is_header(reader, words[0]))
        return;
    /* A server may be called "stage" too. */
    if (reader->by_titles && !ibf_name_equal(words[0], "stage"))
        ibf_problems_add(reader->problems, reader->line, "this flow lacks one of its ends");
    else if (!ibf_name_equal(words[0], "stage") ||
             (count > 1 && names_a_server(words[0], reader->fabric)))
        read_flow(reader, words, count);
    else if (count > 2)
        ibf_problems_add(reader->problems, reader->line, "'stage' takes at most a label");
    else if (reader->flows->len)
        reader->stage = g_array_index(reader->flows, IbfFlow, reader->flows->len - 1).stage + 1;
}

GArray *ibf_flows_read(const IbfFabric *fabric, const char *directory, const char *path,
                       GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, directory, path, error))
        return NULL;
    g_auto(IbfProblems) problems = {.file = text.name};
    g_autoptr(GHashTable) known = ibf_name_table_new(NULL, NULL);
    g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(IbfFlow));
    g_auto(IbfCsvRow) row = {0};
    g_auto(IbfCsvTable) table = {titles, COLUMNS, .required = 3, names_a_server, fabric};
    Reader reader = {fabric, known, &problems, flows, &row, .table = &table};
    for (char *line; flows->len <= MAX_FLOWS && problems.count < IBF_MAX_PROBLEMS &&
                     (line = ibf_text_line(&text));) {
        reader.line = text.line;
        read_line(&reader, line);
    }
    if (!flows->len && !problems.count)
        ibf_problems_add(&problems, 1, "the file lists no flow");
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&flows) : NULL;
}
