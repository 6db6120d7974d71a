/* One field of a CSV file. */
#pragma once

#include <ibfab/base.h>

/* Quotes it where needed. */
void ibf_csv_append(GString *out, const char *field);

/* Also puts an apostrophe before text that a spreadsheet would take for a formula. */
void ibf_csv_append_text(GString *out, const char *text);

/* The cells of one line, without quotes and outer blanks. The caller unrefs the result. */
GPtrArray *ibf_csv_split(const char *line, char separator);

/* The text without that apostrophe. */
const char *ibf_csv_unguard(const char *field);
