#include "report/page/charts.h"

#include <string.h>

#include "report/text/text.h"

enum {
    MOST_BINS = 24,
    MOST_SERIES = 2,
};

#define SERIES(...) ((const char *const[]){__VA_ARGS__, NULL})

char *ibf_short_source(const char *source)
{
    return g_path_get_basename(source);
}

static json_t *unless_empty(json_t *chart)
{
    if (json_array_size(json_object_get(chart, "rows")))
        return chart;
    json_decref(chart);
    return NULL;
}

static void add_share(json_t *row, const json_t *share)
{
    const double value = json_number_value(share);
    g_autofree char *text = ibf_cell_text(
        share, &(IbfColumn){.decimals = value > 0 && value < 0.01 ? 2 : 1, .percent = true});
    ibf_row_add_bar(row, value, text);
}

/* A bin's count is a number, or an object of numbers to add up. */
static long long count_of(json_t *cell)
{
    long long sum = json_integer_value(cell);
    const char *key;
    const json_t *part;
    json_object_foreach (cell, key, part)
        sum += json_integer_value(part);
    return sum;
}

/* 1, 2, 5, 10, 20 and so on: the least that needs few enough bins. */
static long long bin_width(long long low, long long high)
{
    long long width = 1;
    for (unsigned step = 0; high / width - low / width >= MOST_BINS; step++)
        width = step % 3 == 1 ? width / 2 * 5 : width * 2;
    return width;
}

/* Takes the chart, and fills it from an object of bins for each of its series, or NULL. A few bins
 * stand side by side as they are; more are laid on an even scale. */
static json_t *fill_histogram(json_t *chart, const char *axis,
                              json_t *const histograms[MOST_SERIES])
{
    const size_t series = histograms[1] ? 2 : 1;
    long long low = G_MAXINT64, high = 0, counts[MOST_BINS][MOST_SERIES] = {{0}};
    const char *bin;
    json_t *cell;
    for (size_t s = 0; s < MOST_SERIES; s++) {
        json_object_foreach (histograms[s], bin, cell) {
            low = MIN(low, g_ascii_strtoll(bin, NULL, 10));
            high = MAX(high, g_ascii_strtoll(bin, NULL, 10));
        }
    }
    const long long width = low <= high ? bin_width(low, high) : 1;
    long long least[MOST_BINS] = {0}, most[MOST_BINS] = {0};
    bool used[MOST_BINS] = {false}, exact = true;
    unsigned used_count = 0;
    for (size_t s = 0; s < MOST_SERIES; s++) {
        json_object_foreach (histograms[s], bin, cell) {
            const long long value = g_ascii_strtoll(bin, NULL, 10),
                            at = value / width - low / width;
            counts[at][s] += count_of(cell);
            least[at] = used[at] ? MIN(least[at], value) : value;
            most[at] = MAX(most[at], value);
            exact &= least[at] == most[at];
            used_count += !used[at];
            used[at] = true;
        }
    }
    const bool sparse = used_count <= (exact ? 8 : 4);
    for (long long at = 0; low <= high && at <= high / width - low / width; at++) {
        if (sparse && !used[at])
            continue;
        const bool range = sparse && least[at] < most[at];
        g_autofree char *label =
            g_strconcat(ibf_digits(sparse ? least[at] : (low / width + at) * width).text,
                        range ? "–" : NULL, ibf_digits(most[at]).text, NULL);
        json_t *row = ibf_chart_add_row(chart, label);
        for (size_t s = 0; s < series; s++)
            ibf_row_add_bar(row, (double)counts[at][s], ibf_digits(counts[at][s]).text);
    }
    json_object_set_new(chart, "axis",
                        width > 1 && !sparse
                            ? json_sprintf("%s, in steps of %s", axis, ibf_digits(width).text)
                            : json_string(axis));
    return unless_empty(chart);
}

static json_t *histogram(const char *name, const char *title, const char *subtitle,
                         const char *axis, json_t *bins)
{
    return fill_histogram(ibf_chart_new(name, title, subtitle, SERIES("")), axis,
                          (json_t *[]){bins, NULL});
}

json_t *ibf_hops_chart(const json_t *check)
{
    return histogram("hops", "Pairs by hops", "Ordered pairs of hosts", "switches crossed",
                     json_object_get(check, "hops"));
}

/* The .stat file counts shortest paths by pair and routed ones by LID, so only at LMC 0 can the two
 * share a chart. */
