#include "report/fail.h"

#include "ibsim/base/text/names.h"
#include "report/text/table.h"
#include "report/text/text.h"

enum {
    SHOWN = 10
};

static void write_baseline(GString *out, const IbfBaseline *baseline, const IbfArUpdn *ar_updn)
{
    ibf_write_routing_summary(out, baseline->routing, ar_updn);
    if (baseline->pattern)
        ibf_write_field(out, "Pattern", "%s", baseline->pattern);
}

static void write_table(GString *out, const IbfTextTable *table, size_t total)
{
    ibf_text_table_write(table, total, g_string_append_c(out, '\n'));
}

static void add_state(IbfTextTable *table, const char *name, const IbfFailState *state)
{
    IBF_TABLE_ROW(table, ibf_text_cell(name), ibf_count_cell(state->cut_off.hosts),
                  ibf_count_cell(state->pairs_lost), ibf_count_cell(state->max_link_load),
                  ibf_share_cell(state->throughput, 1), ibf_flag_cell(state->credit_loop));
}

void ibf_write_removal(GString *out, const IbfRemoval *removal, const char *name,
                       const IbfArUpdn *ar_updn)
{
    static const char *const changeovers[] = {
        [IBF_CHANGEOVER_SAFE] = "safe in any order",
        [IBF_CHANGEOVER_STAGED] = "safe if the entries that no host's path uses are written last",
        [IBF_CHANGEOVER_UNSAFE] = "can deadlock",
    };
    const IbfImpact *impact = &removal->impact;
    write_baseline(out, &removal->study->baseline, ar_updn);
    ibf_write_field(out, "Failure", "%s (%s down, %s slower)", name,
                    ibf_counted(removal->links_down, "link").text,
                    ibf_digits(removal->links_degraded).text);
    ibf_write_field(out, "Entries changed", "%s, by %s", ibf_digits(impact->entries_changed).text,
                    impact->method);
    if (impact->sls_changed)
        ibf_write_field(out, "New service level", "for %s",
                        ibf_counted(impact->sls_changed, "path").text);
    ibf_write_field(out, "Change-over", "%s", changeovers[impact->changeover]);
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("State\tHosts cut off\tPairs lost\tWorst load\tThroughput\tCredit loop");
    add_state(table, "before", ibf_fail_before(removal->study));
    add_state(table, "old tables", &impact->stale);
    add_state(table, "rerouted", &impact->rerouted);
    write_table(out, table, 0);
}

static void write_ranked(GString *out, const IbfFailSweep *sweep)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Failure\tTo\tCut off\tPairs hit\tPairs "
                           "lost\tLoad\tThroughput\tLoop\tEntries\tChange-over");
    for (guint i = 0; i < MIN(sweep->listed->len, SHOWN); i++) {
        const IbfScenario *scenario = ibf_fail_sweep_at(sweep, i);
        const IbfImpact *impact = &scenario->impact;
        const IbfFailState *after = &impact->rerouted;
        IBF_TABLE_ROW(table, ibf_text_cell(scenario->name),
                      ibf_cell_if(scenario->far_end, ibf_text_cell(scenario->far_end)),
                      ibf_count_cell(after->cut_off.hosts),
                      ibf_count_cell(impact->stale.pairs_lost), ibf_count_cell(after->pairs_lost),
                      ibf_count_cell(after->max_link_load),
                      ibf_cell_if(sweep->baseline.pattern, ibf_share_cell(after->throughput, 1)),
                      ibf_flag_cell(after->credit_loop), ibf_count_cell(impact->entries_changed),
                      ibf_text_cell(ibf_changeover_name(impact->changeover)));
    }
    write_table(out, table, sweep->listed->len);
}

static void write_curve(GString *out, const IbfFailSweep *sweep)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new(
        "Rate\tFailed\tCuts off hosts\tAt worst\tLoad p50\tp90\tp99\tworst\tThroughput p50\tp99");
    IBF_EACH (const IbfCurvePoint *, point, sweep->curve) {
        const IbfTail *load = &point->figures[IBF_CURVE_LOAD];
        const IbfTail *throughput = &point->figures[IBF_CURVE_THROUGHPUT];
        IBF_TABLE_ROW(table, ibf_share_cell((double)point->failed / sweep->part_count, 2),
                      ibf_count_cell(point->failed), ibf_share_cell(point->cut_off_chance, 1),
                      ibf_count_cell((uint64_t)point->figures[IBF_CURVE_CUT_OFF].worst),
                      ibf_count_cell((uint64_t)load->p50), ibf_count_cell((uint64_t)load->p90),
                      ibf_count_cell((uint64_t)load->p99), ibf_count_cell((uint64_t)load->worst),
                      ibf_cell_if(sweep->baseline.pattern, ibf_share_cell(throughput->p50, 1)),
                      ibf_cell_if(sweep->baseline.pattern, ibf_share_cell(throughput->p99, 1)));
    }
    write_table(out, table, 0);
}

