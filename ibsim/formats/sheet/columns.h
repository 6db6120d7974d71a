/* The header row of a cabling sheet, in whatever words its author chose. */
#pragma once

#include "ibsim/formats/sheet/devices.h"

enum {
    IBF_NO_COLUMN = -1,
    IBF_MAX_COLUMNS = 256, /* those further right are never part of a cable */
};

/* Where one end of a cable is described. It has a port column, an adapter column, or both. */
typedef struct {
    int device, port, adapter, type;
    IbfRole role; /* of all its devices, if the titles tell */
} IbfEndColumns;

typedef struct {
    IbfEndColumns ends[2];
    int speed, width, purpose, protocol, state;
} IbfColumns;

/* False unless the cells are titles that name exactly two ends. */
bool ibf_columns_find(IbfColumns *columns, const char *const *cells, size_t count);

/* The port column, or else the adapter column. */
static inline int ibf_end_plug_column(const IbfEndColumns *end)
{
    return end->port != IBF_NO_COLUMN ? end->port : end->adapter;
}
