/* What field reports mean: ports that are down or slow, failed tests, odd hosts, error counters. */
#pragma once

#include "analysis/health/result.h"

/* Judges the reports, and adds to the findings. With a fabric, which may be NULL, it matches the
 * ports and holds them to what the fabric has. O(ports), and a sort of the tests and counters. The
 * caller frees the result, which borrows all three arguments. */
IbfHealth *ibf_health_new(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings);
void ibf_health_free(IbfHealth *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfHealth, ibf_health_free)
