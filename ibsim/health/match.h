/* From observed ports to those of a fabric. */
#pragma once

#include "ibsim/health/changes.h"

/* Sets each observed port's `match`: by GUID, else by host and device name, else by the order of a
 * server's adapters if their numbers agree. Returns how many match, and adds findings for the rest.
 * O(ports of both). */
uint32_t ibf_observed_match(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings);

/* Should a fabric have this port? Not if it is Ethernet, or just a free port of a switch. */
bool ibf_observed_wants_match(const IbfObservedPort *port);
