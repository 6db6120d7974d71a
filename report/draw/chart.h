/* Bar charts. A chart is data, which is drawn as SVG or as text:
 *   "name", "title", "subtitle"
 *   "series": a name for each bar of a row
 *   "rows": each with a "label", and for each series a number in "values" and its text in "texts";
 *           a row marked "reference" is there only to compare the others with
 *   "axis": what the labels count, if the bars stand upright, as in a histogram
 *   "full": the value of a full bar, if that is not the highest
 *   "harm": true if long bars are bad news */
#pragma once

#include "ibsim/base/text/json.h"

/* series ends with NULL. The caller frees the chart. */
json_t *ibf_chart_new(const char *name, const char *title, const char *subtitle,
                      const char *const *series);

/* Starts a row, which gets its bars one by one. */
json_t *ibf_chart_add_row(json_t *chart, const char *label);
void ibf_row_add_bar(json_t *row, double value, const char *text);

/* The caller frees it. */
char *ibf_chart_svg(const json_t *chart);

/* With block characters, and with ANSI colours if asked. */
void ibf_chart_write(GString *out, const json_t *chart, bool colour);
