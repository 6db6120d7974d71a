/* What reading a sheet's rows leaves for building its fabric. */
#pragma once

#include "ibsim/formats/plan.h"
#include "ibsim/formats/sheet/columns.h"
#include "ibsim/formats/sheet/sheet.h"

enum {
    IBF_MAX_DEVICE_PLUGS = 9999 /* a higher number is a date, as a spreadsheet counts them */
};

typedef struct {
    const char *type; /* the text of its Type cell, or NULL */
    uint32_t line, type_line;
    IbfRole titled, labelled; /* what the columns' titles and its labels say */
    IbfRole role;             /* unknown if it has a catalogue type */
    bool faces_server;
    IbfTemplate *model;
    GHashTable *labels;
} IbfDevice;

struct IbfSheet {
    IbfPlan plan;
    GArray *devices; /* by system */
    IbfColumns columns;
    bool has_header, had_header;
    GStrv titles;
    GPtrArray *above; /* the rows before the header, by line, each a GStrv or NULL */
    uint32_t first_line;
    json_t *passed_over, *other_networks;
    GHashTable *strings;
    GString *scratch;
};

/* A copy that lasts as long as the fabric. Most labels and types recur, and are kept once. */
const char *ibf_sheet_keep(const IbfSheet *sheet, const char *text);

static inline IbfDevice *ibf_sheet_device(const IbfSheet *sheet, IbfSystemId system)
{
    return &g_array_index(sheet->devices, IbfDevice, system);
}
