#include "report/fail.h"

#include "ibsim/base/names.h"
#include "report/text.h"

enum {
    SHOWN = 10,
    MAX_COLUMNS = 12,
};

/* Leaves out the columns that the first row lacks. */
static void write_rows(GString *out, const json_t *rows, const IbfColumn *columns, size_t limit)
{
    IbfColumn present[MAX_COLUMNS + 1] = {{0}};
    for (size_t count = 0; columns->key; columns++)
        if (json_object_get(json_array_get(rows, 0), columns->key))
            present[count++] = *columns;
    g_string_append_c(out, '\n');
    if (present->key)
        ibf_write_table(out, rows, present, limit);
}

static void write_removal(const json_t *data, GString *out)
{
    static const IbfColumn columns[] = {
        {.key = "state", .title = "State"},
        {.key = "hosts_cut_off", .title = "Hosts cut off"},
        {.key = "pairs_lost", .title = "Pairs lost"},
        {.key = "max_link_load", .title = "Worst load"},
        {"throughput", "Throughput", 1, true},
        {.key = "credit_loop", .title = "Credit loop"},
        {0},
    };
    const json_t *row = json_array_get(json_object_get(data, "scenarios"), 0);
    const char *verdict = ibf_get_text(row, "changeover");
    ibf_write_field(out, "Failure", "%s (%s down, %s slower)", ibf_get_text(row, "name"),
                    ibf_counted((size_t)ibf_get_integer(row, "links_down"), "link").text,
                    ibf_get_digits(row, "links_degraded").text);
    ibf_write_field(out, "Entries changed", "%s, by %s",
                    ibf_get_digits(row, "entries_changed").text, ibf_get_text(row, "rerouted_by"));
    if (ibf_get_integer(row, "levels_changed"))
        ibf_write_field(out, "New service level", "for %s",
                        ibf_counted((size_t)ibf_get_integer(row, "levels_changed"), "path").text);
    ibf_write_field(out, "Change-over", "%s",
                    g_str_equal(verdict, "safe") ? "safe in any order"
                    : g_str_equal(verdict, "staged")
                        ? "safe if the entries that no host's path uses are written last"
                        : "can deadlock");
    if (json_array_size(json_object_get(data, "files")))
        ibf_write_field(out, "Saved", "%s",
                        ibf_counted(json_array_size(json_object_get(data, "files")), "file").text);
    write_rows(out, json_object_get(data, "states"), columns, 0);
}

static void write_sweep(const json_t *data, GString *out)
{
    static const IbfColumn ranking[] = {
        {.key = "name", .title = "Failure"},
        {.key = "far_end", .title = "To"},
        {.key = "hosts_cut_off", .title = "Cut off"},
        {.key = "stale_pairs_lost", .title = "Pairs hit"},
        {.key = "pairs_lost", .title = "Pairs lost"},
        {.key = "max_link_load", .title = "Load"},
        {"throughput", "Throughput", 1, true},
        {.key = "credit_loop", .title = "Loop"},
        {.key = "entries_changed", .title = "Entries"},
        {.key = "changeover", .title = "Change-over"},
        {0},
    };
    static const IbfColumn curve[] = {
        {"rate", "Rate", 2, true},
        {.key = "failed", .title = "Failed"},
        {"cut_off_chance", "Cuts off hosts", 1, true},
        {.key = "hosts_cut_off_worst", .title = "At worst"},
        {.key = "max_link_load_p50", .title = "Load p50"},
        {.key = "max_link_load_p90", .title = "p90"},
        {.key = "max_link_load_p99", .title = "p99"},
        {.key = "max_link_load_worst", .title = "worst"},
        {"throughput_p50", "Throughput p50", 1, true},
        {"throughput_p99", "p99", 1, true},
        {0},
    };
    const json_t *before = json_object_get(data, "before"),
                 *rows = json_object_get(data, "scenarios");
    const char *mode = ibf_get_text(data, "mode");
    const IbfHint parts =
        ibf_counted((size_t)ibf_get_integer(data, "parts"), ibf_get_text(data, "kind"));
    ibf_write_field(out, "Rerouting", "%s", ibf_get_text(data, "reroute"));
    ibf_write_field(out, "Worst load before", "%s", ibf_get_digits(before, "max_link_load").text);
    if (json_object_get(before, "throughput"))
        ibf_write_field(out, "Throughput before", "%.1f%%",
                        100 * ibf_get_number(before, "throughput"));
    if (g_str_equal(mode, "each"))
        ibf_write_field(out, "Scenarios", "each of %s", parts.text);
    else if (g_str_equal(mode, "random"))
        ibf_write_field(out, "Scenarios", "%s at each rate, among %s",
                        ibf_counted((size_t)ibf_get_integer(data, "trials"), "trial").text,
                        parts.text);
    else
        ibf_write_field(out, "Scenarios", "%s sets of %lld among %s (%s)",
                        ibf_digits((long long)json_array_size(rows)).text,
                        ibf_get_integer(data, "worst"), parts.text,
                        ibf_get_flag(data, "exhaustive") ? "all there are"
                                                         : "a search; worse may exist");
    if (json_object_get(data, "shard"))
        ibf_write_field(out, "Shard", "%s: %s stored; --merge gathers all shards",
                        ibf_get_text(data, "shard"),
                        ibf_counted(json_array_size(rows), "scenario").text);
    else if (json_object_get(data, "curve"))
        write_rows(out, json_object_get(data, "curve"), curve, 0);
    else
        write_rows(out, rows, ranking, SHOWN);
}

static void write_timelines(const json_t *data, GString *out)
{
    static const IbfColumn spares[] = {{"availability", "Availability", 1, true},
                                       {.key = "spares", .title = "Spares needed"},
                                       {0}};
    static const IbfColumn classes[] = {
        {.key = "level", .title = "Level"},
        {.key = "class", .title = "Class"},
        {.key = "takes", .title = "Takes"},
        {.key = "faults", .title = "Faults", .decimals = 1},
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
    write_rows(out, json_object_get(data, "spares"), spares, 0);
    write_rows(out, json_object_get(data, "periods"), periods, 0);
    if (json_array_size(json_object_get(data, "classes")))
        write_rows(out, json_object_get(data, "classes"), classes, SHOWN);
    if (json_object_get(data, "spread"))
        write_rows(out, json_object_get(data, "spread"), spread, 0);
}

void ibf_write_fail(const json_t *data, GString *out)
{
    ibf_write_routing(out, data);
    if (json_object_get(data, "pattern"))
        ibf_write_field(out, "Pattern", "%s", ibf_get_text(data, "pattern"));
    if (json_object_get(data, "states"))
        write_removal(data, out);
    else if (json_object_get(data, "periods"))
        write_timelines(data, out);
    else
        write_sweep(data, out);
}
