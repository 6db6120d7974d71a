/* The jobs that the options of `traffic` ask for. */
#pragma once

#include "analysis/flows/traffic.h"
#include "commands/call/call.h"

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    GArray *jobs;       /* of IbfJob */
    GPtrArray *storage; /* the arrays that they point into */
    const char *placement;
} IbfJobList;

bool ibf_job_list_init(IbfJobList *list, const IbfCall *call, const IbfFabric *fabric,
                       GError **error);
void ibf_job_list_clear(IbfJobList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfJobList, ibf_job_list_clear)
