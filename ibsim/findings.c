#include <ibfab/findings.h>

#include <string.h>

struct IbfFindings {
    GArray *list;
};

static void clear_finding(void *data)
{
    IbfFinding *finding = data;
    g_free(finding->message);
    json_decref(finding->evidence);
}

IbfFindings *ibf_findings_new(void)
{
    IbfFindings *findings = g_new(IbfFindings, 1);
    findings->list = g_array_new(FALSE, FALSE, sizeof(IbfFinding));
    g_array_set_clear_func(findings->list, clear_finding);
    return findings;
}

void ibf_findings_free(IbfFindings *findings)
{
    if (!findings)
        return;
    g_array_unref(findings->list);
    g_free(findings);
}

json_t *ibf_findings_add(IbfFindings *findings, IbfSeverity severity, const char *code,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const IbfFinding finding = {code, severity, ibf_printable(message), json_object()};
    g_array_append_val(findings->list, finding);
    return finding.evidence;
}

void ibf_findings_extend(IbfFindings *findings, const IbfFindings *from)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; from->list->len && i < findings->list->len; i++)
        g_hash_table_add(known, ibf_findings_get(findings, i)->message);
    for (uint32_t i = 0; i < from->list->len; i++) {
        const IbfFinding *finding = ibf_findings_get(from, i);
        if (g_hash_table_contains(known, finding->message))
            continue;
        json_object_update(
            ibf_findings_add(findings, finding->severity, finding->code, "%s", finding->message),
            finding->evidence);
    }
}

uint32_t ibf_findings_count(const IbfFindings *findings)
{
    return findings->list->len;
}

const IbfFinding *ibf_findings_get(const IbfFindings *findings, uint32_t index)
{
    return index < findings->list->len ? &g_array_index(findings->list, IbfFinding, index) : NULL;
}

const IbfFinding *ibf_findings_find(const IbfFindings *findings, const char *code)
{
    for (uint32_t i = 0; i < findings->list->len; i++)
        if (strcmp(ibf_findings_get(findings, i)->code, code) == 0)
            return ibf_findings_get(findings, i);
    return NULL;
}

IbfVerdict ibf_findings_verdict(const IbfFindings *findings)
{
    IbfVerdict verdict = IBF_VERDICT_SOUND;
    for (uint32_t i = 0; i < findings->list->len; i++) {
        const IbfSeverity severity = ibf_findings_get(findings, i)->severity;
        if (severity == IBF_SEVERITY_FAULT)
            return IBF_VERDICT_FAULTY;
        if (severity == IBF_SEVERITY_UNDETERMINED)
            verdict = IBF_VERDICT_UNDETERMINED;
    }
    return verdict;
}

bool ibf_findings_have_fault(const IbfFindings *findings)
{
    return ibf_findings_verdict(findings) == IBF_VERDICT_FAULTY;
}

const char *ibf_severity_name(IbfSeverity severity)
{
    static const char *const names[] = {"note", "warning", "fault", "undetermined"};
    return names[severity];
}

const char *ibf_verdict_name(IbfVerdict verdict)
{
    static const char *const names[] = {"sound", "undetermined", "faulty"};
    return names[verdict];
}
