/* The result of `info`. */
#pragma once

#include "ibsim/base/text/json.h"

void ibf_write_info(const json_t *data, GString *out);
