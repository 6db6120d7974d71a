#include "report/timeline.h"

#include "ibsim/base/text/names.h"
#include "report/fail.h"
#include "report/text/text.h"

enum {
    PERIODS = 12
};

json_t *ibf_timeline_totals(const IbfTimeline *timeline, uint32_t servers, uint32_t job)
{
    return json_pack("{s:i, s:i, s:i, s:f, s:f}", "faults", (int)timeline->faults, "servers_hit",
                     (int)timeline->servers_hit, "max_down", (int)timeline->max_down,
                     "server_days_lost", timeline->server_days_lost, "availability",
                     ibf_timeline_availability(timeline, job, servers));
}

static json_t *list_spares(const IbfTimeline *timeline, uint32_t servers, uint32_t job)
{
    static const double levels[] = {0.9, 0.99, 0.999, 1};
    json_t *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        const uint32_t spares = ibf_timeline_spares(timeline, job, servers, levels[i]);
        json_array_append_new(rows,
                              json_pack("{s:f, s:o}", "availability", levels[i], "spares",
                                        spares == IBF_NONE ? json_null() : json_integer(spares)));
    }
    return rows;
}

static json_t *sum_period(const IbfTimeline *timeline, double start, double end, uint32_t job)
{
    double up = 0, throughput = 0, fits = 0, least = 1;
    uint32_t fewest = UINT32_MAX;
    for (guint i = 0; i < timeline->spells->len; i++) {
        const IbfSpell *spell = &g_array_index(timeline->spells, IbfSpell, i);
        const double share = (MIN(spell->end, end) - MAX(spell->start, start)) / (end - start);
        if (share <= 0)
            continue;
        up += share * spell->servers_up;
        throughput += share * spell->throughput;
        fits += spell->servers_up >= job ? share : 0;
        fewest = MIN(fewest, spell->servers_up);
        least = MIN(least, spell->throughput);
    }
    return json_pack("{s:f, s:f, s:i, s:f, s:f, s:f}", "day", start, "servers_up", up,
                     "min_servers_up", (int)fewest, "throughput", throughput, "min_throughput",
                     least, "availability", fits);
}

static int compare_classes(const void *a, const void *b, void *timeline)
{
    const double *days = ((const IbfTimeline *)timeline)->class_days;
    const double x = days[*(const uint32_t *)a], y = days[*(const uint32_t *)b];
    return (x < y) - (x > y);
}

static json_t *list_classes(const IbfTimeline *timeline, const IbfFaultLog *log)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t c = 0; c < log->classes->len; c++)
        if (timeline->class_faults[c])
            g_array_append_val(order, c);
    g_array_sort_with_data(order, compare_classes, (void *)timeline);
    json_t *rows = json_array();
    for (guint i = 0; i < order->len; i++) {
        const uint32_t c = g_array_index(order, uint32_t, i);
        const IbfFaultClass *class = &g_array_index(log->classes, IbfFaultClass, c);
        const double days = MAX(timeline->class_days[c], 0), all = timeline->server_days_lost;
        json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:i, s:f, s:f}", "level",
                                              class->level, "class", class->name, "takes",
                                              ibf_takes_names[class->takes], "faults",
                                              (int)timeline->class_faults[c], "server_days_lost",
                                              days, "share", all > 0 ? days / all : 0));
    }
    return rows;
}

void ibf_timeline_describe(json_t *data, const IbfTimeline *timeline, const IbfFaultLog *log,
                           uint32_t servers, uint32_t job)
{
    json_t *periods = json_array(), *spells = json_array();
    for (unsigned i = 0; i < PERIODS; i++)
        json_array_append_new(periods, sum_period(timeline, timeline->days * i / PERIODS,
                                                  timeline->days * (i + 1) / PERIODS, job));
    for (guint i = 0; i < timeline->spells->len; i++) {
        const IbfSpell *spell = &g_array_index(timeline->spells, IbfSpell, i);
        json_array_append_new(
            spells, json_pack("{s:f, s:f, s:i, s:i, s:f}", "day", spell->start, "until", spell->end,
                              "servers_up", (int)spell->servers_up, "hosts_up",
                              (int)spell->hosts_up, "throughput", spell->throughput));
    }
    g_autoptr(json_t) whole = sum_period(timeline, 0, timeline->days, job);
    json_object_update_new(data, json_pack("{s:i, s:f, s:i}", "servers", (int)servers, "days",
                                           timeline->days, "job_size", (int)job));
    json_object_update_new(data, ibf_timeline_totals(timeline, servers, job));
    json_object_update_new(
        data, json_pack("{s:O, s:O, s:f, s:f, s:b, s:o, s:o, s:o, s:o}", "throughput",
                        json_object_get(whole, "throughput"), "min_throughput",
                        json_object_get(whole, "min_throughput"), "healthy_throughput",
                        timeline->healthy_throughput, "credit_loop_days", timeline->loop_days,
                        "throughput_sampled", timeline->sampled, "spares",
                        list_spares(timeline, servers, job), "periods", periods, "classes",
                        list_classes(timeline, log), "scenarios", spells));
}

