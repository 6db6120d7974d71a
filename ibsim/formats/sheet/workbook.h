/* The rows of an xlsx workbook. */
#pragma once

#include <stdio.h>

#include "ibsim/base/files/source.h"

enum {
    IBF_MAX_WORKSHEETS = 400,
    IBF_MAX_WORKSHEET_ROWS = 1 << 20,
};

typedef struct {
    void (*start_worksheet)(void *context, bool hidden);
    /* Cells are text, and may be changed. A merged cell's text is in each row that it spans. A
     * number that is shown as a date reads "2027-01-02". */
    void (*row)(void *context, char **cells, size_t count, uint32_t number);
    /* Comes after each worksheet's rows. */
    void (*end_worksheet)(void *context, const char *name, bool hidden, bool empty);
} IbfWorkbookHandlers;

bool ibf_workbook_read(const IbfSource *source, const IbfWorkbookHandlers *handlers, void *context,
                       GError **error);

/* Writes one worksheet, "Cables", from its cells row by row, in at most 26 columns. The first row
 * is its frozen title. Below it the first column holds digits, which are numbers; all else is text.
 * The same cells give the same bytes. Fails past the rows or the cell length that Excel allows. */
bool ibf_workbook_write(const GPtrArray *cells, unsigned columns, FILE *stream, GError **error);
