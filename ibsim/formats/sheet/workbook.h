/* The rows of an xlsx workbook. */
#pragma once

#include <stdio.h>

#include "ibsim/base/files/source.h"
#include "ibsim/formats/sheet/sheet.h"

enum {
    IBF_MAX_WORKSHEETS = 400,
    IBF_MAX_WORKSHEET_ROWS = 1 << 20,
    /* Messages carry one number for a place, so it holds the worksheet too, until they are shown.
     */
    IBF_WORKSHEET_STEP = 10000000,
};

/* Gives each worksheet to the sheet as a table, and adds its name to `names`. A merged cell's text
 * is in each row that it spans. A number that is shown as a date reads "2027-01-02". */
bool ibf_workbook_read(const IbfSource *source, IbfSheet *sheet, GPtrArray *names, GError **error);

/* Writes one worksheet, "Cables", from its cells row by row, in at most 26 columns. The first row
 * is its frozen title. Below it the first column holds digits, which are numbers; all else is text.
 * The same cells give the same bytes. Fails past the rows or the cell length that Excel allows. */
bool ibf_workbook_write(const GPtrArray *cells, unsigned columns, FILE *stream, GError **error);
