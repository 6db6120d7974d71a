/* What field reports mean: ports that are down or slow, failed tests, odd hosts, error counters. */
#pragma once

#include "ibsim/health/observed.h"

/* Sets the members of `health`'s result in `data`, and adds the findings. With a fabric, which may
 * be NULL, it matches the ports and holds them to what the fabric has. O(ports + tests), and a sort
 * of each test's values. */
void ibf_health_judge(IbfObserved *observed, const IbfFabric *fabric, json_t *data,
                      IbfFindings *findings);
