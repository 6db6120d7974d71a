/* Hosts as a whole: their own errors, and whether they have the ports that their like have. */
#pragma once

#include "analysis/health/result.h"

/* Fills `groups`, and reports the hosts that have errors or differ from their peers. */
void ibf_judge_hosts(const IbfHealth *health);
