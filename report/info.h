/* The result of `info`. */
#pragma once

#include "analysis/info/inventory.h"
#include "analysis/info/structure.h"
#include "report/text/text.h"

/* Sets the counts, the planes, the tiers and the roots as members of an object. */
void ibf_info_to_json(json_t *object, const IbfFabric *fabric, const IbfInventory *inventory,
                      const IbfStructure *structure);

void ibf_write_info(GString *out, const IbfFabric *fabric, const IbfInventory *inventory,
                    const IbfStructure *structure);

typedef enum {
    IBF_LIST_SWITCHES,
    IBF_LIST_HOSTS,
    IBF_LIST_LINKS,
    IBF_LIST_ROOTS,
} IbfListing;

/* A row for each. A made-up GUID would mean nothing to OpenSM, so such a root has none. The caller
 * frees the rows. */
json_t *ibf_listing_to_json(const IbfFabric *fabric, const IbfStructure *structure,
                            IbfListing listing);

/* The columns of those rows, for all but the roots. Their titles are their keys, as in CSV. */
const IbfColumn *ibf_listing_columns(IbfListing listing);

/* A GUID or a name on each line, as --roots and `opensm -a` read them. */
void ibf_write_roots(GString *out, const IbfFabric *fabric, const IbfStructure *structure);