static void add_hops(json_t *charts, const json_t *stat)
{
    json_t *const both[] = {json_object_get(stat, "min_hops"), json_object_get(stat, "route_hops")};
    const char *const axis = "switches crossed";
    if (json_equal(both[0], both[1])) {
        json_array_append_new(charts, histogram("hops", "Path length",
                                                "Pairs of hosts; each takes a shortest path", axis,
                                                both[0]));
    } else if (!ibf_get_integer(stat, "lmc")) {
        json_array_append_new(charts,
                              fill_histogram(ibf_chart_new("hops", "Path length", "Pairs of hosts",
                                                           SERIES("shortest", "as routed")),
                                             axis, both));
    } else {
        json_array_append_new(
            charts, histogram("min-hops", "Shortest path length", "Pairs of hosts", axis, both[0]));
        json_array_append_new(charts, histogram("hops", "Routed path length",
                                                "Paths: one for each pair of hosts and each LID",
                                                axis, both[1]));
    }
}

static json_t *throughput_chart(const json_t *entry)
{
    json_t *chart = ibf_chart_new("throughput", "Throughput by pattern",
                                  "Share of a host's line rate", SERIES("mean", "worst"));
    json_object_set_new(chart, "full", json_real(1));
    const char *pattern;
    const json_t *mean;
    json_object_foreach (json_object_get(entry, "throughput"), pattern, mean) {
        if (!json_is_number(mean))
            continue;
        json_t *row = ibf_chart_add_row(chart, pattern);
        add_share(row, mean);
        add_share(row, json_object_get(json_object_get(entry, "min_throughput"), pattern));
    }
    return unless_empty(chart);
}

json_t *ibf_entry_charts(const json_t *entry)
{
    /* Appending NULL does nothing. */
    json_t *charts = json_array();
    const json_t *stat = json_object_get(entry, "stat");
    json_array_append_new(charts, throughput_chart(entry));
    add_hops(charts, stat);
    json_array_append_new(
        charts, histogram("link-load", "Link load", "Links between switches, each direction apart",
                          "paths on the link", json_object_get(entry, "link_loads")));
    json_array_append_new(charts,
                          histogram("subscriptions", "Link subscriptions",
                                    "Linked ports of switches", "host LIDs routed through the port",
                                    json_object_get(stat, "subscriptions")));
    if (!ibf_get_integer(stat, "lmc"))
        return charts;
    json_array_append_new(charts, histogram("common-nodes", "Common switches",
                                            "Paths to a host's further LIDs",
                                            "switches shared with the first path",
                                            json_object_get(stat, "common_nodes")));
    json_array_append_new(charts, histogram("common-systems", "Common systems",
                                            "Paths to a host's further LIDs",
                                            "systems shared with the first path",
                                            json_object_get(stat, "common_systems")));
    return charts;
}

json_t *ibf_comparison_chart(const json_t *entries, bool name_in_full)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    json_t *patterns = NULL;
    IBF_FOR_EACH (entry, entries) {
        g_autofree char *fabric = ibf_short_source(ibf_get_text(entry, "fabric"));
        g_ptr_array_add(names, g_strconcat(ibf_get_text(entry, "label"), name_in_full ? ": " : NULL,
                                           fabric, ", ", ibf_get_text(entry, "engine"), NULL));
        patterns = patterns ? patterns : json_object_get(entry, "throughput");
    }
    g_ptr_array_add(names, NULL);
    json_t *chart = ibf_chart_new("comparison", "Throughput by pattern",
                                  "Mean share of a host's line rate", (const char **)names->pdata);
    json_object_set_new(chart, "full", json_real(1));
    const char *pattern;
    const json_t *unused;
    json_object_foreach (patterns, pattern, unused) {
        json_t *row = ibf_chart_add_row(chart, pattern);
        IBF_FOR_EACH (entry, entries)
            add_share(row, json_object_get(json_object_get(entry, "throughput"), pattern));
    }
    return unless_empty(chart);
}

json_t *ibf_spread_chart(const json_t *traffic)
{
    static const char *const ranks[][2] = {
        {"1", "p1"}, {"10", "p10"}, {"50", "median"}, {"90", "p90"}};
    json_t *chart = ibf_chart_new("spread", "Spread of throughput", "", SERIES(""));
    json_object_set_new(chart, "full", json_real(1));
    add_share(ibf_chart_add_row(chart, "worst"), json_object_get(traffic, "min_throughput"));
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        add_share(ibf_chart_add_row(chart, ranks[i][1]),
                  json_object_get(json_object_get(traffic, "percentiles"), ranks[i][0]));
    return chart;
}
