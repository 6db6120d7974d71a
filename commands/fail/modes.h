/* The ways of running `fail`. */
#pragma once

#include "analysis/fail/fail.h"
#include "commands/call/loaded.h"

/* The routed fabric that a mode works on. */
typedef struct {
    const IbfCall *call;
    IbfLoaded *loaded;
    const IbfFabric *fabric;
    const IbfRouting *routing;
    IbfFailOptions options;
    IbfResult *result;
} IbfFailTask;

/* Starts the study, and puts the state before any failure into the result. */
IbfFailStudy *ibf_fail_task_study(const IbfFailTask *task, GError **error);

bool ibf_fail_run_removal(const IbfFailTask *task, GError **error); /* --remove, --degrade */
bool ibf_fail_run_sweep(const IbfFailTask *task, GError **error);   /* --each, --random, --worst */
bool ibf_fail_run_timelines(const IbfFailTask *task, GError **error); /* --trace, --rates */
bool ibf_fail_run_merge(const IbfCall *call, IbfResult *result, GError **error);

/* Runs the call's sweep as a Slurm job array of so many shards, and waits for its end. *trouble is
 * set to what sbatch said if not all of them succeeded; the caller frees it. */
bool ibf_fail_submit(const IbfCall *call, const char *folder, uint32_t shards, char **trouble,
                     GError **error);
