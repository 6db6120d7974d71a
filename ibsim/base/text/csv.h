/* The fields of a CSV file, as RFC 4180 has them. */
#pragma once

#include <ibfab/base.h>

/* Those that spreadsheets and people put between cells, the likeliest first. */
#define IBF_CSV_SEPARATORS ",;\t|"

/* The cells of one row. Start with {.separator = ','}; it serves for row after row. */
typedef struct {
    char separator;
    uint32_t count;
    GString *text;  /* the cells, each with its terminator */
    GArray *starts; /* of each in the text */
} IbfCsvRow;

void ibf_csv_row_clear(IbfCsvRow *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfCsvRow, ibf_csv_row_clear)

/* Cuts a line into cells, without the blanks around them. A quote that neither starts nor ends a
 * cell is text. Is false if the line ends inside quotes; the cells so far are there even then. */
bool ibf_csv_row_read(IbfCsvRow *row, const char *line, size_t length);

/* After false from either: adds a newline and the next line to the open cell, and goes on. */
bool ibf_csv_row_read_on(IbfCsvRow *row, const char *line, size_t length);

/* Empty past the last cell. It is valid until the next split. */
static inline char *ibf_csv_cell(const IbfCsvRow *row, uint32_t index)
{
    return row->text->str +
           (index < row->count ? g_array_index(row->starts, size_t, index) : row->text->len);
}

/* Quotes it where needed. */
void ibf_csv_append(GString *out, const char *field);

/* Also puts an apostrophe before text that a spreadsheet would take for a formula. */
void ibf_csv_append_text(GString *out, const char *text);

/* The text without that apostrophe. */
const char *ibf_csv_unguard(const char *field);
