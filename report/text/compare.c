#include "report/compare.h"

#include <math.h>
#include <string.h>

#include "report/text/text.h"

enum {
    SCREEN_WIDTH = 80,
    LETTERS = 26,
};

typedef enum {
    NEITHER = 0,
    LOWER = -1,
    HIGHER = 1,
} Better;

typedef struct {
    const char *key, *title;
    const char *topic;     /* as the summary names it */
    const char *member;    /* if the key holds an object */
    const char *unless_as; /* left out if it only repeats this key */
    const char *given;     /* it is ranked only if all entries agree in this key */
    double usual;          /* left out if `quiet`, and all have this value */
    Better better;
    int decimals;
    bool percent, quiet;
    bool by_host; /* left out if all have as many hosts */
    bool routed;  /* it depends on the tables */
} Figure;

static const Figure cabling[] = {
    {"hosts", .title = "Hosts"},
    {"host_gbps", .title = "Host rate, Gb/s"},
    {"planes", .title = "Planes", .quiet = true, .usual = 1},
    {"switches", "Switches", "switches", .better = LOWER, .given = "hosts"},
    {"switch_systems", "Switch boxes", "boxes", .better = LOWER, .unless_as = "switches",
     .given = "hosts"},
    {"cables", "Cables", "cables", .better = LOWER, .given = "hosts"},
    {"cost", "Cost", "cost", .better = LOWER, .given = "hosts"},
    {"cost_per_host", "  for each host", "cost for each host", .better = LOWER, .by_host = true},
    {"watts", "Power, W", "power", .better = LOWER, .given = "hosts"},
    {"diameter", "Diameter", "diameter", .better = LOWER},
    {"bisection_width", .title = "Bisection width, links"},
    {"bisection_bound", .title = "  proven at least"},
    {"bisection_gbps", .title = "Bisection, Gb/s"},
    {"bisection_gbps_bound", .title = "  proven at least", .unless_as = "bisection_gbps"},
    {"mean_hops", "Mean hops", "hops", .better = LOWER, .decimals = 2, .routed = true},
    {"max_link_load", "Worst link load", "link load", .better = LOWER, .given = "hosts",
     .routed = true},
    {"link_load_bound", .title = "  no routing goes below"},
};

static const Figure verdicts[] = {
    {"lanes", "Lanes", "lanes", .better = LOWER, .routed = true},
    {"stock_opensm", .title = "Loads in stock OpenSM", .quiet = true, .usual = 1},
    {"unreachable", .title = "Unreachable pairs", .quiet = true},
    {"loop_free", .title = "Free of credit loops"},
};

json_t *ibf_entry_label(size_t index)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (index++; index; index = (index - 1) / LETTERS)
        g_string_prepend_c(label, (char)('A' + (index - 1) % LETTERS));
    return json_string(label->str);
}

static const json_t *cell_of(const json_t *entry, const Figure *figure)
{
    const json_t *cell = json_object_get(entry, figure->key);
    return figure->member ? json_object_get(cell, figure->member) : cell;
}

/* As it is shown, so that equal cells never differ in rank. NAN if there is none. */
static double value_of(const json_t *entry, const Figure *figure)
{
    const json_t *cell = cell_of(entry, figure);
    if (!json_is_number(cell))
        return json_is_boolean(cell) ? (double)json_is_true(cell) : NAN;
    const double scale = pow(10, figure->decimals + (figure->percent ? 2 : 0));
    return round(json_number_value(cell) * scale) / scale;
}

static json_t *text_of(const json_t *entry, const Figure *figure)
{
    const double value = value_of(entry, figure);
    if (isnan(value) || json_is_boolean(cell_of(entry, figure)))
        return json_string(isnan(value) ? "-" : value ? "yes" : "NO");
    if (!figure->decimals)
        return json_string(ibf_digits((long long)value).text);
    g_autoptr(json_t) number = json_real(value);
    g_autofree char *text = ibf_cell_text(
        number, &(IbfColumn){.decimals = figure->decimals, .percent = figure->percent});
    return json_string(text);
}

/* Tables that lose pairs or can deadlock win nothing, however good their figures look. */
static bool may_win(const json_t *entry, const Figure *figure)
{
    return !figure->routed ||
           (ibf_get_flag(entry, "loop_free") && !ibf_get_integer(entry, "unreachable"));
}

