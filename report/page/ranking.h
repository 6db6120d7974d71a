/* The single failures of a sweep, for people: those that do the same harm share a rank. */
#pragma once

#include "ibsim/base/text/json.h"

/* ibf_ranking_to_json() for the data of `fail --each`. The caller frees this and all below. */
json_t *ibf_ranking_new(const json_t *data);

/* What was tried, and what one rank's failures do. */
char *ibf_ranking_scope(const json_t *ranking);
char *ibf_rank_text(const json_t *ranking, const json_t *rank);

/* An array of charts: of the hosts that are cut off, and of the load where none is. */
json_t *ibf_failure_charts(const json_t *ranking);
