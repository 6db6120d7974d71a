/* What reading a sheet's rows leaves for building its fabric. */
#pragma once

#include "ibsim/formats/plan/plan.h"
#include "ibsim/formats/sheet/columns.h"
#include "ibsim/formats/sheet/sheet.h"

enum {
    IBF_MAX_DEVICE_PLUGS = 9999 /* a higher number is a date, as a spreadsheet counts them */
};

/* One end of a cable, as its row has it. A cell that is absent or blank is "". */
typedef struct {
    const char *device, *adapter, *port, *type;
    IbfRole role; /* what the column's title says */
} IbfRowEnd;

typedef struct {
    IbfRowEnd ends[2];
    IbfRate rate;
    bool rate_is_final;
    uint32_t line;
} IbfRowCable;

/* A device on a row that is not read as a cable. */
typedef struct {
    const char *device;
    uint32_t line;
} IbfRowMention;

typedef struct {
    const char *described; /* the model in its node description, or NULL */
    const char *type;      /* the text of its Type cell, or NULL */
    uint32_t line, type_line;
    IbfRole titled, labelled; /* what the columns' titles and its labels say */
    IbfRole role;             /* unknown if it has a catalogue type */
    bool faces_server;
    IbfTemplate *model;
    GHashTable *labels;
} IbfDevice;

struct IbfSheet {
    IbfPlan plan;
    GArray *rows;                  /* of IbfRowCable */
    GArray *devices;               /* by system, once all rows are read */
    GArray *lone_servers, *unread; /* of IbfRowMention: without a far end; in a table left out */
    IbfColumns columns;
    bool has_header, had_header, hidden;
    GStrv titles;
    GPtrArray *above; /* the rows before the header, by line, each a GStrv or NULL */
    uint32_t first_line;
    json_t *passed_over, *other_networks;
    GHashTable *strings;
    GString *scratch;
};

/* A copy that lasts as long as the fabric. Most labels and types recur, and are kept once. */
const char *ibf_sheet_keep(const IbfSheet *sheet, const char *text);
const char *ibf_sheet_print(const IbfSheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* names.c: makes the rows into devices and the plan's cables. Devices are in the order of their
 * names, so that the order of the rows changes nothing. */
void ibf_sheet_name_devices(IbfSheet *sheet);

/* blanks.c: once the fabric is built, gives each cable without a speed that of its like. Appends
 * their lines to the list. */
void ibf_sheet_fill_rates(IbfSheet *sheet, json_t *lines);

static inline IbfDevice *ibf_sheet_device(const IbfSheet *sheet, IbfSystemId system)
{
    return &g_array_index(sheet->devices, IbfDevice, system);
}
