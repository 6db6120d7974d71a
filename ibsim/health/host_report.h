/* One host's RDMA report: JSON with the text of sysfs for each port, and perftest's results. */
#pragma once

#include "ibsim/health/records.h"

/* Fills an empty IbfObserved. */
bool ibf_observed_read_report(IbfObserved *observed, const IbfSource *source, GError **error);

/* The host that a report's path names, or NULL. The caller frees it. */
char *ibf_host_from_path(const char *path);
