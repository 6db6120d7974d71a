/* Links with error counters, the worst first. */
#pragma once

#include "analysis/health/result.h"

/* Fills `counters`, and reports each link. */
void ibf_judge_counters(const IbfHealth *health);

json_t *ibf_counter_evidence(const IbfObserved *observed, const IbfObservedCounter *counter);