json_t *ibf_timelines_spread(const json_t *totals)
{
    const size_t count = json_array_size(totals);
    json_t *rows = json_array();
    const char *key;
    const json_t *value;
    json_object_foreach (json_array_get(totals, 0), key, value)
        json_array_append_new(rows,
                              json_pack("{s:s, s:o, s:o, s:o}", "figure", key, "p10",
                                        ibf_rows_percentile(totals, 0, count, key, 0.1), "p50",
                                        ibf_rows_percentile(totals, 0, count, key, 0.5), "p90",
                                        ibf_rows_percentile(totals, 0, count, key, 0.9)));
    return rows;
}

static void write_rows(GString *out, const json_t *rows, const IbfColumn *columns)
{
    g_string_append_c(out, '\n');
    ibf_write_table(out, rows, columns, 0);
}

void ibf_write_timelines(const json_t *data, GString *out)
{
    static const IbfColumn spares[] = {{"availability", "Availability", 1, true},
                                       {.key = "spares", .title = "Spares needed"},
                                       {0}};
    static const IbfColumn classes[] = {
        {.key = "level", .title = "Level"},
        {.key = "class", .title = "Class"},
        {.key = "takes", .title = "Takes"},
        {.key = "faults", .title = "Faults"},
        {.key = "server_days_lost", .title = "Server-days lost", .decimals = 1},
        {"share", "Share", 1, true},
        {0},
    };
    static const IbfColumn periods[] = {
        {.key = "day", .title = "From day", .decimals = 1},
        {.key = "servers_up", .title = "Servers up", .decimals = 1},
        {.key = "min_servers_up", .title = "Fewest"},
        {"throughput", "Throughput", 1, true},
        {"availability", "Job fits", 1, true},
        {0},
    };
    static const IbfColumn spread[] = {
        {.key = "figure", .title = "Over all timelines"},
        {.key = "p10", .title = "p10", .decimals = 3},
        {.key = "p50", .title = "p50", .decimals = 3},
        {.key = "p90", .title = "p90", .decimals = 3},
        {0},
    };
    ibf_write_field(out, "Timeline", "%s over %.1f days%s",
                    ibf_counted((size_t)ibf_get_integer(data, "servers"), "server").text,
                    ibf_get_number(data, "days"),
                    json_object_get(data, "spread") ? " (the first drawn)" : "");
    if (json_object_get(data, "reroute"))
        ibf_write_field(out, "Rerouting", "%s", ibf_get_text(data, "reroute"));
    ibf_write_field(out, "Faults", "%s, on %s", ibf_get_digits(data, "faults").text,
                    ibf_counted((size_t)ibf_get_integer(data, "servers_hit"), "server").text);
    ibf_write_field(out, "Most down at once", "%s", ibf_get_digits(data, "max_down").text);
    ibf_write_field(out, "Server-days lost", "%.1f", ibf_get_number(data, "server_days_lost"));
    ibf_write_field(out, "Throughput", "%.1f%% on average, %.1f%% at least, %.1f%% with no fault",
                    100 * ibf_get_number(data, "throughput"),
                    100 * ibf_get_number(data, "min_throughput"),
                    100 * ibf_get_number(data, "healthy_throughput"));
    ibf_write_field(out, "Availability", "%.2f%% for a job of %s",
                    100 * ibf_get_number(data, "availability"),
                    ibf_counted((size_t)ibf_get_integer(data, "job_size"), "server").text);
    write_rows(out, json_object_get(data, "spares"), spares);
    write_rows(out, json_object_get(data, "periods"), periods);
    if (json_array_size(json_object_get(data, "classes")))
        write_rows(out, json_object_get(data, "classes"), classes);
    if (json_object_get(data, "spread"))
        write_rows(out, json_object_get(data, "spread"), spread);
}
