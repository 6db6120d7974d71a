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

/* Gathers one worksheet, "Cables", whose first row is its frozen title. */
typedef struct IbfWorkbookWriter IbfWorkbookWriter;

/* At most 26 columns. */
IbfWorkbookWriter *ibf_workbook_writer_new(unsigned columns);
void ibf_workbook_writer_free(IbfWorkbookWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfWorkbookWriter, ibf_workbook_writer_free)

/* Every cell is text, but for the first if `numbered`: that holds digits, and is a number. */
void ibf_workbook_add_row(IbfWorkbookWriter *writer, const char *const *cells, bool numbered);

/* The same rows give the same bytes. Fails past the rows or the cell length that Excel allows. */
bool ibf_workbook_write(IbfWorkbookWriter *writer, FILE *stream, GError **error);
