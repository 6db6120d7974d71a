/* What a fabric's switches, cables and adapters cost, and the power that they draw. */
#pragma once

#include <ibfab/findings.h>

#include "ibsim/formats/prices.h"

typedef struct {
    const IbfPrice *price; /* borrowed from the price list */
    uint32_t count;
} IbfBillRow;

typedef struct {
    double cost, watts; /* NAN if a switch or a cable would be missing from the sum */
    GArray *bill;       /* of IbfBillRow, for each item that is used */
} IbfCost;

/* Adds a warning for each sum that is unknown. O(ports). The caller unrefs the bill. */
IbfCost ibf_cost_find(const IbfFabric *fabric, const IbfPrices *prices, IbfFindings *findings);
