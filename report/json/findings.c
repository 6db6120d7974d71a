#include "report/findings.h"

#include <ibfab/command.h>

#include "ibsim/base/text/json.h"

enum {
    MAX_OF_A_KIND = 20 /* in text; the data has them all */
};

json_t *ibf_findings_to_json(const IbfFindings *findings)
{
    json_t *list = json_array();
    static const IbfSeverity worst_first[] = {IBF_SEVERITY_FAULT, IBF_SEVERITY_UNDETERMINED,
                                              IBF_SEVERITY_WARNING, IBF_SEVERITY_NOTE};
    for (size_t rank = 0; rank < G_N_ELEMENTS(worst_first); rank++) {
        for (uint32_t i = 0; i < ibf_findings_count(findings); i++) {
            const IbfFinding *each = ibf_findings_get(findings, i);
            if (each->severity == worst_first[rank])
                json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:O}", "code", each->code,
                                                      "severity", ibf_severity_name(each->severity),
                                                      "message", each->message, "evidence",
                                                      each->evidence));
        }
    }
    return list;
}

void ibf_routing_summary_to_json(json_t *object, IbfRoutingSummary routing)
{
    json_object_update_new(object, json_pack("{s:s, s:i, s:b, s:s?, s:b}", "engine", routing.engine,
                                             "lanes", (int)routing.lanes, "predicted",
                                             routing.predicted, "manager", routing.manager,
                                             "stock_opensm", routing.stock_opensm));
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

const char *ibf_verdict_text(const json_t *data, const char *sound)
{
    const char *verdict = ibf_get_text(data, "verdict");
    return g_str_equal(verdict, ibf_verdict_name(IBF_VERDICT_SOUND))    ? sound
           : g_str_equal(verdict, ibf_verdict_name(IBF_VERDICT_FAULTY)) ? "FAULTY"
                                                                        : "UNDETERMINED";
}

char *ibf_findings_to_text(const IbfFindings *findings)
{
    g_autoptr(json_t) list = ibf_findings_to_json(findings);
    g_autoptr(json_t) counts = json_object();
    GString *out = g_string_new(NULL);
    IBF_FOR_EACH (finding, list) {
        const char *code = ibf_get_text(finding, "code");
        const long long count = ibf_get_integer(counts, code) + 1;
        json_object_set_new(counts, code, json_integer(count));
        if (count <= MAX_OF_A_KIND)
            g_string_append_printf(out, "%s: %s [%s]\n", ibf_get_text(finding, "severity"),
                                   ibf_get_text(finding, "message"), code);
    }
    const char *code;
    const json_t *count;
    json_object_foreach (counts, code, count)
        if (json_integer_value(count) > MAX_OF_A_KIND)
            g_string_append_printf(out, "... and %lld more [%s]; --json lists them all\n",
                                   json_integer_value(count) - MAX_OF_A_KIND, code);
    return g_string_free(out, FALSE);
}
