#include "commands/call/call.h"
#include "report/text/csv.h"
#include "report/text/text.h"

void ibf_result_free(IbfResult *result)
{
    if (!result)
        return;
    json_decref(result->data);
    g_string_free(result->text, TRUE);
    g_ptr_array_unref(result->charts);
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

/* For a command that fills its table only on request: one row of all else. Its columns are
 * the same for any fabric. */
static json_t *summary_table(const IbfResult *result)
{
    json_t *row = json_object(), *value;
    const char *key;
    json_object_foreach (result->data, key, value)
        if (!g_str_equal(key, "findings"))
            json_object_set(row, key, value);
    return json_pack("[o]", row);
}

bool ibf_result_omits_findings(const IbfResult *result, IbfRendering rendering)
{
    return rendering == IBF_RENDER_CSV || (rendering == IBF_RENDER_TEXT && result->findings_apart);
}

/* Any charts stand between the text and the findings, which keep the last word. */
static char *text_of(const IbfResult *result, bool colour, bool bars)
{
    g_autoptr(GString) raw = g_string_new(result->text->str);
    if (result->columns)
        ibf_write_table(raw, main_table(result), result->columns);
    if (result->rows_as_csv)
        ibf_write_csv(raw, main_table(result));
    g_autofree char *body = ibf_printable(raw->str);
    GString *out = g_string_new(body);
    for (guint i = 0; bars && i < result->charts->len; i++)
        ibf_chart_write(out, result->charts->pdata[i], colour);
    if (!result->findings_apart && ibf_findings_count(result->findings)) {
        g_autofree char *findings = ibf_findings_to_text(result->findings);
        g_autofree char *shown = ibf_printable(findings);
        g_string_append_printf(out, "%s%s", raw->len ? "\n" : "", shown);
    }
    return g_string_free(out, FALSE);
}

char *ibf_result_render(const IbfResult *result, IbfRendering rendering)
{
    if (rendering != IBF_RENDER_JSON && rendering != IBF_RENDER_CSV)
        return text_of(result, false, false);
    g_autoptr(GString) out = g_string_new(NULL);
    if (rendering == IBF_RENDER_JSON) {
        ibf_write_json(out, result->data);
        return g_string_free(g_steal_pointer(&out), FALSE);
    }
    const json_t *rows = main_table(result);
    g_autoptr(json_t) summary = rows ? NULL : summary_table(result);
    ibf_write_csv(out, rows ? rows : summary);
    return ibf_printable(out->str);
}

char *ibf_result_render_for_terminal(const IbfResult *result, bool colour, bool bars)
{
    if (result->findings_apart)
        return text_of(result, false, false);
    g_autofree char *text = text_of(result, colour, bars);
    return colour && *text ? ibf_text_coloured(text) : g_steal_pointer(&text);
}
