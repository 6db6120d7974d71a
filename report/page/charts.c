#include "report/page/charts.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/text/digits.h"
#include "report/text/table.h"

enum {
    MOST_BINS = 24,
    MOST_SERIES = 2,
    MOST_FAILURES = 6,
};

#define SERIES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void drop_last_if_empty(GPtrArray *charts)
{
    if (!((const IbfChart *)charts->pdata[charts->len - 1])->labels->len)
        g_ptr_array_remove_index(charts, charts->len - 1);
}

static void add_share(IbfChart *chart, double share)
{
    g_autofree char *text = ibf_share_cell(share, share > 0 && share < 0.01 ? 2 : 1).text;
    ibf_chart_add_bar(chart, text ? share : 0, text ? text : "-");
}

static void add_count(IbfChart *chart, uint64_t count)
{
    ibf_chart_add_bar(chart, (double)count, ibf_digits(count).text);
}

/* This and the next give an array of IbfBin. */
static GArray *bins_of(const IbfHistogram *histogram)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(IbfBin));
    for (uint32_t i = 0; i < histogram->size; i++)
        if (histogram->count[i])
            g_array_append_vals(bins, &(IbfBin){i, histogram->count[i]}, 1);
    return bins;
}

static GArray *common_bins(const IbfCommonTable *table)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(IbfBin));
    for (size_t i = 0; i < table->count; i++)
        g_array_append_vals(bins, &(IbfBin){table->cells[i].common, table->cells[i].paths}, 1);
    return bins;
}

/* 1, 2, 5, 10, 20 and so on: the least that needs few enough bins. */
static uint64_t bin_width(uint64_t low, uint64_t high)
{
    uint64_t width = 1;
    for (unsigned step = 0; high / width - low / width >= MOST_BINS; step++)
        width = step % 3 == 1 ? width / 2 * 5 : width * 2;
    return width;
}

/* Fills the last chart from the bins of each of its series, whose references it takes. A few bins
 * stand side by side as they are; more are laid on an even scale. */
static void fill_histogram(GPtrArray *charts, const char *axis, GArray *const bins[MOST_SERIES])
{
    IbfChart *chart = charts->pdata[charts->len - 1];
    const size_t series = bins[1] ? 2 : 1;
    uint64_t low = G_MAXINT64, high = 0, counts[MOST_BINS][MOST_SERIES] = {{0}};
    for (size_t s = 0; s < series; s++) {
        for (guint i = 0; i < bins[s]->len; i++) {
            const uint64_t value = g_array_index(bins[s], IbfBin, i).value;
            low = MIN(low, value);
            high = MAX(high, value);
        }
    }
    const uint64_t width = low <= high ? bin_width(low, high) : 1;
    uint64_t least[MOST_BINS] = {0}, most[MOST_BINS] = {0};
    bool used[MOST_BINS] = {false}, exact = true;
    unsigned used_count = 0;
    for (size_t s = 0; s < series; s++) {
        IBF_EACH_VALUE (IbfBin, bin, bins[s]) {
            const uint64_t value = bin.value, at = value / width - low / width;
            counts[at][s] += bin.count;
            least[at] = used[at] ? MIN(least[at], value) : value;
            most[at] = MAX(most[at], value);
            exact &= least[at] == most[at];
            used_count += !used[at];
            used[at] = true;
        }
        g_array_unref(bins[s]);
    }
    const bool sparse = used_count <= (exact ? 8 : 4);
    for (uint64_t at = 0; low <= high && at <= high / width - low / width; at++) {
        if (sparse && !used[at])
            continue;
        const bool range = sparse && least[at] < most[at];
        g_autofree char *label =
            g_strconcat(ibf_digits(sparse ? least[at] : (low / width + at) * width).text,
                        range ? "–" : NULL, ibf_digits(most[at]).text, NULL);
        ibf_chart_add_row(chart, label);
        for (size_t s = 0; s < series; s++)
            add_count(chart, counts[at][s]);
    }
    chart->axis = g_strconcat(axis, width > 1 && !sparse ? ", in steps of " : NULL,
                              ibf_digits(width).text, NULL);
    drop_last_if_empty(charts);
}

static void histogram(GPtrArray *charts, const char *name, const char *title, const char *subtitle,
                      const char *axis, GArray *bins)
{
    ibf_charts_add(charts, name, title, subtitle, NULL);
    fill_histogram(charts, axis, (GArray *[]){bins, NULL});
}

void ibf_chart_hops(GPtrArray *charts, const IbfCheck *check)
{
    g_autoptr(GArray) bins = bins_of(&check->hops);
    if (bins->len > 1)
        histogram(charts, "hops", "Pairs by hops", "Ordered pairs of hosts", "switches crossed",
                  g_array_ref(bins));
}

/* The .stat file counts shortest paths by pair and routed ones by LID, so only at LMC 0 can the two
 * share a chart. */
static void add_hops(GPtrArray *charts, const IbfStat *stat)
{
    GArray *const both[] = {bins_of(&stat->min_hops), bins_of(&stat->route_hops)};
    const char *const axis = "switches crossed";
    if (both[0]->len == both[1]->len &&
        (!both[0]->len || !memcmp(both[0]->data, both[1]->data, both[0]->len * sizeof(IbfBin)))) {
        histogram(charts, "hops", "Path length", "Pairs of hosts; each takes a shortest path", axis,
                  both[0]);
        g_array_unref(both[1]);
    } else if (!stat->lmc) {
        ibf_charts_add(charts, "hops", "Path length", "Pairs of hosts",
                       SERIES("shortest", "as routed"));
        fill_histogram(charts, axis, both);
    } else {
        histogram(charts, "min-hops", "Shortest path length", "Pairs of hosts", axis, both[0]);
        histogram(charts, "hops", "Routed path length",
                  "Paths: one for each pair of hosts and each LID", axis, both[1]);
    }
}

