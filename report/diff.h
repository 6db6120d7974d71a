/* A diff as data and as text. The verdict also covers what came up in reading the fabrics. */
#pragma once

#include "analysis/diff/diff.h"

void ibf_diff_to_json(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                      IbfVerdict verdict, json_t *data);
void ibf_write_diff(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                    IbfVerdict verdict, GString *out);

/* A node-name-map that gives the found nodes their planned names. The caller frees it. */
char *ibf_diff_name_map(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found);
