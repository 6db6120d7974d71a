/* Pieces that the commands' text shares. */
#pragma once

#include "ibsim/base/text/digits.h"
#include "ibsim/base/text/json.h"

#define IBF_JSON_PRECISION JSON_REAL_PRECISION(10)

/* Indented, with a newline at the end. */
void ibf_write_json(GString *out, const json_t *data);

/* A row of a summary: the label, and the value in a column of its own. */
void ibf_write_field(GString *out, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

typedef struct {
    const char *key;
    const char *title;
} IbfColumn;

/* Aligns an array of objects under the titles: counts to the right, flags and texts to the left. An
 * absent or null cell is "-". columns ends with {0}. */
void ibf_write_table(GString *out, const json_t *rows, const IbfColumn *columns);
