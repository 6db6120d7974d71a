/* Links that run slower or narrower than their like. */
#pragma once

#include "ibsim/fabric.h"

/* Links are of three kinds: those of hosts, those between systems' switches, and those inside a
 * system. Adds a finding for each that has less than the commonest rate of its kind on its plane.
 * Rates that are unknown, or only assumed, are passed over. O(ports). */
void ibf_find_slow_links(const IbfFabric *fabric, const IbfGraph *graph, IbfFindings *findings);
