/* What field reports mean, as data and as text. */
#pragma once

#include "analysis/health/counters.h"
#include "analysis/health/ports.h"
#include "analysis/health/tests.h"

void ibf_health_to_json(const IbfHealth *health, json_t *data);
void ibf_write_health(const IbfHealth *health, GString *out);
