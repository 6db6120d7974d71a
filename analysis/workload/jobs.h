/* Dividing a fabric's hosts among jobs. */
#pragma once

#include <ibfab/traffic.h>

#include "analysis/workload/placement.h"

typedef struct {
    const IbfPattern *pattern; /* of each job that names none */
    IbfPlacement placement;
    uint32_t seed;
    const char *hosts;             /* a number or a list, of which jobs get theirs; NULL: all */
    const GPtrArray *jobs;         /* each "[PATTERN:]HOSTS", with a number or a list */
    const char *directory, *flows; /* a file of flows, which is one more job; or NULL */
    uint32_t equal_jobs;           /* so many more divide the hosts */
} IbfJobOptions;

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    GArray *jobs;       /* of IbfJob */
    GPtrArray *storage; /* the arrays that they point into */
} IbfJobList;

bool ibf_job_list_init(IbfJobList *list, const IbfFabric *fabric, const IbfJobOptions *options,
                       GError **error);
void ibf_job_list_clear(IbfJobList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfJobList, ibf_job_list_clear)

/* The name of their pattern: "flows" for a list, and "mixed" if they differ. */
const char *ibf_jobs_pattern(const IbfJob *jobs, uint32_t count);

static inline IbfPortId ibf_job_first_host(const IbfJob *job)
{
    return job->pattern ? job->hosts[0] : job->flows[0].from;
}
