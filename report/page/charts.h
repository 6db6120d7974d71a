/* Results as charts (see report/draw/chart.h). Each is NULL if it would have nothing to show, and
 * else the caller frees it. */
#pragma once

#include "report/draw/chart.h"

/* Those of an entry of `report`, as an array. */
json_t *ibf_entry_charts(const json_t *entry);

/* From the entries of `compare` or `report`. name_in_full adds fabric and engine to each label. */
json_t *ibf_comparison_chart(const json_t *entries, bool name_in_full);

/* From the results of `check` and of `traffic`. */
json_t *ibf_hops_chart(const json_t *check);
json_t *ibf_spread_chart(const json_t *traffic);

/* A fabric's file without its folder, or its generator. The caller frees it. */
char *ibf_short_source(const char *source);
