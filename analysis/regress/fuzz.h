/* An engine on random fabrics. */
#pragma once

#include <ibfab/routing.h>

#include "analysis/regress/results.h"
#include "ibsim/base/files/inputs.h"

typedef struct {
    const IbfEngine *engine;
    const char *engine_argument; /* what --engine takes to find it */
    unsigned lanes, lmc;
    uint32_t trials, seed;
    const char *folder;  /* where the fabrics that fail are written, or NULL */
    IbfInputs *inputs;   /* which those must not replace; may be NULL */
    IbfMonitor *monitor; /* may be NULL */
} IbfFuzzOptions;

/* Adds a case for each way in which an engine can fail. One that did fail has the smallest fabric
 * found that shows it, and a finding. */
bool ibf_fuzz_engine(IbfRegress *regress, const IbfFuzzOptions *options, IbfFindings *findings,
                     GError **error);
