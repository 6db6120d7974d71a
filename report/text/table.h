/* Tables for people, aligned under their titles: numbers to the right, the rest to the left. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    char *text; /* NULL is shown as "-" */
    bool is_number;
    bool omitted; /* in the first row, this leaves the column out */
} IbfCell;

/* A table takes over the cells that these make. NULL and NAN stand for no value. */
IbfCell ibf_text_cell(const char *text);
IbfCell ibf_count_cell(uint64_t count);
IbfCell ibf_real_cell(double number, int decimals);
IbfCell ibf_share_cell(double share, int decimals); /* as a percentage */

static inline IbfCell ibf_flag_cell(bool flag)
{
    return ibf_text_cell(flag ? "yes" : "no");
}

/* For text that was allocated for the cell. */
static inline IbfCell ibf_taken_cell(char *text)
{
    return (IbfCell){.text = text};
}

static inline IbfCell ibf_cell_if(bool wanted, IbfCell cell)
{
    cell.omitted = !wanted;
    return cell;
}

typedef struct IbfTextTable IbfTextTable;

/* titles has a tab between each two. */
IbfTextTable *ibf_text_table_new(const char *titles);
void ibf_text_table_free(IbfTextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTextTable, ibf_text_table_free)

/* Cells fill the table row by row. */
void ibf_text_table_add(IbfTextTable *table, const IbfCell *cells, size_t count);
#define IBF_TABLE_ROW(table, ...)                                                                  \
    ibf_text_table_add(table, (const IbfCell[]){__VA_ARGS__},                                      \
                       sizeof((const IbfCell[]){__VA_ARGS__}) / sizeof(IbfCell))

/* If the table has fewer rows than total, it says how many are left out. */
void ibf_text_table_write(const IbfTextTable *table, size_t total, GString *out);
