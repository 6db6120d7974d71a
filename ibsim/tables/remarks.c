#include <inttypes.h>

#include "ibsim/base/text/json.h"
#include "ibsim/tables/parts.h"

void ibf_remarks_stray(IbfRemarks *remarks, uint32_t line)
{
    if (remarks->strays < IBF_LINES_SHOWN)
        remarks->stray_lines[remarks->strays] = line;
    remarks->strays++;
}

void ibf_remarks_unknown_guid(IbfRemarks *remarks, uint64_t guid)
{
    if (!remarks->unknown_guids++)
        remarks->first_unknown = guid;
}

/* A folder may hold a file for each switch, so all files share one finding of a kind. Its evidence
 * lists them, and its message is that of the first. */
static void add_file(IbfFindings *findings, IbfSeverity severity, const char *code,
                     const char *message, json_t *file)
{
    IbfFinding *finding = (IbfFinding *)ibf_findings_find(findings, code);
    if (!finding) {
        json_object_set_new(ibf_findings_add(findings, severity, code, "%s", message), "files",
                            json_pack("[o]", file));
        return;
    }
    if (severity == IBF_SEVERITY_UNDETERMINED)
        finding->severity = severity;
    json_t *files = json_object_get(finding->evidence, "files");
    const size_t more = json_array_size(files);
    json_array_append_new(files, file);
    static const char likewise[] = "; likewise in ";
    if (more > 1)
        *g_strrstr(finding->message, likewise) = '\0';
    g_autofree char *first = finding->message;
    finding->message =
        g_strdup_printf("%s%s%zu more file%s", first, likewise, more, more > 1 ? "s" : "");
}

static void report_strays(const IbfRemarks *remarks, IbfFindings *findings)
{
    json_t *lines = json_array();
    for (uint32_t i = 0; i < MIN(remarks->strays, IBF_LINES_SHOWN); i++)
        json_array_append_new(lines, json_integer(remarks->stray_lines[i]));
    g_autofree char *list = ibf_json_first_few(lines, IBF_LINES_SHOWN, remarks->strays, "");
    g_autofree char *text =
        g_strdup_printf("%s: passed over line%s %s, not part of a table", remarks->problems.file,
                        remarks->strays > 1 ? "s" : "", list);
    add_file(findings, IBF_SEVERITY_NOTE, "table-lines-passed-over", text,
             json_pack("{s:s, s:o, s:o}", "file", remarks->problems.file, "count",
                       json_integer(remarks->strays), "lines", lines));
}

bool ibf_remarks_finish(IbfRemarks *remarks, IbfFindings *findings, GError **error)
{
    const bool sound = ibf_problems_check(&remarks->problems, error);
    ibf_problems_clear(&remarks->problems);
    if (remarks->strays)
        report_strays(remarks, findings);
    if (remarks->unknown_guids) {
        g_autofree char *text = g_strdup_printf("%s: passed over the rows of 0x%016" PRIx64
                                                "%s, which the fabric lacks",
                                                remarks->problems.file, remarks->first_unknown,
                                                remarks->unknown_guids > 1 ? " and others" : "");
        add_file(findings, remarks->needs_all ? IBF_SEVERITY_UNDETERMINED : IBF_SEVERITY_WARNING,
                 "table-of-unknown-node", text,
                 json_pack("{s:s, s:o, s:o}", "file", remarks->problems.file, "count",
                           json_integer(remarks->unknown_guids), "guid",
                           ibf_guid_json(remarks->first_unknown)));
    }
    return sound;
}
