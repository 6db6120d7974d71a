#include "commands/call.h"
#include "report/csv.h"
#include "report/findings.h"
#include "report/text.h"

void ibf_result_free(IbfResult *result)
{
    if (!result)
        return;
    json_decref(result->data);
    ibf_findings_free(result->findings);
    g_free(result);
}

const json_t *ibf_result_data(const IbfResult *result)
{
    return result->data;
}

const IbfFindings *ibf_result_findings(const IbfResult *result)
{
    return result->findings;
}

static const json_t *main_table(const IbfResult *result)
{
    return result->command->table ? json_object_get(result->data, result->command->table) : NULL;
}

bool ibf_result_omits_findings(const IbfResult *result, IbfRendering rendering)
{
    return rendering == IBF_RENDER_CSV ? main_table(result) != NULL
                                       : rendering == IBF_RENDER_TEXT && result->findings_apart;
}

char *ibf_result_render(const IbfResult *result, IbfRendering rendering)
{
    GString *out = g_string_new(NULL);
    if (rendering == IBF_RENDER_JSON) {
        ibf_write_json(out, result->data);
    } else if (rendering == IBF_RENDER_CSV) {
        const json_t *rows = main_table(result);
        ibf_write_csv(out, rows ? rows : json_object_get(result->data, "findings"));
    } else {
        result->command->write_text(result->data, out);
        if (!result->findings_apart && ibf_findings_count(result->findings)) {
            g_autofree char *findings = ibf_findings_to_text(result->findings);
            g_string_append_printf(out, "%s%s", out->len ? "\n" : "", findings);
        }
    }
    return g_string_free(out, FALSE);
}
