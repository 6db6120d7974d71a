/* Which generated fabrics suit so many hosts and switches of so many ports? */
#pragma once

#include "ibsim/base/text/json.h"

typedef struct {
    uint32_t hosts; /* a design has at least so many, and at most a quarter more */
    uint32_t radix;
    const char *rate;            /* for the generator; NULL: its default */
    const char *const *families; /* ends with NULL; NULL: all */
} IbfBrief;

/* The generators that are worth trying, as text; never an empty list. The caller unrefs it. */
GPtrArray *ibf_design_candidates(const IbfBrief *brief, GError **error);

/* Sorts objects by rising "cost", then falling "throughput", then rising "cables". Each gets
 * "beaten_by": null, or the "generator" of one that costs no more and carries no less. */
void ibf_design_rank(json_t *designs);
