#include "report/page/ranking.h"

#include "ibsim/base/text/names.h"
#include "report/draw/chart.h"
#include "report/store.h"
#include "report/text/text.h"

enum {
    MOST_BARS = 6,
};

json_t *ibf_ranking_new(const json_t *data)
{
    g_autoptr(IbfFailSweep) sweep = ibf_sweep_from_json(data);
    return sweep ? ibf_ranking_to_json(sweep) : NULL;
}

static bool is_partial(const json_t *ranking)
{
    return ibf_get_integer(ranking, "tried") < ibf_get_integer(ranking, "parts");
}

char *ibf_ranking_scope(const json_t *ranking)
{
    const char *kind = ibf_get_text(ranking, "kind");
    const IbfDigits before = ibf_get_digits(json_object_get(ranking, "before"), "max_link_load");
    g_autofree char *rest = g_strdup_printf(" Others may do more harm: --each %s tries all %s.",
                                            kind, ibf_get_digits(ranking, "parts").text);
    return g_strdup_printf("Each of %s%s fails in turn, and the tables are mended. The worst "
                           "link load before is %s.%s",
                           is_partial(ranking) ? "the busiest " : "",
                           ibf_counted((size_t)ibf_get_integer(ranking, "tried"), kind).text,
                           before.text, is_partial(ranking) ? rest : "");
}

static long long rise_of(const json_t *ranking, const json_t *rank, const char *key)
{
    return ibf_get_integer(rank, key) - ibf_get_integer(json_object_get(ranking, "before"), key);
}

static GString *name_of(const json_t *rank)
{
    GString *text = g_string_new(ibf_get_text(rank, "name"));
    if (ibf_get_integer(rank, "count") > 1)
        g_string_append_printf(text, " or %s alike",
                               ibf_digits(ibf_get_integer(rank, "count") - 1).text);
    return text;
}

char *ibf_rank_text(const json_t *ranking, const json_t *rank)
{
    GString *text = g_string_append(name_of(rank), ": ");
    const long long lost = rise_of(ranking, rank, "pairs_lost");
    if (ibf_get_flag(rank, "cuts_off"))
        g_string_append_printf(
            text, "cuts off %s",
            ibf_counted((size_t)rise_of(ranking, rank, "hosts_cut_off"), "host").text);
    else
        g_string_append_printf(text, "leaves a worst link load of %s",
                               ibf_get_digits(rank, "max_link_load").text);
    if (lost > 0)
        g_string_append_printf(text, ", and loses %s pairs", ibf_digits(lost).text);
    if (ibf_get_flag(rank, "credit_loop"))
        g_string_append(text, "; the new tables have a credit loop");
    return g_string_free(text, FALSE);
}

static void add_bar(json_t *chart, const char *label, long long value)
{
    ibf_row_add_bar(ibf_chart_add_row(chart, label), (double)value, ibf_digits(value).text);
}

static json_t *failure_chart(const json_t *ranking, bool cutting)
{
    const char *kind = ibf_get_text(ranking, "kind");
    g_autofree char *name = g_strconcat("fail-", kind, cutting ? "-hosts" : "-load", NULL);
    g_autofree char *title =
        g_strdup_printf("%s when a %s fails", cutting ? "Hosts cut off" : "Worst link load", kind);
    g_autofree char *subtitle = g_strdup_printf(
        "%s; %s %s tried",
        cutting ? "Whatever the tables" : "After rerouting, if no host is cut off",
        is_partial(ranking) ? "only the busiest" : "all", ibf_get_digits(ranking, "tried").text);
    g_autoptr(json_t) chart = ibf_chart_new(name, title, subtitle, (const char *const[]){"", NULL});
    json_object_set_new(chart, "harm", json_true());
    const json_t *rows = json_object_get(chart, "rows");
    IBF_FOR_EACH (rank, json_object_get(ranking, "ranking")) {
        if (ibf_get_flag(rank, "cuts_off") != cutting || json_array_size(rows) == MOST_BARS)
            continue;
        g_autoptr(GString) label = name_of(rank);
        add_bar(chart, label->str,
                cutting ? rise_of(ranking, rank, "hosts_cut_off")
                        : ibf_get_integer(rank, "max_link_load"));
    }
    if (!json_array_size(rows))
        return NULL;
    if (!cutting) {
        add_bar(chart, "no failure",
                ibf_get_integer(json_object_get(ranking, "before"), "max_link_load"));
        json_object_set_new(json_array_get(rows, json_array_size(rows) - 1), "reference",
                            json_true());
    }
    return g_steal_pointer(&chart);
}

json_t *ibf_failure_charts(const json_t *ranking)
{
    /* Appending NULL does nothing. */
    json_t *charts = json_array();
    json_array_append_new(charts, failure_chart(ranking, true));
    json_array_append_new(charts, failure_chart(ranking, false));
    return charts;
}
