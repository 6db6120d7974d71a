/* Faults over time as data. */
#pragma once

#include "analysis/fail/timeline.h"
#include "ibsim/base/text/json.h"

/* The totals of one timeline, for a job of so many servers. */
json_t *ibf_timeline_totals(const IbfTimeline *timeline, uint32_t servers, uint32_t job);

/* Sets those, with its throughput and the tables "spares", "periods", "classes" and "scenarios". */
void ibf_timeline_describe(json_t *data, const IbfTimeline *timeline, const IbfFaultLog *log,
                           uint32_t servers, uint32_t job);

/* A row of percentiles for each figure in a list of totals. */
json_t *ibf_timelines_spread(const json_t *totals);

void ibf_write_timelines(const json_t *data, GString *out);
