#include "report/info.h"

#include "report/text/text.h"

enum {
    MAX_ROWS = 24,
    MAX_ROOTS = 3,
};

static void write_roots(GString *out, const json_t *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(json_array_size(names), MAX_ROOTS); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(names, i)));
    if (text->len)
        ibf_write_field(out, "Roots", "%zu: %s%s", json_array_size(names), text->str,
                        json_array_size(names) > MAX_ROOTS ? ", ..." : "");
    else
        ibf_write_field(out, "Roots", "none: the fabric is no tree");
}

static void write_summary(GString *out, const json_t *data)
{
    ibf_write_field(out, "Fabric", "%s (%s)", ibf_get_text(data, "source"),
                    ibf_get_text(data, "format"));
    ibf_write_counts(out, "Systems", json_object_get(data, "types"));
    ibf_write_field(out, "Switches", "%s", ibf_get_digits(data, "switches").text);
    ibf_write_field(out, "Hosts", "%s in %s servers", ibf_get_digits(data, "hosts").text,
                    ibf_get_digits(data, "servers").text);
    if (ibf_get_integer(data, "rails") > 1)
        ibf_write_field(out, "Rails", "%s; %s of the %s switches with hosts serve one rail alone",
                        ibf_get_digits(data, "rails").text,
                        ibf_get_digits(data, "single_rail_leaves").text,
                        ibf_get_digits(data, "leaves").text);
    if (ibf_get_integer(data, "aggregation_nodes"))
        ibf_write_field(out, "Aggregation nodes", "%s",
                        ibf_get_digits(data, "aggregation_nodes").text);
    if (ibf_get_integer(data, "routers"))
        ibf_write_field(out, "Routers", "%s", ibf_get_digits(data, "routers").text);
    ibf_write_field(out, "Links", "%s: %s between switches, %s inside systems",
                    ibf_get_digits(data, "links").text, ibf_get_digits(data, "switch_links").text,
                    ibf_get_digits(data, "internal_links").text);
    ibf_write_counts(out, "Rates", json_object_get(data, "rates"));
    ibf_write_field(out, "Planes", "%s", ibf_get_digits(data, "planes").text);
    ibf_write_field(out, "Diameter", "%s", ibf_get_digits(data, "diameter").text);
    write_roots(out, json_object_get(data, "root_names"));
}

static void write_structure(GString *out, const json_t *data)
{
    static const IbfColumn planes[] = {
        {.key = "plane", .title = "Plane"},
        {.key = "switches", .title = "Switches"},
        {.key = "hosts", .title = "Hosts"},
        {.key = "diameter", .title = "Diameter"},
        {.key = "levels", .title = "Levels"},
        {.key = "at", .title = "At"},
        {0},
    };
    static const IbfColumn tiers[] = {
        {.key = "plane", .title = "Plane"},
        {.key = "level", .title = "Level"},
        {.key = "switches", .title = "Switches"},
        {.key = "hosts", .title = "Hosts"},
        {.key = "down_links", .title = "Down"},
        {.key = "up_links", .title = "Up"},
        {.key = "oversubscription", .title = "Oversubscription", .decimals = 2},
        {.key = "worst_oversubscription", .title = "Worst switch", .decimals = 2},
        {0},
    };
    const bool several = ibf_get_integer(data, "planes") > 1;
    if (several) {
        g_string_append_c(out, '\n');
        ibf_write_table(out, json_object_get(data, "plane_list"), planes, MAX_ROWS);
    }
    if (json_array_size(json_object_get(data, "levels"))) {
        g_string_append_c(out, '\n');
        ibf_write_table(out, json_object_get(data, "levels"), tiers + !several, MAX_ROWS);
    }
}

/* Under their own keys, as in CSV. */
static void write_rows(GString *out, const json_t *rows)
{
    g_autoptr(GArray) columns = g_array_new(TRUE, TRUE, sizeof(IbfColumn));
    const char *key;
    const json_t *cell;
    json_object_foreach (json_array_get(rows, 0), key, cell) {
        const IbfColumn column = {.key = key, .title = key};
        g_array_append_val(columns, column);
    }
    if (columns->len)
        ibf_write_table(out, rows, (const IbfColumn *)columns->data, 0);
}

void ibf_write_info(const json_t *data, GString *out)
{
    const char *list = ibf_get_text(data, "list");
    if (g_str_equal(list, "roots")) {
        IBF_FOR_EACH (root, json_object_get(data, "rows")) {
            const char *guid = ibf_get_text(root, "guid");
            g_string_append_printf(out, "%s\n", *guid ? guid : ibf_get_text(root, "name"));
        }
    } else if (*list) {
        write_rows(out, json_object_get(data, "rows"));
    } else {
        write_summary(out, data);
        write_structure(out, data);
    }
}
