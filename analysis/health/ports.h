/* Each port's state and rate, against the fabric, against its like, and against what it can do. */
#pragma once

#include "analysis/health/result.h"

/* Fills `ports` once `groups` is filled, and reports those that are not well. */
void ibf_judge_ports(const IbfHealth *health);

const char *ibf_port_verdict_name(IbfPortVerdict verdict);