void ibf_write_sweep(GString *out, const IbfFailSweep *sweep, const IbfArUpdn *ar_updn)
{
    const IbfBaseline *baseline = &sweep->baseline;
    const IbfHint parts = ibf_counted(sweep->part_count, ibf_part_kinds[sweep->kind]);
    write_baseline(out, baseline, ar_updn);
    ibf_write_field(out, "Rerouting", "%s", ibf_rerouting_name(baseline));
    ibf_write_field(out, "Worst load before", "%s",
                    ibf_digits(baseline->before.max_link_load).text);
    if (baseline->pattern)
        ibf_write_field(out, "Throughput before", "%.1f%%", 100 * baseline->before.throughput);
    if (sweep->mode == IBF_SWEEP_EACH)
        ibf_write_field(out, "Scenarios", "each of %s", parts.text);
    else if (sweep->mode == IBF_SWEEP_RANDOM)
        ibf_write_field(out, "Scenarios", "%s at each rate, among %s",
                        ibf_counted(sweep->trials, "trial").text, parts.text);
    else
        ibf_write_field(out, "Scenarios", "%s sets of %u among %s (%s)",
                        ibf_digits(sweep->listed->len).text, sweep->worst, parts.text,
                        sweep->exhaustive ? "all there are" : "a search; worse may exist");
    if (sweep->shards)
        ibf_write_field(out, "Shard", "%u/%u: %s stored; --merge gathers all shards",
                        sweep->shard + 1, sweep->shards,
                        ibf_counted(sweep->listed->len, "scenario").text);
    else if (sweep->mode == IBF_SWEEP_RANDOM)
        write_curve(out, sweep);
    else
        write_ranked(out, sweep);
}

static IbfCell total_cell(const IbfTotals *totals, IbfTotal total)
{
    return total < IBF_TOTAL_DAYS_LOST ? ibf_count_cell((uint64_t)totals->of[total])
                                       : ibf_real_cell(totals->of[total], 3);
}

static void write_timeline_tables(GString *out, const IbfAvailability *self)
{
    g_autoptr(IbfTextTable) spares = ibf_text_table_new("Availability\tSpares needed");
    for (unsigned i = 0; i < IBF_SPARE_GOALS; i++) {
        const uint32_t count = self->spares[i].count;
        IBF_TABLE_ROW(spares, ibf_share_cell(self->spares[i].availability, 1),
                      count == IBF_NONE ? ibf_text_cell(NULL) : ibf_count_cell(count));
    }
    write_table(out, spares, 0);

    g_autoptr(IbfTextTable) periods =
        ibf_text_table_new("From day\tServers up\tFewest\tThroughput\tJob fits");
    for (const IbfPeriod *period = self->periods; period < self->periods + IBF_PERIODS; period++)
        IBF_TABLE_ROW(periods, ibf_real_cell(period->start, 1),
                      ibf_real_cell(period->servers_up, 1), ibf_count_cell(period->min_servers_up),
                      ibf_share_cell(period->throughput, 1),
                      ibf_share_cell(period->availability, 1));
    write_table(out, periods, 0);

    g_autoptr(IbfTextTable) classes =
        ibf_text_table_new("Level\tClass\tTakes\tFaults\tServer-days lost\tShare");
    IBF_EACH (const IbfClassLoss *, loss, self->classes)
        IBF_TABLE_ROW(classes, ibf_text_cell(loss->class->level), ibf_text_cell(loss->class->name),
                      ibf_text_cell(ibf_takes_names[loss->class->takes]),
                      ibf_count_cell(loss->faults), ibf_real_cell(loss->days_lost, 1),
                      ibf_share_cell(loss->share, 1));
    if (self->classes->len)
        write_table(out, classes, 0);

    g_autoptr(IbfTextTable) spread = ibf_text_table_new("Over all timelines\tp10\tp50\tp90");
    for (IbfTotal total = 0; total < IBF_TOTAL_COUNT; total++)
        IBF_TABLE_ROW(spread, ibf_text_cell(ibf_total_names[total]), total_cell(&self->p10, total),
                      total_cell(&self->p50, total), total_cell(&self->p90, total));
    if (self->totals->len > 1)
        write_table(out, spread, 0);
}

void ibf_write_availability(GString *out, const IbfAvailability *self, const IbfArUpdn *ar_updn)
{
    const IbfTimeline *timeline = &self->timeline;
    write_baseline(out, &self->baseline, ar_updn);
    ibf_write_field(out, "Timeline", "%s over %.1f days%s",
                    ibf_counted(self->servers, "server").text, timeline->days,
                    self->totals->len > 1 ? " (the first drawn)" : "");
    if (self->baseline.engine)
        ibf_write_field(out, "Rerouting", "%s", ibf_rerouting_name(&self->baseline));
    ibf_write_field(out, "Faults", "%s, on %s", ibf_digits(timeline->faults).text,
                    ibf_counted(timeline->servers_hit, "server").text);
    ibf_write_field(out, "Most down at once", "%s", ibf_digits(timeline->max_down).text);
    ibf_write_field(out, "Server-days lost", "%.1f", timeline->server_days_lost);
    ibf_write_field(out, "Throughput", "%.1f%% on average, %.1f%% at least, %.1f%% with no fault",
                    100 * self->whole.throughput, 100 * self->whole.min_throughput,
                    100 * timeline->healthy_throughput);
    ibf_write_field(out, "Availability", "%.2f%% for a job of %s",
                    100 * g_array_index(self->totals, IbfTotals, 0).of[IBF_TOTAL_AVAILABILITY],
                    ibf_counted(self->job_size, "server").text);
    write_timeline_tables(out, self);
}
