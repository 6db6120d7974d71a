/* The table of fabric file formats. A new format is one file, and a row in format.c. */
#pragma once

#include <ibfab/read.h>
#include <stdio.h>

#include "ibsim/base/text/text.h"
#include "ibsim/fabric.h"

typedef struct {
    const char *name;
    const char *extension; /* decides only when no format recognises the content */

    /* Is this line surely of this format? It may be cut up. The format with most such lines in the
     * file's head wins. */
    bool (*owns_line)(char *line);
    /* In its place, where one line does not tell: a score like that count. head is the format's to
     * cut up. source is for formats that are not text. */
    unsigned (*recognise)(IbfText *head, const IbfSource *source);

    /* Fills an empty fabric. options->catalogue is never NULL. */
    bool (*read)(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                 GError **error);

    /* Adds to `losses` a finding for each kind of thing that the format cannot hold. It and read
     * may be NULL. Errors of the stream need no check. */
    bool (*write)(const IbfFabric *fabric, FILE *stream, IbfFindings *losses, GError **error);
    bool is_dump;       /* of a running fabric; its reader applies a node-name-map */
    bool binary;        /* no text, and so not for a terminal */
    bool needs_lids;    /* to be written */
    bool keyed_by_guid; /* it cannot hold two nodes with one GUID */
} IbfFormat;

/* The formats, in order; NULL past the last. */
const IbfFormat *ibf_format_at(unsigned index);

/* By content, else by extension; NULL if neither tells. */
const IbfFormat *ibf_format_recognise(const IbfSource *source);

/* Recognises the source's format and reads it. `given` may be NULL. */
IbfFabric *ibf_format_read(const IbfSource *source, const IbfReadOptions *given, GError **error);

extern const IbfFormat ibf_format_cables;
extern const IbfFormat ibf_format_topo;
extern const IbfFormat ibf_format_ibnetdiscover;
extern const IbfFormat ibf_format_ports;
extern const IbfFormat ibf_format_iblinkinfo;
extern const IbfFormat ibf_format_lst;
extern const IbfFormat ibf_format_db_csv;
extern const IbfFormat ibf_format_graphml;
extern const IbfFormat ibf_format_csv;
extern const IbfFormat ibf_format_xlsx;
extern const IbfFormat ibf_format_dot;
extern const IbfFormat ibf_format_slurm;
