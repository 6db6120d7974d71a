/* What an ibdiagnet2.db_csv says of ports, error counters and special adapters. */
#pragma once

#include "ibsim/health/records.h"

/* Fills an empty IbfObserved. */
bool ibf_observed_read_scan(IbfObserved *observed, const IbfSource *source,
                            const IbfReadOptions *options, GError **error);
