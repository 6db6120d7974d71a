/* The result of `sim`. <ibfab/stat.h> declares the .stat file as text and as JSON. */
#pragma once

#include <ibfab/stat.h>

/* Appends a row for each bin of each histogram. */
void ibf_stat_bins_to_json(json_t *rows, const IbfStat *stat);
