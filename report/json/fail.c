#include "report/fail.h"

#include "ibsim/base/text/json.h"

enum {
    MOST_NAMES = 512 /* in a rank */
};

static json_t *add_state(json_t *row, const IbfFailState *state, bool throughput)
{
    return ibf_json_set(row, "{s:I, s:I, s:o, s:o, s:b, s:o*}", "hosts_cut_off",
                        (json_int_t)state->cut_off.hosts, "servers_cut_off",
                        (json_int_t)state->cut_off.servers, "pairs_lost",
                        ibf_json_count(state->pairs_lost), "max_link_load",
                        ibf_json_count(state->max_link_load), "credit_loop", state->credit_loop,
                        "throughput", throughput ? json_real(state->throughput) : NULL);
}

static json_t *add_impact(json_t *row, const IbfImpact *impact, bool throughput)
{
    const IbfFailState *stale = &impact->stale;
    add_state(row, &impact->rerouted, throughput);
    return ibf_json_set(row, "{s:o, s:o, s:b, s:o*, s:o, s:o, s:s, s:s}", "stale_pairs_lost",
                        ibf_json_count(stale->pairs_lost), "stale_max_link_load",
                        ibf_json_count(stale->max_link_load), "stale_credit_loop",
                        stale->credit_loop, "stale_throughput",
                        throughput ? json_real(stale->throughput) : NULL, "entries_changed",
                        ibf_json_count(impact->entries_changed), "levels_changed",
                        ibf_json_count(impact->sls_changed), "rerouted_by", impact->method,
                        "changeover", ibf_changeover_name(impact->changeover));
}

/* It takes the reference of plan, whose keys stand among the others; that may be NULL. */
static void add_baseline(json_t *data, const char *mode, const IbfBaseline *baseline, json_t *plan,
                         bool throughput)
{
    json_object_set_new(data, "mode", json_string(mode));
    ibf_routing_summary_to_json(data, baseline->routing);
    ibf_json_set(data, "{s:s*}", "pattern", baseline->pattern);
    json_object_update_new(data, plan);
    ibf_json_set(data, "{s:s*, s:s*, s:o}", "reroute",
                 baseline->engine ? ibf_rerouting_name(baseline) : NULL, "reroute_engine",
                 baseline->engine, "before",
                 add_state(json_object(), &baseline->before, throughput));
}

static json_t *named_state(const char *name, const IbfFailState *state)
{
    return add_state(json_pack("{s:s}", "state", name), state, true);
}

void ibf_removal_to_json(json_t *data, const IbfRemoval *removal, const char *name)
{
    const IbfBaseline *baseline = &removal->study->baseline;
    add_baseline(data, "remove", baseline, NULL, true);
    json_t *row =
        json_pack("{s:o, s:i, s:i}", "name", ibf_json_text(name), "links_down",
                  (int)removal->links_down, "links_degraded", (int)removal->links_degraded);
    json_t *routing = json_object(), *hosts = json_array();
    ibf_routing_summary_to_json(routing, ibf_routing_summary(removal->damaged.rerouted));
    IBF_EACH_VALUE (IbfPortId, port, removal->cut_off)
        json_array_append_new(hosts, ibf_port_json(removal->damaged.fabric, port));
    ibf_json_set(data, "{s:[o], s:[o, o, o], s:o, s:o}", "scenarios",
                 add_impact(row, &removal->impact, true), "states",
                 named_state("before", &baseline->before),
                 named_state("old tables", &removal->impact.stale),
                 named_state("rerouted", &removal->impact.rerouted), "new_routing", routing,
                 "cut_off", hosts);
}

void ibf_saved_tables_to_json(json_t *data, const IbfWrittenTables *written)
{
    json_t *saved = ibf_written_tables_to_json(written);
    json_object_set(data, "files", json_object_get(saved, "files"));
    json_object_set_new(data, "saved", saved);
}

void ibf_sweep_plan_to_json(json_t *data, const IbfFailSweep *sweep)
{
    json_t *plan = json_pack("{s:s, s:i, s:o*, s:o*, s:o*, s:o*}", "kind",
                             ibf_part_kinds[sweep->kind], "parts", (int)sweep->part_count, "worst",
                             sweep->worst ? json_integer(sweep->worst) : NULL, "exhaustive",
                             sweep->worst ? json_boolean(sweep->exhaustive) : NULL, "trials",
                             sweep->trials ? json_integer(sweep->trials) : NULL, "count",
                             sweep->worst ? NULL : json_integer(sweep->count));
    add_baseline(data, ibf_sweep_modes[sweep->mode], &sweep->baseline, plan,
                 sweep->baseline.pattern != NULL);
    if (sweep->origin_unknown) {
        json_object_del(data, "predicted");
        json_object_del(data, "manager");
    }
}

