/* From observed ports to those of a fabric. */
#pragma once

#include "ibsim/health/observed.h"

/* Sets each observed port's `match`: by GUID, else by host and device name, else by the order of a
 * server's adapters if their numbers agree. Returns how many match, and adds findings for the rest.
 * O(ports of both). */
uint32_t ibf_observed_match(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings);

/* Should a fabric have this port? Not if it is Ethernet, or just a free port of a switch. */
bool ibf_observed_wants_match(const IbfObservedPort *port);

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
