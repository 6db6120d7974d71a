/* A cabling sheet as text, with commas, semicolons, tabs or bars between its cells. */
#include <string.h>

#include "ibsim/base/text/csv.h"
#include "ibsim/formats/format.h"
#include "ibsim/formats/sheet/columns.h"
#include "ibsim/formats/sheet/sheet.h"

typedef struct Rows Rows;

struct Rows {
    void (*take)(Rows *rows, char **cells, size_t count);
    uint32_t line; /* where the row starts */
    char separator;

    IbfSheet *sheet;
    size_t widest;

    IbfColumns columns; /* while looking for the separator */
    unsigned score;
};

/* False if the last row opens a quote that is never closed. */
static bool parse(Rows *rows, IbfText *text)
{
    g_auto(IbfCsvRow) row = {.separator = rows->separator};
    for (const char *line; (line = ibf_text_line(text));) {
        rows->line = text->line;
        bool whole = ibf_csv_row_read(&row, line, strlen(line));
        while (!whole && (line = ibf_text_line(text)))
            whole = ibf_csv_row_read_on(&row, line, strlen(line));
        if (!whole)
            return false;
        char *cells[IBF_MAX_COLUMNS];
        const uint32_t count = MIN(row.count, IBF_MAX_COLUMNS);
        for (uint32_t i = 0; i < count; i++)
            cells[i] = ibf_csv_cell(&row, i);
        rows->take(rows, cells, count);
    }
    return true;
}

static void score_row(Rows *rows, char **cells, size_t count)
{
    if (!rows->score)
        rows->score = ibf_columns_find(&rows->columns, (const char *const *)cells, count);
    else
        rows->score += count > (size_t)rows->columns.ends[1].device;
}

/* The separator under which the file's head has a header, and the most rows that fit it. */
static char find_separator(const IbfSource *source, unsigned *score)
{
    char best = ',';
    *score = 0;
    for (const char *separator = IBF_CSV_SEPARATORS; *separator; separator++) {
        g_auto(IbfText) head;
        ibf_text_init_head(&head, source);
        /* ibdiagnet's database holds a table of links among its others. */
        if (!strchr(head.buffer, *separator) || strstr(head.buffer, "START_NODES") ||
            strstr(head.buffer, "START_LINKS"))
            continue;
        Rows rows = {.take = score_row, .separator = *separator};
        parse(&rows, &head);
        if (rows.score > *score) {
            *score = rows.score;
            best = *separator;
        }
    }
    return best;
}

static unsigned recognise(IbfText *head G_GNUC_UNUSED, const IbfSource *source)
{
    unsigned score;
    find_separator(source, &score);
    return score;
}

/* A stray quote runs on to the next one, and would take the cables between them along. */
static bool swallows_rows(const Rows *rows, const char *cell)
{
    size_t separators = 0;
    for (const char *c = strchr(cell, '\n'); c && *c; c++)
        separators += *c == rows->separator;
    return separators >= 3 && separators + 1 >= rows->widest;
}

static void read_row(Rows *rows, char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (swallows_rows(rows, cells[i]))
            ibf_problems_add(ibf_sheet_problems(rows->sheet), rows->line,
                             "a quote opens here, and is not closed until a later row");
    rows->widest = MAX(rows->widest, count);
    ibf_sheet_add_row(rows->sheet, cells, count, rows->line);
}

static bool read_csv(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                     GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_init(&text, source, error))
        return false;
    g_autoptr(IbfSheet) sheet = ibf_sheet_new(fabric, options->catalogue, source->name);
    unsigned score;
    Rows rows = {.take = read_row, .separator = find_separator(source, &score), .sheet = sheet};
    if (!parse(&rows, &text))
        ibf_problems_add(ibf_sheet_problems(sheet), rows.line,
                         "a quote opens here, and is never closed");
    return ibf_sheet_build(sheet, error);
}

static void write_row(void *text, uint32_t number G_GNUC_UNUSED, const char *const *cells)
{
    for (size_t i = 0; i < IBF_SHEET_COLUMNS; i++) {
        ibf_csv_append_text(text, cells[i]);
        g_string_append_c((GString *)text, i + 1 < IBF_SHEET_COLUMNS ? ',' : '\n');
    }
}

static bool write_csv(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ibf_sheet_write(fabric, losses, write_row, text);
    fwrite(text->str, 1, text->len, stream);
    return true;
}

const IbfFormat ibf_format_csv = {
    .name = "csv",
    .extension = "csv",
    .recognise = recognise,
    .read = read_csv,
    .write = write_csv,
};
