/* The result of `locate`. */
#pragma once

#include "analysis/testplan/locate.h"
#include "ibsim/base/text/json.h"

/* Sets the diagnosis as members of an object, but for its further tests, and adds its findings. */
void ibf_diagnosis_describe(json_t *object, const IbfDiagnosis *diagnosis, const IbfTestBed *bed,
                            const GArray *tests, IbfFindings *findings);

void ibf_write_locate(const json_t *data, GString *out);