json_t *ibf_scenario_to_json(const IbfFailSweep *sweep, const IbfScenario *scenario)
{
    json_t *row =
        sweep->mode == IBF_SWEEP_RANDOM
            ? json_pack("{s:f, s:i}", "rate", (double)scenario->failed / sweep->part_count, "trial",
                        (int)scenario->trial)
            : json_pack("{s:s, s:s*}", "name", scenario->name, "far_end", scenario->far_end);
    if (sweep->mode != IBF_SWEEP_EACH) {
        json_t *names = scenario->parts ? json_array() : json_null();
        for (const char **name = scenario->parts; name && *name; name++)
            json_array_append_new(names, json_string(*name));
        json_object_set_new(row, "failed", json_integer(scenario->failed));
        json_object_set_new(row, "parts", names);
    }
    return add_impact(row, &scenario->impact, sweep->baseline.pattern != NULL);
}

static json_t *figure_json(double value, bool is_count)
{
    return is_count ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *point_json(const IbfFailSweep *sweep, const IbfCurvePoint *point)
{
    static const char *const keys[IBF_CURVE_FIGURES] = {"hosts_cut_off",    "pairs_lost",
                                                        "stale_pairs_lost", "max_link_load",
                                                        "entries_changed",  "throughput"};
    static const char *const marks[] = {"p50", "p90", "p99", "worst"};
    json_t *row = json_pack("{s:f, s:i, s:f}", "rate", (double)point->failed / sweep->part_count,
                            "failed", (int)point->failed, "cut_off_chance", point->cut_off_chance);
    const unsigned figures = sweep->baseline.pattern ? IBF_CURVE_FIGURES : IBF_CURVE_THROUGHPUT;
    for (unsigned figure = 0; figure < figures; figure++) {
        const IbfTail *tail = &point->figures[figure];
        const double values[] = {tail->p50, tail->p90, tail->p99, tail->worst};
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            g_autofree char *key = g_strconcat(keys[figure], "_", marks[i], NULL);
            json_object_set_new(row, key, figure_json(values[i], figure != IBF_CURVE_THROUGHPUT));
        }
    }
    return row;
}

static json_t *names_json(const IbfFailSweep *sweep, uint32_t first, uint32_t count)
{
    json_t *names = json_array();
    for (uint32_t i = first; i < first + count; i++)
        json_array_append_new(names, json_string(ibf_fail_sweep_at(sweep, i)->name));
    return names;
}

void ibf_sweep_to_json(json_t *data, const IbfFailSweep *sweep)
{
    ibf_sweep_plan_to_json(data, sweep);
    g_autoptr(json_t) curve = json_array();
    IBF_EACH (const IbfCurvePoint *, each, sweep->curve)
        json_array_append_new(curve, point_json(sweep, each));
    if (sweep->shards)
        json_object_set_new(data, "shard", json_sprintf("%u/%u", sweep->shard + 1, sweep->shards));
    else if (sweep->mode == IBF_SWEEP_RANDOM)
        json_object_set(data, "curve", curve);
    json_t *rows = json_array();
    for (guint i = 0; i < sweep->listed->len; i++)
        json_array_append_new(rows, ibf_scenario_to_json(sweep, ibf_fail_sweep_at(sweep, i)));
    json_object_set_new(data, "scenarios", rows);
    if (!sweep->shards && sweep->mode == IBF_SWEEP_EACH)
        json_object_set_new(data, "single_points", names_json(sweep, 0, sweep->single_points));
}

json_t *ibf_rank_names_to_json(const IbfFailSweep *sweep, const IbfHarmRank *rank)
{
    return names_json(sweep, rank->first, MIN(rank->count, MOST_NAMES));
}

