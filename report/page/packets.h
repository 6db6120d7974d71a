/* What the page's script needs to know, as gzip in Base64: small, and inert inside HTML. The caller
 * frees each. */
#pragma once

#include "ibsim/base/text/json.h"
#include "report/page/pictures.h"

char *ibf_pack_json(const json_t *data);

/* Names, cables and places, as JSON. */
char *ibf_pack_fabric(const IbfMap *map);

/* The entries for each host's first LID: plane after plane, a row a switch, each byte XORed with
 * the one above it. If that would take more than `room` bytes, only every *step-th host has a
 * column. */
char *ibf_pack_tables(const IbfRouting *routing, size_t room, uint32_t *step);

/* The load and the colours of each port, and what the tables with this step leave out, as JSON. */
char *ibf_pack_view(const IbfReportEntry *entry, const IbfPictures *pictures, uint32_t step);
