/* The results of `fail` as data and as text. */
#pragma once

#include "analysis/fail/fail.h"
#include "ibsim/base/text/json.h"

json_t *ibf_fail_state_json(const IbfFailState *state, bool throughput);

/* Adds an impact's figures to a scenario's row, and reads them back. `method` then points into the
 * row. Reading is false if a figure is missing or of the wrong type. */
void ibf_impact_describe(json_t *row, const IbfImpact *impact, bool throughput);
bool ibf_impact_read(const json_t *row, IbfImpact *impact);

/* Sets "scenarios" to the rows of a whole sweep, given in the order of their indexes, and adds what
 * they show together. It needs nothing but the sweep's description in data. */
void ibf_sweep_summarise(json_t *data, const json_t *rows, IbfFindings *findings);

/* Sorts the values of one key over some rows, and returns the one that this share does not exceed.
 */
json_t *ibf_rows_percentile(const json_t *rows, size_t first, size_t count, const char *key,
                            double share);

void ibf_write_fail(const json_t *data, GString *out);
