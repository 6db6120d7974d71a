/* A failure sweep as a Slurm job array. */
#pragma once

#include "commands/call/call.h"

/* Runs the call's sweep as a Slurm job array of so many shards, and waits for its end. *trouble is
 * set to what sbatch said if not all of them succeeded; the caller frees it. */
bool ibf_fail_submit(const IbfCall *call, const char *folder, uint32_t shards, char **trouble,
                     GError **error);
