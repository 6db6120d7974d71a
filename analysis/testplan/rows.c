/* Tests as CSV. Columns are found by their titles. */
#include <string.h>

#include "analysis/testplan/results.h"
#include "analysis/workload/placement.h"
#include "ibsim/base/text/csv_table.h"
#include "ibsim/base/text/names.h"

typedef enum {
    FROM,
    TO,
    MEASURED,
    ROUND,
    LID,
    ROUTE,
    COLUMNS
} Column;

enum {
    MOST_ROUNDS = 1000000
};

static const IbfCsvTitles titles[COLUMNS] = {
    [FROM] = {"from", "source", "src"},
    [TO] = {"to", "destination", "dst"},
    [MEASURED] = {"measured_gbps", "gbps", "measured_(gb/s)", "measured_(gbps)", "gb/s"},
    [ROUND] = {"round"},
    [LID] = {"lid"},
    [ROUTE] = {"route"},
};

typedef struct {
    IbfResults *results;
    IbfProblems *problems;
    uint32_t line;
    IbfCsvTable *table;
    bool warned; /* about other tables */
} Reader;

/* Only the case of one letter tells gigabytes from gigabits. */
static bool counts_bytes(const char *text, G_GNUC_UNUSED const void *data)
{
    return strstr(text, "GBp") || strstr(text, "GB/s");
}

static bool take_header(IbfCsvTable *table, const char *line, Column needed)
{
    table->required = 1U << FROM | 1U << TO | 1U << needed;
    return ibf_csv_table_take_header(table, line);
}

static const char *cell(const Reader *reader, Column column)
{
    return ibf_csv_unguard(ibf_csv_table_cell(reader->table, column));
}

static IbfPortId read_host(Reader *reader, Column column)
{
    const IbfFabric *fabric = reader->results->net->fabric;
    const char *name = cell(reader, column);
    /* Suggesting a name takes a pass over the fabric, which a file of thousands must not repeat. */
    if (reader->problems->count > IBF_MAX_PROBLEMS)
        return IBF_NONE;
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    GError *cause = NULL;
    if (!*name)
        ibf_problems_add(reader->problems, reader->line, "the cell '%s' is empty",
                         titles[column][0]);
    else if (!ibf_hosts_add_named(hosts, fabric, name, &cause))
        ibf_problems_take(reader->problems, reader->line, &cause);
    else if (hosts->len != 1)
        ibf_problems_add(reader->problems, reader->line, "'%s' has %u cabled ports; name one", name,
                         hosts->len);
    return hosts->len == 1 ? g_array_index(hosts, IbfPortId, 0) : IBF_NONE;
}

/* A spreadsheet may have saved 7 as 7.0. An empty cell is 0. */
static uint32_t read_whole(Reader *reader, Column column, uint32_t most)
{
    g_autofree char *text = g_strdelimit(g_strdup(cell(reader, column)), ",", '.');
    double value = 0;
    if (!*text || (ibf_parse_amount(text, &value) && value <= most && value == (uint32_t)value))
        return (uint32_t)value;
    ibf_problems_add(reader->problems, reader->line,
                     "the %s must be a whole number up to %u, not '%s'", titles[column][0], most,
                     cell(reader, column));
    return 0;
}

