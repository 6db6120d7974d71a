/* A comparison, and a list of designs. */
#pragma once

#include "analysis/compare/design.h"

/* It takes the reference of check, which stands among the figures; that may be NULL. */
json_t *ibf_entry_to_json(const IbfEntry *entry, json_t *check);

/* Each of these adds its keys to an object. */
void ibf_comparison_to_json(json_t *data, const GPtrArray *entries);
void ibf_designs_to_json(json_t *data, const IbfDesigns *designs, const IbfCompareOptions *options);

typedef struct {
    char text[32];
    bool leads; /* the entries differ, and this is the best */
} IbfComparisonCell;

/* One figure of all entries. */
typedef struct {
    char title[48];
    char topic[48];            /* as the summary names it */
    IbfComparisonCell cells[]; /* by entry */
} IbfComparisonLine;

/* Lines with nothing to show are left out. The caller unrefs the array. */
GPtrArray *ibf_comparison_lines(const GPtrArray *entries);

void ibf_write_comparison(GString *out, const GPtrArray *entries);
void ibf_write_designs(GString *out, const IbfDesigns *designs, const IbfCompareOptions *options);
