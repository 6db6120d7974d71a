/* A CSV table whose columns are found by their titles. The header also tells the separator. */
#pragma once

#include "ibsim/base/text/csv.h"
#include "ibsim/base/text/text.h"

enum {
    IBF_CSV_MAX_COLUMNS = 8
};

/* The titles that a column may have, the preferred one first, and then NULL. They are in lower
 * case, and a '_' in one also stands for a blank or a '-'. */
typedef const char *const IbfCsvTitles[6];

/* Start with the first three members. Columns are numbered as in `titles`. */
typedef struct {
    const IbfCsvTitles *titles;
    uint32_t column_count;
    uint32_t required; /* a bit for each column that a header must have */
    /* If set, it can refuse a cell that reads as a title. */
    bool (*is_no_title)(const char *cell, const void *data);
    const void *data;

    uint32_t width;                       /* the cells of the header; 0 until there is one */
    uint32_t places[IBF_CSV_MAX_COLUMNS]; /* of the columns in a row; UINT32_MAX if missing */
    IbfCsvRow row;                        /* the row in hand, and the separator */
    uint32_t filled;                      /* its cells, up to the last that is not empty */
} IbfCsvTable;

void ibf_csv_table_clear(IbfCsvTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfCsvTable, ibf_csv_table_clear)

/* Moves to the next row below the header. Is false at the end of the text. */
bool ibf_csv_table_next(IbfCsvTable *table, IbfText *text);

/* Its two steps, for a reader whose files hold other lines too, or several headers. The first
 * tries each separator, and changes nothing unless the line is a header. The second is false above
 * the header, for a blank row and for a comment. An error cell such as #N/A starts no comment. */
bool ibf_csv_table_take_header(IbfCsvTable *table, const char *line);
bool ibf_csv_table_take_row(IbfCsvTable *table, const char *line);

/* A cell of the row in hand, without blanks around it. Empty if the row or the header lacks it. */
static inline char *ibf_csv_table_cell(const IbfCsvTable *table, uint32_t column)
{
    return ibf_csv_cell(&table->row, table->places[column]);
}
