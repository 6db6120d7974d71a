/* Pieces that the commands' text shares. */
#pragma once

#include "ibsim/base/text/json.h"

#define IBF_JSON_PRECISION JSON_REAL_PRECISION(10)

/* Indented, with a newline at the end. */
void ibf_write_json(GString *out, const json_t *data);

typedef struct {
    char text[32];
} IbfDigits;

/* "1,234,567". */
IbfDigits ibf_digits(long long number);

static inline IbfDigits ibf_get_digits(const json_t *object, const char *key)
{
    return ibf_digits(ibf_get_integer(object, key));
}

/* A row of a summary: the label, and the value in a column of its own. */
void ibf_write_field(GString *out, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for an object of counts: "a (2), b (1)". An empty one gets no row. */
void ibf_write_counts(GString *out, const char *label, const json_t *counts);

/* The summary's row for what ibf_describe_routing() set. */
void ibf_write_routing(GString *out, const json_t *data);

typedef struct {
    const char *key;
    const char *title;
    int decimals; /* of real numbers */
    bool percent; /* the number is a share */
} IbfColumn;

/* One cell of such a column. The caller frees it. */
char *ibf_cell_text(const json_t *cell, const IbfColumn *column);

/* Aligns an array of objects under the titles: numbers to the right, the rest to the left. An
 * absent or null cell is "-". columns ends with {0}. Past `limit` rows, unless that is 0, it says
 * how many are left out. */
void ibf_write_table(GString *out, const json_t *rows, const IbfColumn *columns, size_t limit);
