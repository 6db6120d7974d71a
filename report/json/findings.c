#include "ibsim/base/text/json.h"
#include "report/verdict.h"

json_t *ibf_findings_to_json(const IbfFindings *findings)
{
    json_t *list = json_array();
    g_autoptr(GPtrArray) sorted = ibf_findings_worst_first(findings);
    IBF_EACH_POINTER (const IbfFinding *, each, sorted)
        ibf_json_append(list, "{s:s, s:s, s:s, s:O}", "code", each->code, "severity",
                        ibf_severity_name(each->severity), "message", each->message, "evidence",
                        each->evidence);
    return list;
}

void ibf_routing_summary_to_json(json_t *object, IbfRoutingSummary routing)
{
    ibf_json_set(object, "{s:s, s:i, s:b, s:s?, s:b}", "engine", routing.engine, "lanes",
                 (int)routing.lanes, "predicted", routing.predicted, "manager", routing.manager,
                 "stock_opensm", routing.stock_opensm);
}

void ibf_verdict_to_json(json_t *object, IbfVerdict verdict, const IbfArUpdn *ar_updn)
{
    if (ar_updn->has_verdict || ar_updn->has_throughput)
        json_object_set_new(
            object, "ar_updn",
            json_pack("{s:s*, s:o*}", "verdict",
                      ar_updn->has_verdict ? ibf_verdict_name(ar_updn->verdict) : NULL,
                      "throughput",
                      ar_updn->has_throughput ? json_real(ar_updn->throughput) : NULL));
    json_object_set_new(object, "verdict", json_string(ibf_verdict_name(verdict)));
}
