#include "report/traffic.h"

#include "report/text/text.h"

enum {
    MAX_ROWS = 40
};

static const IbfColumn bottleneck_columns[] = {
    {"from", "Bottleneck from", 0, false},
    {"to", "To", 0, false},
    {"gbps", "Gb/s", 0, false},
    {"flows", "Most flows", 2, false},
    {"alike", "Links alike", 0, false},
    {"loss", "Loss", 2, true},
    {0},
};

static const IbfColumn job_columns[] = {
    {"job", "Job", 0, false},
    {"pattern", "Pattern", 0, false},
    {"ranks", "Ranks", 0, false},
    {"first_host", "First host", 0, false},
    {"throughput", "Throughput", 1, true},
    {"min_throughput", "Worst", 1, true},
    {"bus_gbps", "Bus Gb/s", 2, false},
    {"slowdown", "Slowdown", 2, false},
    {0},
};

static const IbfColumn flow_columns[] = {
    {"stage", "Stage", 0, false},
    {"from", "From", 0, false},
    {"to", "To", 0, false},
    {"gbps", "Gb/s", 2, false},
    {"throughput", "Throughput", 1, true},
    {"limit", "Held back at", 0, false},
    {0},
};

typedef struct {
    char text[32];
} Figure;

/* Small shares, as in a large incast, keep two digits. */
static Figure percent(const json_t *object, const char *key)
{
    const double value = 100 * ibf_get_number(object, key);
    Figure figure;
    g_snprintf(figure.text, sizeof figure.text, value > 0 && value < 1 ? "%.2g%%" : "%.1f%%",
               value);
    return figure;
}

static Figure duration(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    Figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%.4g %s", seconds, units[unit]);
    return figure;
}

static Figure flows(const json_t *data, const char *key)
{
    const json_t *count = json_object_get(data, key);
    Figure figure;
    if (json_is_integer(count))
        g_strlcpy(figure.text, ibf_digits(json_integer_value(count)).text, sizeof figure.text);
    else
        g_snprintf(figure.text, sizeof figure.text, "%.2f", json_number_value(count));
    return figure;
}

static void write_workload(GString *out, const json_t *data)
{
    const long long stages = ibf_get_integer(data, "stages");
    const size_t jobs = json_array_size(json_object_get(data, "jobs"));
    ibf_write_field(out, "Pattern", "%s, %s %sstage%s, %s flows", ibf_get_text(data, "pattern"),
                    ibf_digits(stages).text, ibf_get_flag(data, "sampled") ? "random " : "",
                    stages == 1 ? "" : "s", flows(data, "flows").text);
    ibf_write_field(out, "Ranks", "%s in %s job%s, placement %s", flows(data, "ranks").text,
                    ibf_digits((long long)jobs).text, jobs == 1 ? "" : "s",
                    ibf_get_text(data, "placement"));
    ibf_write_field(out, "Model", "%s",
                    g_str_equal(ibf_get_text(data, "model"), "count")
                        ? "count: equal parts of the fullest link"
                        : "fair: max-min fair rates");
    if (ibf_get_integer(data, "assumed_rates"))
        ibf_write_field(out, "Assumed rates", "%s links, whose rate no file states",
                        flows(data, "assumed_rates").text);
}

static void write_figures(GString *out, const json_t *data)
{
    g_autofree char *interval =
        json_is_number(json_object_get(data, "confidence"))
            ? g_strdup_printf(" +/- %s (95%% confidence)", percent(data, "confidence").text)
            : g_strdup("");
    ibf_write_field(out, "Throughput", "%s of line rate%s", percent(data, "throughput").text,
                    interval);
    const json_t *spread = json_object_get(data, "percentiles");
    ibf_write_field(out, "Spread", "worst %s, p1 %s, p10 %s, median %s, p90 %s",
                    percent(data, "min_throughput").text, percent(spread, "1").text,
                    percent(spread, "10").text, percent(spread, "50").text,
                    percent(spread, "90").text);
    ibf_write_field(out, "Flows on a link", "at most %s; between switches %s",
                    flows(data, "max_link_flows").text, flows(data, "max_switch_link_flows").text);
    if (!json_is_number(json_object_get(data, "seconds")))
        return;
    const bool several = json_array_size(json_object_get(data, "jobs")) > 1;
    const char *whose = several ? ", in the worst job" : "";
    if (g_str_equal(ibf_get_text(data, "pattern"), "flows"))
        ibf_write_field(out, "Completion time", "%s",
                        duration(ibf_get_number(data, "seconds")).text);
    else
        ibf_write_field(out, "Completion time", "%s for a size of %s bytes%s",
                        duration(ibf_get_number(data, "seconds")).text, flows(data, "size").text,
                        whose);
    const double gbps = ibf_get_number(data, "bus_gbps");
    ibf_write_field(out, "Bus bandwidth", "%.4g Gb/s (%.4g GB/s) a rank%s", gbps, gbps / 8, whose);
}

static void write_rows(GString *out, const json_t *rows, size_t least, const IbfColumn *columns,
                       size_t limit)
{
    if (json_array_size(rows) < least)
        return;
    g_string_append_c(out, '\n');
    ibf_write_table(out, rows, columns, limit);
}

/* The column of links alike says nothing unless the routing is adaptive. */
static void write_bottlenecks(GString *out, const json_t *rows)
{
    bool alike = false;
    IBF_FOR_EACH (row, rows)
        alike |= ibf_get_integer(row, "alike") > 1;
    IbfColumn columns[G_N_ELEMENTS(bottleneck_columns)] = {{0}};
    size_t count = 0;
    for (const IbfColumn *column = bottleneck_columns; column->key; column++)
        if (alike || !g_str_equal(column->key, "alike"))
            columns[count++] = *column;
    write_rows(out, rows, 1, columns, 0);
}

static const IbfColumn design_columns[] = {
    {"fabric", "Fabric", 0, false},
    {"throughput", "Throughput", 1, true},
    {"min_throughput", "Worst", 1, true},
    {"unrouted_flows", "No path", 0, false},
    {"time", "Time", 0, false},
    {"bus_gbps", "Bus Gb/s", 2, false},
    {0},
};

static json_t *design_row(const json_t *figures, const char *title)
{
    json_t *row = json_pack("{s:s}", "fabric", title);
    json_object_update(row, (json_t *)figures);
    if (json_is_number(json_object_get(figures, "seconds")))
        json_object_set_new(row, "time",
                            json_string(duration(ibf_get_number(figures, "seconds")).text));
    return row;
}

static void write_design(GString *out, const json_t *data)
{
    const json_t *design = json_object_get(data, "design");
    g_autoptr(json_t) rows = design ? json_pack("[o, o]", design_row(data, "as it is"),
                                                design_row(design, "as designed"))
                                    : NULL;
    write_rows(out, rows, 1, design_columns, 0);
}

void ibf_write_traffic(const json_t *data, GString *out)
{
    ibf_write_routing(out, data);
    write_workload(out, data);
    write_figures(out, data);
    write_design(out, data);
    write_rows(out, json_object_get(data, "jobs"), 2, job_columns, MAX_ROWS);
    write_rows(out, json_object_get(data, "listed_flows"), 1, flow_columns, MAX_ROWS);
    write_bottlenecks(out, json_object_get(data, "bottlenecks"));
}
