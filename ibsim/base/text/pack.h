/* Adding to JSON by the formats of json_pack(). */
#pragma once

#include "ibsim/base/text/json.h"

/* Sets the members that the format of an object describes. Returns `object`. */
json_t *ibf_json_set(json_t *object, const char *format, ...);

void ibf_json_append(json_t *array, const char *format, ...);
