/* What a fabric would get under ar_updn, the default of NVIDIA's subnet manager, where that differs
 * from the prediction for stock OpenSM. All zero: nothing differs. */
#pragma once

#include <ibfab/findings.h>

typedef struct {
    bool has_verdict, has_throughput;
    IbfVerdict verdict;
    double throughput;
} IbfArUpdn;
