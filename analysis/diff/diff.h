/* The members of a diff. */
#pragma once

#include <ibfab/diff.h>

#include "ibsim/fabric.h"

struct IbfDiff {
    IbfDiffSummary summary;
    uint32_t node_count; /* of the plan */
    IbfNodeId *twins;    /* by planned node: the found one, or IBF_NONE */
    IbfFindings *findings;
};
