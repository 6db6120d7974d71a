/* From jobs to the teams that run them. */
#pragma once

#include "analysis/workload/pattern.h"

/* An array of IbfTeam, job after job, with their plans made. options must list its jobs, and
 * outlive the result. The caller unrefs it. */
GArray *ibf_teams_new(const IbfNetwork *network, const IbfTrafficOptions *options, GError **error);
