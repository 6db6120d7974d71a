/* A cabling sheet as text, with commas, semicolons, tabs or bars between its cells. */
#include <string.h>

#include "ibsim/base/text/csv.h"
#include "ibsim/formats/format.h"
#include "ibsim/formats/sheet/reader.h"

typedef struct {
    IbfCsvRow row;
    char *cells[IBF_MAX_COLUMNS];
    uint32_t count;
    uint32_t line; /* where it starts */
} Row;

/* False at the end of the text. If a quote was never closed there, row->line is not 0. */
static bool next_row(Row *row, IbfText *text)
{
    const char *line = ibf_text_line(text);
    row->line = line ? text->line : 0;
    bool whole = line && ibf_csv_row_read(&row->row, line, strlen(line));
    while (!whole && (line = ibf_text_line(text)))
        whole = ibf_csv_row_read_on(&row->row, line, strlen(line));
    row->count = MIN(row->row.count, IBF_MAX_COLUMNS);
    for (uint32_t i = 0; i < row->count; i++)
        row->cells[i] = ibf_csv_cell(&row->row, i);
    return whole;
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
        Row row = {.row.separator = *separator};
        IbfColumns columns;
        unsigned rows = 0;
        while (next_row(&row, &head))
            rows += rows ? row.count > (uint32_t)columns.ends[1].device
                         : ibf_columns_find(&columns, (const char *const *)row.cells, row.count);
        ibf_csv_row_clear(&row.row);
        if (rows > *score) {
            *score = rows;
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
static bool swallows_rows(const char *cell, char separator, size_t widest)
{
    size_t separators = 0;
    for (const char *c = strchr(cell, '\n'); c && *c; c++)
        separators += *c == separator;
    return separators >= 3 && separators + 1 >= widest;
}

static bool read_csv(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                     GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_init(&text, source, error))
        return false;
    g_autoptr(IbfSheet) sheet = ibf_sheet_new(fabric, options->catalogue, source->name);
    unsigned score;
    Row row = {.row.separator = find_separator(source, &score)};
    for (size_t widest = 0; next_row(&row, &text); widest = MAX(widest, row.count)) {
        for (size_t i = 0; i < row.count; i++)
            if (swallows_rows(row.cells[i], row.row.separator, widest))
                ibf_problems_add(&sheet->plan.problems, row.line,
                                 "a quote opens here, and is not closed until a later row");
        ibf_sheet_add_row(sheet, row.cells, row.count, row.line);
    }
    ibf_csv_row_clear(&row.row);
    if (row.line)
        ibf_problems_add(&sheet->plan.problems, row.line,
                         "a quote opens here, and is never closed");
    return ibf_sheet_build(sheet, error);
}

static bool write_csv(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                      GError **error G_GNUC_UNUSED)
{
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_SHEET, losses);
    g_autoptr(GPtrArray) cells = ibf_sheet_cells(&boxes);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < cells->len; i++) {
        ibf_csv_append_text(text, cells->pdata[i]);
        g_string_append_c(text, (i + 1) % IBF_SHEET_COLUMNS ? ',' : '\n');
    }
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
