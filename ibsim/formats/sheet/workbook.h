/* The rows of an xlsx workbook. */
#pragma once

#include "ibsim/base/source.h"

enum {
    IBF_MAX_WORKSHEETS = 400,
    IBF_MAX_WORKSHEET_ROWS = 1 << 20,
};

typedef struct {
    /* Cells are text, and may be changed. A merged cell's text is in each row that it spans. */
    void (*row)(void *context, char **cells, size_t count, uint32_t number);
    /* Comes after each worksheet's rows. Hidden worksheets give none. */
    void (*end_worksheet)(void *context, const char *name, bool hidden, bool empty);
} IbfWorkbookHandlers;

bool ibf_workbook_read(const IbfSource *source, const IbfWorkbookHandlers *handlers, void *context,
                       GError **error);