/* Half the confidence interval of a sampled throughput. */
static double doubt_of(const json_t *entry, const Figure *figure)
{
    return figure->member ? ibf_get_number(json_object_get(entry, "confidence"), figure->member)
                          : 0;
}

static bool beats(const json_t *one, const json_t *other, const Figure *figure)
{
    return (value_of(one, figure) - value_of(other, figure)) * figure->better >
           hypot(doubt_of(one, figure), doubt_of(other, figure));
}

static bool all_agree(const json_t *entries, const char *key)
{
    IBF_FOR_EACH (entry, entries)
        if (ibf_get_number(entry, key) != ibf_get_number(json_array_get(entries, 0), key))
            return false;
    return true;
}

static bool leads(const json_t *entry, const json_t *entries, const Figure *figure)
{
    bool ahead = false;
    IBF_FOR_EACH (other, entries) {
        if (may_win(other, figure) && beats(other, entry, figure))
            return false;
        ahead |= beats(entry, other, figure);
    }
    return ahead && may_win(entry, figure) && (!figure->given || all_agree(entries, figure->given));
}

static void add_line(json_t *lines, const json_t *entries, const Figure *figure)
{
    bool telling = false;
    IBF_FOR_EACH (entry, entries) {
        const double value = value_of(entry, figure);
        telling |= !isnan(value) && !(figure->quiet && value == figure->usual) &&
                   !(figure->unless_as && value == round(ibf_get_number(entry, figure->unless_as)));
    }
    if (!telling || (figure->by_host && all_agree(entries, "hosts")))
        return;
    json_t *cells = json_array(), *marks = json_array();
    IBF_FOR_EACH (entry, entries) {
        json_array_append_new(cells, text_of(entry, figure));
        json_array_append_new(marks, json_boolean(leads(entry, entries, figure)));
    }
    json_array_append_new(lines, json_pack("{s:s, s:s?, s:o, s:o}", "title", figure->title, "topic",
                                           figure->topic, "cells", cells, "leads", marks));
}

json_t *ibf_comparison_lines(const json_t *entries)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(cabling); i++)
        add_line(lines, entries, &cabling[i]);
    json_t *patterns = NULL, *unused;
    IBF_FOR_EACH (entry, entries)
        patterns = patterns ? patterns : json_object_get(entry, "throughput");
    const char *pattern;
    json_object_foreach (patterns, pattern, unused) {
        g_autofree char *title = g_strconcat("Throughput, ", pattern, NULL);
        g_autofree char *topic = g_strconcat(pattern, " traffic", NULL);
        add_line(lines, entries,
                 &(Figure){"throughput", title, topic, pattern, .better = HIGHER, .decimals = 1,
                           .percent = true, .routed = true, .given = "host_gbps"});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        add_line(lines, entries, &verdicts[i]);
    return lines;
}

static const char *text_at(const json_t *line, size_t index)
{
    return json_string_value(json_array_get(json_object_get(line, "cells"), index));
}

