/* What the results of several commands have in common. */
#pragma once

#include "analysis/info/counts.h"
#include "analysis/path/histogram.h"
#include "report/text/table.h"

/* An object from each name, or from each bin that is not empty, to its count. */
json_t *ibf_counts_json(const IbfCounts *counts);
json_t *ibf_histogram_json(const IbfHistogram *histogram);

/* A field such as "ok (12), down (1)", unless there are no names. */
void ibf_write_name_counts(GString *out, const char *label, const IbfCounts *counts);

/* A port's name; no value for IBF_NONE. */
IbfCell ibf_port_cell(const IbfFabric *fabric, IbfPortId port);
