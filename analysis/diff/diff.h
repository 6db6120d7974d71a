/* The members of a diff. */
#pragma once

#include <ibfab/diff.h>

#include "ibsim/fabric.h"

/* One cable of a difference, in a list to work through. Ports have the plan's names wherever it has
 * them, and are NULL for a side without such a cable. */
typedef struct {
    uint32_t finding; /* its index */
    const char *planned[2], *found[2];
} IbfDiffRow;

struct IbfDiff {
    IbfDiffSummary summary;
    uint32_t node_count; /* of the plan */
    IbfNodeId *twins;    /* by planned node: the found one, or IBF_NONE */
    IbfFindings *findings;
    GArray *rows;
    GPtrArray *names; /* those in the rows */
};
