/* Tests as CSV. Columns are found by their titles. */
#include <string.h>

#include "analysis/workload/placement.h"
#include "commands/field/results.h"
#include "ibsim/base/text/csv.h"
#include "ibsim/base/text/names.h"
#include "report/testplan.h"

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

static const char *const titles[COLUMNS][6] = {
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
    char separator;
    uint32_t column[COLUMNS];
    guint width;
    const GPtrArray *cells;
    bool warned; /* about other tables */
} Reader;

/* Only the case of one letter tells gigabytes from gigabits. */
static bool counts_bytes(const char *text)
{
    return strstr(text, "GBp") || strstr(text, "GB/s");
}

static bool read_header(Reader *reader, const char *line, Column needed)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_autoptr(GPtrArray) cells = ibf_csv_split(line, *separator);
        Reader found = *reader;
        found.separator = *separator;
        found.width = cells->len;
        memset(found.column, 0xFF, sizeof found.column);
        for (guint i = cells->len; i-- > 0;) {
            g_autofree char *title = g_strdelimit(g_ascii_strdown(cells->pdata[i], -1), " -", '_');
            for (Column c = 0; c < COLUMNS && !counts_bytes(cells->pdata[i]); c++)
                found.column[c] = g_strv_contains(titles[c], title) ? i : found.column[c];
        }
        if (found.column[FROM] != IBF_NONE && found.column[TO] != IBF_NONE &&
            found.column[needed] != IBF_NONE) {
            *reader = found;
            return true;
        }
    }
    return false;
}

static const char *cell(const Reader *reader, Column column)
{
    const uint32_t index = reader->column[column];
    return index < reader->cells->len ? ibf_csv_unguard(reader->cells->pdata[index]) : "";
}

static IbfPortId read_host(Reader *reader, Column column)
{
    const IbfFabric *fabric = reader->results->bed->fabric;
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
    const IbfTestBed *bed = reader->results->bed;
    const uint64_t problems = reader->problems->count;
    test->from = read_host(reader, FROM);
    test->to = read_host(reader, TO);
    test->round = read_whole(reader, ROUND, MOST_ROUNDS);
    const uint32_t lid = read_whole(reader, LID, IBF_MAX_LID);
    if (test->from == IBF_NONE || test->to == IBF_NONE || reader->problems->count > problems)
        return false;
    const IbfPort *to = &bed->fabric->ports[test->to];
    if (test->from == test->to)
        ibf_problems_add(reader->problems, reader->line, "a test needs two different hosts");
    else if (lid && to->lmc && (lid - to->lid) >> to->lmc)
        ibf_problems_add(reader->problems, reader->line, "%s does not have LID %u",
                         cell(reader, TO), lid);
    else if (lid && to->lmc)
        test->offset = (uint8_t)(lid - to->lid);
    if (reader->problems->count > problems)
        return false;
    char route[16];
    g_snprintf(route, sizeof route, IBF_ROUTE_FORMAT, ibf_test_digest(bed, test));
    if (*cell(reader, ROUTE) && !ibf_name_equal(cell(reader, ROUTE), route) && !reader->warned) {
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
    if (unit && g_strv_contains(units, unit) && !counts_bytes(text))
        *unit = '\0';
    if (strcmp(plain, "failed") != 0 && !ibf_parse_amount(g_strchomp(plain), gbps))
        ibf_problems_add(reader->problems, reader->line,
                         "the measured rate must be a number of Gb/s, 'failed' or empty, not '%s'",
                         text);
    return true;
}

/* Is false if all cells are empty. A decimal comma among commas makes a cell too many. */
static bool has_cells(Reader *reader)
{
    guint count = reader->cells->len;
    while (count > 0 && !*(const char *)reader->cells->pdata[count - 1])
        count--;
    if (count > reader->width)
        ibf_problems_add(reader->problems, reader->line, "%u cells, under %u titles", count,
                         reader->width);
    return count > 0;
}

/* An error cell of a spreadsheet, such as #N/A or #REF!, starts as a comment does. */
static bool is_comment(const char *line, char separator)
{
    if (*line != '#')
        return false;
    g_autoptr(GPtrArray) cells = ibf_csv_split(line, separator);
    return cells->len < 3 || !g_regex_match_simple("^#(#+|[^\\s\\da-z#][^\\sa-z]*)$",
                                                   cells->pdata[0], G_REGEX_RAW, 0);
}

bool ibf_rows_are_filled(IbfText *text)
{
    Reader reader = {0};
    for (const char *line; (line = ibf_text_line(text));) {
        if ((!reader.separator || strcasestr(line, "gb")) &&
            (read_header(&reader, line + (*line == '#'), MEASURED) ||
             read_header(&reader, line, ROUTE)))
            continue;
        if (!reader.separator || is_comment(line, reader.separator))
            continue;
        /* The column may have another title by now, or neighbours of the user's own. */
        const uint32_t route = reader.column[ROUTE];
        g_autoptr(GPtrArray) cells = ibf_csv_split(line, reader.separator);
        for (guint i = 0; i < cells->len; i++)
            if (*(const char *)cells->pdata[i] && (i == reader.column[MEASURED] || i > route))
                return true;
    }
    return false;
}

bool ibf_results_read_rows(IbfResults *results, IbfText *text, GArray *tests, bool as_plan,
                           IbfProblems *problems)
{
    Reader reader = {.results = results, .problems = problems};
    uint32_t before = results->rounds;
    for (const char *line; (line = ibf_text_line(text));) {
        reader.line = text->line;
        /* Files that were joined each bring their header, and their own rounds. */
        if ((strcasestr(line, "gb") || !reader.separator) &&
            read_header(&reader, line + (*line == '#'), as_plan ? ROUND : MEASURED)) {
            before = results->rounds;
            continue;
        }
        if (!reader.separator || is_comment(line, reader.separator))
            continue;
        g_autoptr(GPtrArray) cells = ibf_csv_split(line, reader.separator);
        reader.cells = cells;
        IbfTest test = {0};
        if (!has_cells(&reader) || !read_test(&reader, &test))
            continue;
        test.round += test.round ? before : 0;
        results->rounds = MAX(results->rounds, test.round);
        if (as_plan || read_rate(&reader, &test.measured))
            g_array_append_val(tests, test);
        else
            g_array_append_val(results->not_run, test);
    }
    return reader.separator != '\0';
}