json_t *ibf_ranking_to_json(const IbfFailSweep *sweep)
{
    g_autoptr(GArray) ranks = ibf_sweep_ranks(sweep);
    json_t *rows = json_array();
    IBF_EACH (const IbfHarmRank *, rank, ranks) {
        const IbfScenario *first = ibf_fail_sweep_at(sweep, rank->first);
        json_t *row = add_impact(json_pack("{s:s}", "name", first->name), &first->impact, false);
        ibf_json_set(row, "{s:o, s:b, s:i}", "names", ibf_rank_names_to_json(sweep, rank),
                     "cuts_off", rank->cuts_off, "count", (int)rank->count);
        json_array_append_new(rows, row);
    }
    return json_pack("{s:s, s:i, s:i, s:o, s:o}", "kind", ibf_part_kinds[sweep->kind], "parts",
                     (int)sweep->part_count, "tried", (int)sweep->listed->len, "before",
                     add_state(json_object(), &sweep->baseline.before, false), "ranking", rows);
}

static json_t *total_json(const IbfTotals *totals, IbfTotal total)
{
    return figure_json(totals->of[total], total < IBF_TOTAL_DAYS_LOST);
}

static json_t *add_totals(json_t *row, const IbfAvailability *self, guint timeline)
{
    for (IbfTotal total = 0; total < IBF_TOTAL_COUNT; total++)
        json_object_set_new(row, ibf_total_names[total],
                            total_json(&g_array_index(self->totals, IbfTotals, timeline), total));
    return row;
}

static void add_first_timeline(json_t *data, const IbfAvailability *self)
{
    const IbfTimeline *timeline = &self->timeline;
    json_t *spares = json_array(), *periods = json_array(), *classes = json_array(),
           *rows = json_array();
    for (unsigned i = 0; i < IBF_SPARE_GOALS; i++) {
        const uint32_t count = self->spares[i].count;
        ibf_json_append(spares, "{s:f, s:o}", "availability", self->spares[i].availability,
                        "spares", count == IBF_NONE ? json_null() : json_integer(count));
    }
    for (const IbfPeriod *period = self->periods; period < self->periods + IBF_PERIODS; period++)
        ibf_json_append(periods, "{s:f, s:f, s:i, s:f, s:f, s:f}", "day", period->start,
                        "servers_up", period->servers_up, "min_servers_up",
                        (int)period->min_servers_up, "throughput", period->throughput,
                        "min_throughput", period->min_throughput, "availability",
                        period->availability);
    IBF_EACH (const IbfClassLoss *, loss, self->classes)
        ibf_json_append(classes, "{s:s, s:s, s:s, s:i, s:f, s:f}", "level", loss->class->level,
                        "class", loss->class->name, "takes", ibf_takes_names[loss->class->takes],
                        "faults", (int)loss->faults, "server_days_lost", loss->days_lost, "share",
                        loss->share);
    IBF_EACH (const IbfInterval *, interval, timeline->intervals)
        ibf_json_append(rows, "{s:f, s:f, s:i, s:i, s:f}", "day", interval->start, "until",
                        interval->end, "servers_up", (int)interval->servers_up, "hosts_up",
                        (int)interval->hosts_up, "throughput", interval->throughput);
    add_totals(data, self, 0);
    ibf_json_set(data, "{s:f, s:f, s:f, s:f, s:b, s:o, s:o, s:o, s:o}", "throughput",
                 self->whole.throughput, "min_throughput", self->whole.min_throughput,
                 "healthy_throughput", timeline->healthy_throughput, "credit_loop_days",
                 timeline->loop_days, "throughput_sampled", timeline->sampled, "spares", spares,
                 "periods", periods, "classes", classes, "scenarios", rows);
}

void ibf_availability_to_json(json_t *data, const IbfAvailability *self)
{
    add_baseline(data, self->drawn ? "rates" : "trace", &self->baseline, NULL, false);
    ibf_json_set(data, "{s:i, s:f, s:i}", "servers", (int)self->servers, "days",
                 self->timeline.days, "job_size", (int)self->job_size);
    add_first_timeline(data, self);
    if (self->totals->len < 2)
        return;
    json_t *timelines = json_array(), *spread = json_array();
    for (guint i = 0; i < self->totals->len; i++)
        json_array_append_new(timelines, add_totals(json_object(), self, i));
    for (IbfTotal total = 0; total < IBF_TOTAL_COUNT; total++)
        ibf_json_append(spread, "{s:s, s:o, s:o, s:o}", "figure", ibf_total_names[total], "p10",
                        total_json(&self->p10, total), "p50", total_json(&self->p50, total), "p90",
                        total_json(&self->p90, total));
    ibf_json_set(data, "{s:o, s:o}", "timelines", timelines, "spread", spread);
}