static void add_throughputs(GPtrArray *charts, const IbfEntry *entry)
{
    IbfChart *chart = ibf_charts_add(charts, "throughput", "Throughput by pattern",
                                     "Share of a host's line rate", SERIES("mean", "worst"));
    chart->full = 1;
    for (guint i = 0; i < entry->throughputs->len; i++) {
        const IbfThroughput found = ibf_entry_throughput(entry, i);
        if (isnan(found.mean))
            continue;
        ibf_chart_add_row(chart, found.pattern);
        add_share(chart, found.mean);
        add_share(chart, found.worst);
    }
    drop_last_if_empty(charts);
}

void ibf_chart_entry(GPtrArray *charts, const IbfReportEntry *entry)
{
    const IbfStat *stat = entry->stat;
    add_throughputs(charts, entry->compared);
    add_hops(charts, stat);
    histogram(charts, "link-load", "Link load", "Links between switches, each direction apart",
              "paths on the link", g_array_ref(entry->link_loads));
    histogram(charts, "subscriptions", "Link subscriptions", "Linked ports of switches",
              "host LIDs routed through the port", bins_of(&stat->subscriptions));
    if (!stat->lmc)
        return;
    histogram(charts, "common-nodes", "Common switches", "Paths to a host's further LIDs",
              "switches shared with the first path", common_bins(&stat->common_nodes));
    histogram(charts, "common-systems", "Common systems", "Paths to a host's further LIDs",
              "systems shared with the first path", common_bins(&stat->common_systems));
}

void ibf_chart_comparison(GPtrArray *charts, const GPtrArray *entries, bool name_in_full)
{
    g_auto(GStrv) names = g_new0(char *, entries->len + 1);
    for (guint i = 0; i < entries->len; i++) {
        const IbfEntry *entry = entries->pdata[i];
        g_autofree char *fabric = g_path_get_basename(entry->fabric);
        names[i] = g_strconcat(entry->label, name_in_full ? ": " : NULL, fabric, ", ",
                               entry->engine, NULL);
    }
    IbfChart *chart = ibf_charts_add(charts, "comparison", "Throughput by pattern",
                                     "Mean share of a host's line rate", (const char **)names);
    chart->full = 1;
    const IbfEntry *routed = ibf_first_routed(entries);
    for (guint p = 0; p < routed->throughputs->len; p++) {
        ibf_chart_add_row(chart, ibf_entry_throughput(routed, p).pattern);
        for (guint i = 0; i < entries->len; i++)
            add_share(chart, ibf_entry_throughput(entries->pdata[i], p).mean);
    }
    drop_last_if_empty(charts);
}

void ibf_chart_spread(GPtrArray *charts, const IbfTraffic *traffic)
{
    static const char *const labels[] = {"worst", "p1", "p10", "median", "p90"};
    const IbfTrafficFigures *figures = &traffic->figures;
    const double shares[] = {traffic->all.min_throughput, figures->p1, figures->p10,
                             figures->median, figures->p90};
    IbfChart *chart = ibf_charts_add(charts, "spread", "Spread of throughput", "", NULL);
    chart->full = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        ibf_chart_add_row(chart, labels[i]);
        add_share(chart, shares[i]);
    }
}

char *ibf_rank_name(const IbfFailSweep *sweep, const IbfHarmRank *rank)
{
    return g_strconcat(ibf_fail_sweep_at(sweep, rank->first)->name, rank->count > 1 ? " or " : NULL,
                       ibf_digits(rank->count - 1).text, " alike", NULL);
}

static void add_failures(GPtrArray *charts, const IbfFailSweep *sweep, const GArray *ranks,
                         bool cutting)
{
    const char *kind = ibf_part_kinds[sweep->kind];
    const IbfFailState *before = &sweep->baseline.before;
    g_autofree char *name = g_strconcat("fail-", kind, cutting ? "-hosts" : "-load", NULL);
    g_autofree char *title =
        g_strdup_printf("%s when a %s fails", cutting ? "Hosts cut off" : "Worst link load", kind);
    g_autofree char *subtitle =
        g_strdup_printf("%s; %s %s tried",
                        cutting ? "Whatever the tables" : "After rerouting, if no host is cut off",
                        sweep->listed->len < sweep->part_count ? "only the busiest" : "all",
                        ibf_digits(sweep->listed->len).text);
    IbfChart *chart = ibf_charts_add(charts, name, title, subtitle, NULL);
    chart->harm = true;
    for (guint i = 0; i < ranks->len && chart->labels->len < MOST_FAILURES; i++) {
        const IbfHarmRank *rank = &g_array_index(ranks, IbfHarmRank, i);
        if (rank->cuts_off != cutting)
            continue;
        const IbfFailState *after = &ibf_fail_sweep_at(sweep, rank->first)->impact.rerouted;
        g_autofree char *label = ibf_rank_name(sweep, rank);
        ibf_chart_add_row(chart, label);
        add_count(chart,
                  cutting ? after->cut_off.hosts - before->cut_off.hosts : after->max_link_load);
    }
    chart->has_reference = !cutting && chart->labels->len;
    if (chart->has_reference) {
        ibf_chart_add_row(chart, "no failure");
        add_count(chart, before->max_link_load);
    }
    drop_last_if_empty(charts);
}

void ibf_chart_failures(GPtrArray *charts, const IbfFailSweep *sweep)
{
    g_autoptr(GArray) ranks = ibf_sweep_ranks(sweep);
    add_failures(charts, sweep, ranks, true);
    add_failures(charts, sweep, ranks, false);
}
