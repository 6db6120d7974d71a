/* The result of `regress`. */
#pragma once

#include "ibsim/base/text/json.h"

void ibf_write_regress(const json_t *data, GString *out);

/* The result's "cases" as JUnit XML. The caller frees it. */
char *ibf_regress_to_junit(const json_t *data);
