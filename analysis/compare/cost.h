/* What a fabric's switches, cables and adapters cost, and the power that they draw. */
#pragma once

#include "ibsim/base/text/json.h"
#include "ibsim/formats/prices.h"

/* Sets "cost" and "watts" in an object, and "bill": a row for each item that is used. A sum is
 * null, with a warning, if a switch or a cable would be missing from it. O(ports). */
void ibf_cost_describe(json_t *object, const IbfFabric *fabric, const IbfPrices *prices,
                       IbfFindings *findings);
