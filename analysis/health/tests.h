/* Bandwidth and latency tests, against their limits and against the same test on like hosts. */
#pragma once

#include "analysis/health/result.h"

/* Fills `tests` once `groups` is filled, and reports those that failed or are odd. */
void ibf_judge_tests(const IbfHealth *health);

const char *ibf_test_verdict_name(IbfTestVerdict verdict);
json_t *ibf_test_evidence(const IbfJudgedTest *judged);
