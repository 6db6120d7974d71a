#include "report/fail.h"

#include "ibsim/base/text/names.h"
#include "report/loading.h"
#include "report/text/text.h"
#include "report/timeline.h"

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
    write_rows(out, json_object_get(data, "states"), columns, 0);
    ibf_write_loading(json_object_get(data, "saved"), out);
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

void ibf_write_fail(const json_t *data, GString *out)
{
    ibf_write_routing(out, data);
    if (json_object_get(data, "pattern"))
        ibf_write_field(out, "Pattern", "%s", ibf_get_text(data, "pattern"));
    if (json_object_get(data, "states"))
        write_removal(data, out);
    else if (json_object_get(data, "periods"))
        ibf_write_timelines(data, out);
    else
        write_sweep(data, out);
}
