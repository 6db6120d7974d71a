/* A cabling sheet as text, with commas, semicolons, tabs or bars between its cells. */
#include <csv.h>
#include <string.h>

#include "ibsim/base/field.h"
#include "ibsim/formats/format.h"
#include "ibsim/formats/sheet/columns.h"
#include "ibsim/formats/sheet/sheet.h"

#define SEPARATORS ",;\t|"

typedef struct Rows Rows;

struct Rows {
    void (*take)(Rows *rows, char **cells, size_t count);
    GString *text; /* the row's cells, one after the other */
    GPtrArray *cells;
    size_t count;
    uint32_t line; /* where the row starts */
    char separator;

    IbfSheet *sheet;
    size_t widest;

    IbfColumns columns; /* while looking for the separator */
    unsigned score;
};

static void end_cell(void *data, size_t size, void *context)
{
    Rows *rows = context;
    if (rows->count == IBF_MAX_COLUMNS)
        return;
    g_string_append_c(g_string_append_len(rows->text, size ? data : "", (gssize)size), '\0');
    rows->count++;
}

static void end_row(int terminator G_GNUC_UNUSED, void *context)
{
    Rows *rows = context;
    g_ptr_array_set_size(rows->cells, 0);
    for (char *cell = rows->text->str; rows->cells->len < rows->count; cell += strlen(cell) + 1)
        g_ptr_array_add(rows->cells, cell);
    if (rows->count)
        rows->take(rows, (char **)rows->cells->pdata, rows->count);
    g_string_truncate(rows->text, 0);
    rows->count = 0;
    rows->line = 0;
}

/* False if the last row opens a quote that is never closed. */
static bool parse(Rows *rows, IbfText *text)
{
    g_autoptr(GString) cell_text = rows->text = g_string_new(NULL);
    g_autoptr(GPtrArray) cells = rows->cells = g_ptr_array_new();
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)rows->separator);
    /* It grows its buffer by this much at a time. */
    csv_set_blk_size(&parser, 1 << 16);
    for (const char *line; (line = ibf_text_line(text));) {
        rows->line = rows->line ? rows->line : text->line;
        csv_parse(&parser, line, strlen(line), end_cell, end_row, rows);
        csv_parse(&parser, "\n", 1, end_cell, end_row, rows);
    }
    csv_free(&parser);
    return rows->line == 0;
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
    for (const char *separator = SEPARATORS; *separator; separator++) {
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
