#include "report/health.h"

#include "report/findings.h"
#include "report/text/text.h"

enum {
    MAX_ROWS = 24
};

static void write_rows(GString *out, const char *title, const json_t *rows,
                       const IbfColumn *columns)
{
    if (!json_array_size(rows))
        return;
    g_string_append_printf(out, "\n%s%s", title ? title : "", title ? "\n" : "");
    ibf_write_table(out, rows, columns, MAX_ROWS);
}

/* Of many rows none are shown: the findings have those that matter. */
static void write_if_few(GString *out, const json_t *rows, const IbfColumn *columns)
{
    if (json_array_size(rows) <= MAX_ROWS)
        write_rows(out, NULL, rows, columns);
}

void ibf_write_health(const json_t *data, GString *out)
{
    const bool has_fabric = json_is_integer(json_object_get(data, "matched"));
    ibf_write_field(out, "Verdict", "%s", ibf_verdict_text(data, "no fault found"));
    if (ibf_get_integer(data, "reports"))
        ibf_write_field(out, "Hosts' reports", "%s", ibf_get_digits(data, "reports").text);
    if (ibf_get_integer(data, "scans"))
        ibf_write_field(out, "ibdiagnet scans", "%s", ibf_get_digits(data, "scans").text);
    ibf_write_counts(out, "Ports", json_object_get(data, "port_verdicts"));
    ibf_write_counts(out, "Active at", json_object_get(data, "rates"));
    ibf_write_counts(out, "Tests", json_object_get(data, "test_verdicts"));
    if (has_fabric)
        ibf_write_field(
            out, "In the fabric", "%s found, %s not", ibf_get_digits(data, "matched").text,
            ibf_digits((long long)json_array_size(json_object_get(data, "unmatched"))).text);
    const IbfColumn ports[] = {
        {.key = "port", .title = "Port"},
        {.key = "state", .title = "State"},
        {.key = "rate", .title = "Rate"},
        {.key = "gbps", .title = "Gb/s"},
        {.key = "verdict", .title = "Verdict"},
        {.key = has_fabric ? "fabric_port" : NULL, .title = "In the fabric"},
        {0},
    };
    static const IbfColumn tests[] = {
        {.key = "host", .title = "Host"},
        {.key = "test", .title = "Test"},
        {.key = "value", .title = "Result", .decimals = 2},
        {.key = "limit", .title = "Limit", .decimals = 2},
        {.key = "unit", .title = "Unit"},
        {.key = "verdict", .title = "Verdict"},
        {0},
    };
    static const IbfColumn nodes[] = {{.key = "name", .title = "Node"},
                                      {.key = "guid", .title = "GUID"},
                                      {.key = "lid", .title = "LID"},
                                      {0}};
    write_if_few(out, json_object_get(data, "ports"), ports);
    write_if_few(out, json_object_get(data, "tests"), tests);
    write_rows(out, "Socket-direct adapters", json_object_get(data, "socket_direct"), nodes);
    write_rows(out, "SHARP aggregation nodes", json_object_get(data, "aggregation_nodes"), nodes);
}
