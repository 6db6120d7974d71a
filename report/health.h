#pragma once

#include "ibsim/base/text/json.h"

void ibf_write_health(const json_t *data, GString *out);
