#include "report/findings.h"

#include <ibfab/command.h>

#include "ibsim/base/json.h"

enum {
    MAX_OF_A_KIND = 20 /* in text; the data has them all */
};

json_t *ibf_findings_to_json(const IbfFindings *findings)
{
    json_t *list = json_array();
    for (int severity = IBF_SEVERITY_FAULT; severity >= IBF_SEVERITY_NOTE; severity--) {
        for (uint32_t i = 0; i < ibf_findings_count(findings); i++) {
            const IbfFinding *each = ibf_findings_get(findings, i);
            if ((int)each->severity == severity)
                json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:O}", "code", each->code,
                                                      "severity", ibf_severity_name(each->severity),
                                                      "message", each->message, "evidence",
                                                      each->evidence));
        }
    }
    return list;
}

bool ibf_data_has_fault(const json_t *data)
{
    return g_str_equal(
        ibf_get_text(json_array_get(json_object_get(data, "findings"), 0), "severity"), "fault");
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
