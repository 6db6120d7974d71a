/* Findings as data. */
#pragma once

#include <ibfab/findings.h>

/* An array of objects with "code", "severity", "message" and "evidence", faults first. */
json_t *ibf_findings_to_json(const IbfFindings *findings);

/* Is there a fault among an object's "findings"? */
bool ibf_data_has_fault(const json_t *data);
