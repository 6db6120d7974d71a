/* What a report shows of one fabric under one routing, beside the figures of its entry. It is made
 * while both are at hand, and outlives them. */
#pragma once

#include "analysis/check/check.h"
#include "ibsim/base/text/json.h"
#include "report/draw/map.h"

typedef enum {
    IBF_COLOUR_LOAD,
    IBF_COLOUR_RATE,
    IBF_COLOURINGS,
} IbfColouring;

/* By IbfColouring, and then NULL. */
extern const char *const ibf_colouring_names[];

typedef struct {
    json_t *entry;                  /* borrowed */
    char *pictures[IBF_COLOURINGS]; /* SVG */
    /* For the page's script; see report/page/packets.h. */
    char *fabric; /* NULL: that of the exhibit before */
    char *view, *tables;
} IbfExhibit;

/* Draws the pictures, and sets "link_loads" and "layout" in the entry, which must have its
 * "title" and "findings". With room for tables, in bytes, it also makes the packets "view" and
 * "tables". */
IbfExhibit *ibf_exhibit_new(json_t *entry, const IbfMap *map, const IbfRouting *routing,
                            const IbfCheck *check, size_t room);
void ibf_exhibit_free(IbfExhibit *exhibit);

/* "sound", "FAULTY" or "declined". */
const char *ibf_entry_verdict(const json_t *entry);

/* The text of `report`. */
void ibf_write_report(const json_t *data, GString *out);
