/* What the names of servers and adapters tell. */
#pragma once

#include "ibsim/fabric.h"

/* Counts from 1, as ibdiagnet does: 3 for "U3" and for "mlx5_2". 0 if the name does not tell. */
uint32_t ibf_adapter_ordinal(const char *chip);

/* Sorts pointers to IbfNode by name, with the numbers in names by value. */
void ibf_adapters_sort(GPtrArray *nodes);

/* False for the name that a dump's reader makes from a GUID, where a description gave none or
 * gave several systems the same. */
bool ibf_system_is_named(const IbfFabric *fabric, IbfSystemId system);
