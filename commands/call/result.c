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

static void write_text(const IbfResult *result, GString *out)
{
    g_string_append(out, result->text->str);
    if (result->columns)
        ibf_write_table(out, main_table(result), result->columns);
    if (result->rows_as_csv)
        ibf_write_csv(out, main_table(result));
}

char *ibf_result_render(const IbfResult *result, IbfRendering rendering)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (rendering == IBF_RENDER_JSON) {
        ibf_write_json(out, result->data);
    } else if (rendering == IBF_RENDER_CSV) {
        const json_t *rows = main_table(result);
        g_autoptr(json_t) summary = rows ? NULL : summary_table(result);
        ibf_write_csv(out, rows ? rows : summary);
    } else {
        write_text(result, out);
        if (!result->findings_apart && ibf_findings_count(result->findings)) {
            g_autofree char *findings = ibf_findings_to_text(result->findings);
            g_string_append_printf(out, "%s%s", out->len ? "\n" : "", findings);
        }
    }
    return rendering == IBF_RENDER_JSON ? g_string_free(g_steal_pointer(&out), FALSE)
                                        : ibf_printable(out->str);
}

char *ibf_result_render_for_terminal(const IbfResult *result, bool colour, bool bars)
{
    g_autofree char *text = ibf_result_render(result, IBF_RENDER_TEXT);
    if (ibf_result_omits_findings(result, IBF_RENDER_TEXT))
        return g_steal_pointer(&text);
    g_autoptr(GString) out = g_string_new(NULL);
    write_text(result, out);
    g_autofree char *body = ibf_printable(out->str);
    g_string_assign(out, body);
    /* The findings keep the last word. */
    const char *findings = text + out->len;
    for (guint i = 0; bars && i < result->charts->len; i++)
        ibf_chart_write(out, result->charts->pdata[i], colour);
    g_string_append(out, findings);
    return colour && out->len ? ibf_text_coloured(out->str) : g_strdup(out->str);
}
