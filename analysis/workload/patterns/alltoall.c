#include "analysis/workload/pattern.h"

const IbfPattern ibf_pattern_alltoall = {
    .name = "alltoall",
    .summary = "every rank sends to every other at once",
    .kind = IBF_SENDS_TO_ALL,
};
