/* A result's text for a terminal. */
#include "commands/call/call.h"

char *ibf_result_render_for_terminal(const IbfResult *result, bool colour, bool bars)
{
    g_autofree char *text = ibf_result_render(result, IBF_RENDER_TEXT);
    if (ibf_result_omits_findings(result, IBF_RENDER_TEXT))
        return g_steal_pointer(&text);
    g_autoptr(GString) out = g_string_new(NULL);
    ibf_result_write_text(result, out);
    g_autofree char *body = ibf_printable(out->str);
    g_string_assign(out, body);
    /* The findings keep the last word. */
    const char *findings = text + out->len;
    for (guint i = 0; bars && i < result->charts->len; i++)
        ibf_chart_write(out, result->charts->pdata[i], colour);
    g_string_append(out, findings);
    return colour && out->len ? ibf_text_coloured(out->str) : g_strdup(out->str);
}
