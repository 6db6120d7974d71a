#include "ibsim/base/text/csv_table.h"

#include <string.h>

#include "ibsim/base/text/cell.h"

void ibf_csv_table_clear(IbfCsvTable *table)
{
    ibf_csv_row_clear(&table->row);
}

/* Returns the number of cells up to the last that is not empty. */
static uint32_t read_cells(IbfCsvRow *row, const char *line)
{
    ibf_csv_row_read(row, line, strlen(line));
    uint32_t filled = 0;
    for (uint32_t i = 0; i < row->count; i++)
        if (*g_strchomp(g_strchug(ibf_csv_cell(row, i))))
            filled = i + 1;
    return filled;
}

static bool has_title(const char *cell, const char *title)
{
    for (; *title; cell++, title++)
        if (*title != (*cell == ' ' || *cell == '-' ? '_' : g_ascii_tolower(*cell)))
            return false;
    return !*cell;
}

static uint32_t find_place(const IbfCsvTable *table, const IbfCsvRow *row, uint32_t column)
{
    for (const char *const *title = table->titles[column]; *title; title++)
        for (uint32_t i = 0; i < row->count; i++)
            if (has_title(ibf_csv_cell(row, i), *title) &&
                !(table->is_no_title && table->is_no_title(ibf_csv_cell(row, i), table->data)))
                return i;
    return UINT32_MAX;
}

bool ibf_csv_table_take_header(IbfCsvTable *table, const char *line)
{
    g_auto(IbfCsvRow) row = {0};
    for (const char *separator = IBF_CSV_SEPARATORS; *separator; separator++) {
        row.separator = *separator;
        read_cells(&row, line);
        uint32_t places[IBF_CSV_MAX_COLUMNS] = {0}, missing = 0;
        for (uint32_t column = 0; column < table->column_count; column++) {
            places[column] = find_place(table, &row, column);
            missing |= (uint32_t)(places[column] == UINT32_MAX) << column;
        }
        if (missing & table->required)
            continue;
        memcpy(table->places, places, sizeof places);
        table->width = row.count;
        table->row.separator = *separator;
        return true;
    }
    return false;
}

static bool starts_with_hash(const char *line)
{
    return line[strspn(line, " ")] == '#';
}

bool ibf_csv_table_take_row(IbfCsvTable *table, const char *line)
{
    table->filled = table->width ? read_cells(&table->row, line) : 0;
    return table->filled &&
           (!starts_with_hash(line) || ibf_cell_is_error(ibf_csv_cell(&table->row, 0)));
}

bool ibf_csv_table_next(IbfCsvTable *table, IbfText *text)
{
    for (const char *line; (line = ibf_text_line(text));) {
        if (ibf_csv_table_take_row(table, line))
            return true;
        if (!table->width && !starts_with_hash(line))
            ibf_csv_table_take_header(table, line);
    }
    return false;
}
