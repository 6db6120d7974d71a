/* What every judgement of a fabric shows: whose tables it is about, its verdict and its findings.
 */
#pragma once

#include "analysis/check/ar_updn.h"
#include "routing/engine.h"

/* Of IbfFinding, which it borrows; faults are first and notes last. The caller unrefs it. */
GPtrArray *ibf_findings_worst_first(const IbfFindings *findings);

/* Sets "engine", "lanes", "predicted", "manager" and "stock_opensm" in an object. */
void ibf_routing_summary_to_json(json_t *object, IbfRoutingSummary routing);

/* Sets "ar_updn" in an object if that has anything, and then "verdict". */
void ibf_verdict_to_json(json_t *object, IbfVerdict verdict, const IbfArUpdn *ar_updn);

/* The words given if it is sound, else FAULTY or UNDETERMINED. */
const char *ibf_verdict_words(IbfVerdict verdict, const char *sound);

/* The row that says whose tables they are, and one for ar_updn, which may be NULL. */
void ibf_write_routing_summary(GString *out, IbfRoutingSummary routing, const IbfArUpdn *ar_updn);
