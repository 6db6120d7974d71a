/* Findings as data. */
#pragma once

#include <ibfab/findings.h>

/* An array of objects with "code", "severity", "message" and "evidence", faults first. */
json_t *ibf_findings_to_json(const IbfFindings *findings);

/* Sets "findings" in an object, and before it the "verdict" that they lead to. */
void ibf_describe_findings(json_t *object, const IbfFindings *findings, bool with_verdict);

/* An object's "verdict" for people: the words given if it is sound, else FAULTY or UNDETERMINED. */
const char *ibf_verdict_text(const json_t *data, const char *sound);
