/* A comparison and a list of designs, for people. */
#pragma once

#include "ibsim/base/text/json.h"

/* "A" to "Z", then "AA" and so on. */
json_t *ibf_entry_label(size_t index);

/* Lays entries (see analysis/compare/compare.h) side by side. Each line of the result has a
 * "title", the text of its "cells", and "leads": for each entry, whether it is the best where they
 * differ. Lines with nothing to show are left out. */
json_t *ibf_comparison_lines(const json_t *entries);

void ibf_write_compare(const json_t *data, GString *out);
void ibf_write_design(const json_t *data, GString *out);
