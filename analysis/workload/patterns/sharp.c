#include "analysis/workload/pattern.h"

const IbfPattern ibf_pattern_sharp = {
    .name = "sharp",
    .summary = "all-reduce inside the switches, over an aggregation tree",
    .kind = IBF_SENDS_TO_SWITCHES,
    .reduces = true,
};
