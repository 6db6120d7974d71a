/* The result of `regress`. */
#pragma once

#include "analysis/regress/results.h"

/* Sets "cases" and the counts in an object. */
void ibf_regress_to_json(json_t *object, const IbfRegress *regress);

void ibf_write_regress(GString *out, const IbfRegress *regress);

/* The cases as JUnit XML. The caller frees it. */
char *ibf_regress_to_junit(const IbfRegress *regress);
