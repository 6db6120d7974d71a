/* Making a fabric what it was observed to be. */
#pragma once

#include "ibsim/health/records.h"

typedef struct {
    IbfPortId port; /* one end of the link */
    IbfRate rate;
    bool down;
} IbfLinkChange;

/* Matches, and lists the links that are not as the fabric has them. Where observations disagree
 * the worst counts. Fails if nothing matches. The caller unrefs the array of IbfLinkChange. */
GArray *ibf_changes_new(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings,
                        GError **error);

/* The changes that make the one fabric of the other. */
GArray *ibf_changes_between(const IbfFabric *whole, const IbfFabric *damaged);

void ibf_changes_apply(const GArray *changes, IbfFabric *fabric);
