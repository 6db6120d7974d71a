/* Results as charts. Each function appends to an array of ibf_charts_new() those that have
 * something to show. */
#pragma once

#include "analysis/report/report.h"
#include "report/draw/chart.h"

/* Those of traffic and paths in a report. */
void ibf_chart_entry(GPtrArray *charts, const IbfReportEntry *entry);

/* Of the entries of `compare` or `report`. name_in_full adds fabric and engine to each label. */
void ibf_chart_comparison(GPtrArray *charts, const GPtrArray *entries, bool name_in_full);

void ibf_chart_hops(GPtrArray *charts, const IbfCheck *check);
void ibf_chart_spread(GPtrArray *charts, const IbfTraffic *traffic);

/* For a whole sweep of single parts: the hosts that are cut off, and the load where none is. */
void ibf_chart_failures(GPtrArray *charts, const IbfFailSweep *sweep);

/* The part that stands for a rank, and how many are like it. The caller frees it. */
char *ibf_rank_name(const IbfFailSweep *sweep, const IbfHarmRank *rank);
