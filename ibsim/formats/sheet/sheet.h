/* A cabling sheet: a header row, and a cable on each row below it. The CSV and xlsx readers hand
 * their rows over, and their writers take them. */
#pragma once

#include <ibfab/read.h>

#include "ibsim/base/error.h"
#include "ibsim/formats/plan/boxes.h"

typedef struct IbfSheet IbfSheet;

/* Borrows an empty fabric, and the name. */
IbfSheet *ibf_sheet_new(IbfFabric *fabric, IbfCatalogue *catalogue, const char *file);
void ibf_sheet_free(IbfSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfSheet, ibf_sheet_free)

/* The cells are UTF-8, and are tidied in place. */
void ibf_sheet_add_row(IbfSheet *sheet, char **cells, size_t count, uint32_t line);

/* The rows that follow need a header of their own. Those of a hidden table are not read. */
void ibf_sheet_start_table(IbfSheet *sheet, bool hidden);

/* Says whether the table had a header, and was read. */
bool ibf_sheet_end_table(IbfSheet *sheet);

bool ibf_sheet_build(IbfSheet *sheet, GError **error);

enum {
    IBF_SHEET_COLUMNS = 8
};

/* The cells of the header and of a row for each cable, row by row. A row's first is its number.
 * The boxes keep the texts, and the caller unrefs the array. */
GPtrArray *ibf_sheet_cells(const IbfBoxes *boxes);
