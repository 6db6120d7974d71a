/* Finding the files of field reports, and putting together what they say. */
#pragma once

#include "ibsim/health/records.h"

/* Reads hosts' RDMA reports and ibdiagnet2.db_csv files. Each path is a file or a folder. A bad
 * file is a finding, unless no file is good. O(size of the files). */
IbfObserved *ibf_observed_read(const GPtrArray *paths, const IbfReadOptions *options,
                               unsigned threads, GError **error);
