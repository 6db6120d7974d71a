/* A diff as data and as text. */
#pragma once

#include "analysis/diff/diff.h"

/* Sets "planned", "found", "links_right", "matched", "matches" and "differences". */
void ibf_diff_to_json(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                      IbfVerdict verdict, json_t *data);

void ibf_write_diff(const json_t *data, GString *out);

/* A node-name-map that gives the found nodes their planned names. The caller frees it. */
char *ibf_diff_name_map(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found);
