/* The result of `sim`. <ibfab/stat.h> declares the .stat file as text and as JSON. */
#pragma once

#include <ibfab/stat.h>

/* One report, from what ibf_stat_to_json() gives. */
void ibf_write_stat(GString *out, const json_t *report);

/* Appends a row for each bin of each histogram. */
void ibf_stat_bins_to_json(json_t *rows, const IbfStat *stat);
