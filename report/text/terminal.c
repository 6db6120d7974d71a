#include "report/text/terminal.h"

#include "report/page/charts.h"
#include "report/page/ranking.h"

/* Appending NULL does nothing. */
static json_t *charts_of(const char *command, const json_t *data)
{
    if (g_str_equal(command, "fail") && g_str_equal(ibf_get_text(data, "mode"), "each") &&
        !json_object_get(data, "shard")) {
        g_autoptr(json_t) ranking = ibf_ranking_new(data);
        return ibf_failure_charts(ranking);
    }
    json_t *charts = json_array();
    if (g_str_equal(command, "check") && json_object_size(json_object_get(data, "hops")) > 1)
        json_array_append_new(charts, ibf_hops_chart(data));
    else if (g_str_equal(command, "traffic"))
        json_array_append_new(charts, ibf_spread_chart(data));
    else if (g_str_equal(command, "compare") || g_str_equal(command, "report"))
        json_array_append_new(charts,
                              ibf_comparison_chart(json_object_get(data, "entries"), false));
    return charts;
}

void ibf_write_bars(GString *out, const char *command, const json_t *data, bool colour)
{
    g_autoptr(json_t) charts = charts_of(command, data);
    IBF_FOR_EACH (chart, charts)
        ibf_chart_write(out, chart, colour);
}

char *ibf_text_coloured(const char *text)
{
    static const struct {
        const char *pattern, *replacement;
    } rules[] = {
        {"^(Verdict +)(FAULTY)\\b", "\\1\033[1;31m\\2\033[0m"},
        {"^(Verdict +)(sound)\\b", "\\1\033[1;32m\\2\033[0m"},
        {"^(Verdict +)(UNDETERMINED)\\b", "\\1\033[1;35m\\2\033[0m"},
        {"^undetermined:", "\033[1;35m\\0\033[0m"},
        {"^fault:", "\033[1;31m\\0\033[0m"},
        {"^warning:", "\033[1;33m\\0\033[0m"},
        {"^note:", "\033[36m\\0\033[0m"},
    };
    char *result = g_strdup(text);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(rules[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autofree char *before = result;
        result = g_regex_replace(regex, before, -1, 0, rules[i].replacement, 0, NULL);
    }
    return result;
}