static bool leads_at(const json_t *line, size_t index)
{
    return json_is_true(json_array_get(json_object_get(line, "leads"), index));
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

/* Entries that do not fit across the screen go into further blocks. */
static void write_blocks(GString *out, const json_t *entries, const json_t *lines)
{
    const size_t count = json_array_size(entries);
    int title_width = 0, width = 6;
    IBF_FOR_EACH (line, lines) {
        title_width = MAX(title_width, (int)strlen(ibf_get_text(line, "title")));
        for (size_t i = 0; i < count; i++)
            width = MAX(width, (int)strlen(text_at(line, i)));
    }
    const size_t across = (size_t)MAX((SCREEN_WIDTH - title_width) / (width + 4), 1);
    for (size_t first = 0; first < count; first += across) {
        const size_t end = MIN(first + across, count);
        g_string_append_printf(out, "\n%*s", title_width, "");
        for (size_t i = first; i < end; i++)
            g_string_append_printf(out, "  %*s  ", width,
                                   ibf_get_text(json_array_get(entries, i), "label"));
        end_line(out);
        IBF_FOR_EACH (line, lines) {
            g_string_append_printf(out, "%-*s", title_width, ibf_get_text(line, "title"));
            for (size_t i = first; i < end; i++)
                g_string_append_printf(out, "  %*s %c", width, text_at(line, i),
                                       leads_at(line, i) ? '*' : ' ');
            end_line(out);
        }
    }
}

static void write_summary(GString *out, const json_t *entries, const json_t *lines)
{
    const gsize table_end = out->len;
    IBF_FOR_EACH (entry, entries) {
        gsize line_start = 0;
        IBF_FOR_EACH (line, lines) {
            if (!leads_at(line, entry_index))
                continue;
            const char *topic = ibf_get_text(line, "topic");
            if (!line_start) {
                line_start = out->len;
                g_string_append_printf(out, "%s* %s leads in:", out->len == table_end ? "\n" : "",
                                       ibf_get_text(entry, "label"));
            } else if (out->len - line_start + strlen(topic) + 2 > SCREEN_WIDTH) {
                line_start = out->len;
                g_string_append(out, "\n ");
            }
            g_string_append_printf(out, " %s,", topic);
        }
        if (line_start)
            g_string_append_c(g_string_truncate(out, out->len - 1), '\n');
    }
}

void ibf_write_compare(const json_t *data, GString *out)
{
    const json_t *entries = json_object_get(data, "entries");
    IBF_FOR_EACH (entry, entries)
        g_string_append_printf(out, "%s: %s, %s%s\n", ibf_get_text(entry, "label"),
                               ibf_get_text(entry, "fabric"), ibf_get_text(entry, "engine"),
                               json_object_get(entry, "declined") ? " (declined)" : "");
    g_autoptr(json_t) lines = ibf_comparison_lines(entries);
    write_blocks(out, entries, lines);
    write_summary(out, entries, lines);
}

void ibf_write_design(const json_t *data, GString *out)
{
    const bool priced = ibf_get_flag(data, "priced");
    const json_t *designs = json_object_get(data, "designs");
    size_t unbeaten = 0;
    bool powered = false;
    g_autoptr(json_t) rows = json_deep_copy(designs);
    IBF_FOR_EACH (design, designs) {
        json_t *row = json_array_get(rows, design_index);
        const bool beaten = json_is_string(json_object_get(design, "beaten_by"));
        unbeaten += !beaten;
        powered |= json_is_number(json_object_get(design, "watts"));
        json_object_set_new(row, "best", json_boolean(!beaten));
        for (const char *const *key = (const char *const[]){"cost", "watts", NULL}; *key; key++)
            if (json_is_number(json_object_get(row, *key)))
                json_object_set_new(row, *key, json_integer(llround(ibf_get_number(row, *key))));
    }
    const struct {
        IbfColumn column;
        bool shown;
    } all[] = {
        {{"cost", .title = "Cost"}, priced},
        {{"watts", .title = "Watts"}, powered},
        {{"switches", .title = "Switches"}, true},
        {{"cables", .title = "Cables"}, true},
        {{"hosts", .title = "Hosts"}, true},
        {{"throughput", "Throughput", 1, true}, true},
        {{"lanes", .title = "Lanes"}, true},
        {{"best", .title = "Unbeaten"}, unbeaten < json_array_size(designs)},
        {{"generator", .title = "Generator"}, true},
    };
    IbfColumn columns[G_N_ELEMENTS(all) + 1] = {{0}};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].shown)
            columns[count++] = all[i].column;
    ibf_write_field(out, "Tried", "%lld designs, routed by %s", ibf_get_integer(data, "tried"),
                    ibf_get_text(data, "engine"));
    ibf_write_field(out, "Unbeaten", "%zu, on %s and on throughput under %s traffic", unbeaten,
                    priced ? "cost" : "the number of switches", ibf_get_text(data, "pattern"));
    const json_t *reference = json_object_get(data, "reference");
    if (json_is_object(reference)) {
        g_autofree char *throughput = ibf_cell_text(json_object_get(reference, "throughput"),
                                                    &(IbfColumn){.decimals = 1, .percent = true});
        ibf_write_field(out, "Full fat tree", "%s for %s%s%s", throughput,
                        priced ? "a cost of " : "",
                        ibf_digits(llround(ibf_get_number(reference, "cost"))).text,
                        priced                                   ? ""
                        : ibf_get_number(reference, "cost") == 1 ? " switch"
                                                                 : " switches");
    }
    if (json_array_size(rows)) {
        g_string_append_c(out, '\n');
        ibf_write_table(out, rows, columns, 0);
    }
}