static bool read_test(Reader *reader, IbfTest *test)
{
    const IbfTestNet *net = reader->results->net;
    const uint64_t problems = reader->problems->count;
    test->from = read_host(reader, FROM);
    test->to = read_host(reader, TO);
    test->round = read_whole(reader, ROUND, MOST_ROUNDS);
    const uint32_t lid = read_whole(reader, LID, IBF_MAX_LID);
    if (test->from == IBF_NONE || test->to == IBF_NONE || reader->problems->count > problems)
        return false;
    const IbfPort *to = &net->fabric->ports[test->to];
    if (test->from == test->to)
        ibf_problems_add(reader->problems, reader->line, "a test needs two different hosts");
    else if (lid && to->lmc && (lid - to->lid) >> to->lmc)
        ibf_problems_add(reader->problems, reader->line, "%s does not have LID %u",
                         cell(reader, TO), lid);
    else if (lid && to->lmc)
        test->offset = (uint8_t)(lid - to->lid);
    if (reader->problems->count > problems)
        return false;
    const IbfDigest route = ibf_test_digest(net, test);
    if (*cell(reader, ROUTE) && !ibf_name_equal(cell(reader, ROUTE), route.text) &&
        !reader->warned) {
        reader->warned = true;
        ibf_problems_add(
            reader->problems, reader->line,
            "the plan has this test on another path than these tables give it; use the "
            "fabric and the routing options of the plan");
    }
    return true;
}

/* Is false for a test that was not run. */
static bool read_rate(Reader *reader, double *gbps)
{
    const char *text = cell(reader, MEASURED);
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(text, -1), ",", '.');
    if (g_strv_contains((const char *[]){"", "-", "n/a", "na", NULL}, plain))
        return false;
    static const char *const units[] = {"gb/s", "gb/sec", "gbps", "gbit/s", NULL};
    char *unit = strchr(plain, 'g');
    if (unit && g_strv_contains(units, unit) && !counts_bytes(text, NULL))
        *unit = '\0';
    if (strcmp(plain, "failed") != 0 && !ibf_parse_amount(g_strchomp(plain), gbps))
        ibf_problems_add(reader->problems, reader->line,
                         "the measured rate must be a number of Gb/s, 'failed' or empty, not '%s'",
                         text);
    return true;
}

/* A spreadsheet fills a cell that is too narrow with '#', which starts no comment. */
static bool take_row(IbfCsvTable *table, const char *line)
{
    return ibf_csv_table_take_row(table, line) ||
           (table->filled && table->row.count > 2 && g_str_has_prefix(line, "##") &&
            line[strspn(line, "#")] == table->row.separator);
}

bool ibf_rows_are_filled(IbfText *text)
{
    g_auto(IbfCsvTable) table = {titles, COLUMNS, .is_no_title = counts_bytes};
    for (const char *line; (line = ibf_text_line(text));) {
        if ((!table.width || strcasestr(line, "gb")) &&
            (take_header(&table, line + (*line == '#'), MEASURED) ||
             take_header(&table, line, ROUTE)))
            continue;
        /* The column may have another title by now, or neighbours of the user's own. */
        if (take_row(&table, line) &&
            (*ibf_csv_table_cell(&table, MEASURED) || table.filled - 1 > table.places[ROUTE]))
            return true;
    }
    return false;
}

bool ibf_results_read_rows(IbfResults *results, IbfText *text, GArray *tests, bool as_plan,
                           IbfProblems *problems)
{
    g_auto(IbfCsvTable) table = {titles, COLUMNS, .is_no_title = counts_bytes};
    Reader reader = {.results = results, .problems = problems, .table = &table};
    uint32_t before = results->rounds;
    for (const char *line; (line = ibf_text_line(text));) {
        reader.line = text->line;
        /* Files that were joined each bring their header, and their own rounds. */
        if ((strcasestr(line, "gb") || !table.width) &&
            take_header(&table, line + (*line == '#'), as_plan ? ROUND : MEASURED)) {
            before = results->rounds;
            continue;
        }
        if (!take_row(&table, line))
            continue;
        /* A decimal comma among commas makes a cell too many. */
        if (table.filled > table.width)
            ibf_problems_add(problems, reader.line, "%u cells, under %u titles", table.filled,
                             table.width);
        IbfTest test = {0};
        if (!read_test(&reader, &test))
            continue;
        test.round += test.round ? before : 0;
        results->rounds = MAX(results->rounds, test.round);
        if (as_plan || read_rate(&reader, &test.measured))
            g_array_append_val(tests, test);
        else
            g_array_append_val(results->not_run, test);
    }
    return table.width > 0;
}
