/* What keeps tables that pass the check from being safe to load into OpenSM. */
#pragma once

#include "ibsim/routing.h"

/* Do hosts or routers differ in LMC? OpenSM gives them all the same. O(ports). */
bool ibf_lmc_is_mixed(const IbfFabric *fabric);

/* Adds a fault for each reason why no files of tables could be true to this fabric: shared GUIDs,
 * mixed LMC, or switches of several chips that are read as one. Is false if there is any. */
bool ibf_fabric_takes_tables(const IbfFabric *fabric, IbfFindings *findings);

/* Adds a finding if some host cannot reach a switch, router or aggregation node. It is a fault
 * where the subnet manager may run: at sm, or in any switch if that is IBF_NONE. O(switches^2). */
void ibf_find_unrouted_switches(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId sm,
                                IbfFindings *findings);
