#include <math.h>

#include "ibsim/base/text/names.h"
#include "report/fail.h"

enum {
    MAX_NAMED = 4 /* in a message */
};

json_t *ibf_fail_state_json(const IbfFailState *state, bool throughput)
{
    return json_pack("{s:I, s:I, s:o, s:o, s:b, s:o*}", "hosts_cut_off",
                     (json_int_t)state->cut_off.hosts, "servers_cut_off",
                     (json_int_t)state->cut_off.servers, "pairs_lost",
                     ibf_json_count(state->pairs_lost), "max_link_load",
                     ibf_json_count(state->max_link_load), "credit_loop", state->credit_loop,
                     "throughput", throughput ? json_real(state->throughput) : NULL);
}

void ibf_impact_describe(json_t *row, const IbfImpact *impact, bool throughput)
{
    const IbfFailState *stale = &impact->stale;
    json_object_update_new(row, ibf_fail_state_json(&impact->rerouted, throughput));
    json_object_update_new(
        row,
        json_pack("{s:o, s:o, s:b, s:o*, s:o, s:o, s:s, s:s}", "stale_pairs_lost",
                  ibf_json_count(stale->pairs_lost), "stale_max_link_load",
                  ibf_json_count(stale->max_link_load), "stale_credit_loop", stale->credit_loop,
                  "stale_throughput", throughput ? json_real(stale->throughput) : NULL,
                  "entries_changed", ibf_json_count(impact->entries_changed), "levels_changed",
                  ibf_json_count(impact->sls_changed), "rerouted_by", impact->method, "changeover",
                  ibf_changeover_name(impact->changeover)));
}

bool ibf_impact_read(const json_t *row, IbfImpact *impact)
{
    json_int_t hosts, servers, pairs[2], load[2], entries;
    int loop[2];
    const char *method, *changeover;
    if (json_unpack((json_t *)row, "{s:I, s:I, s:I, s:I, s:I, s:I, s:b, s:b, s:I, s:s, s:s}",
                    "hosts_cut_off", &hosts, "servers_cut_off", &servers, "stale_pairs_lost",
                    &pairs[0], "pairs_lost", &pairs[1], "stale_max_link_load", &load[0],
                    "max_link_load", &load[1], "stale_credit_loop", &loop[0], "credit_loop",
                    &loop[1], "entries_changed", &entries, "rerouted_by", &method, "changeover",
                    &changeover) != 0)
        return false;
    const IbfCutOff cut_off = {(uint32_t)hosts, (uint32_t)servers};
    *impact = (IbfImpact){
        .stale = {cut_off, (uint64_t)pairs[0], (uint64_t)load[0],
                  ibf_get_number(row, "stale_throughput"), loop[0]},
        .rerouted = {cut_off, (uint64_t)pairs[1], (uint64_t)load[1],
                     ibf_get_number(row, "throughput"), loop[1]},
        .entries_changed = (uint64_t)entries,
        .sls_changed = (uint64_t)ibf_get_integer(row, "levels_changed"),
        .method = method,
    };
    for (IbfChangeover verdict = IBF_CHANGEOVER_SAFE; verdict <= IBF_CHANGEOVER_UNSAFE; verdict++) {
        impact->changeover = verdict;
        if (g_str_equal(changeover, ibf_changeover_name(verdict)))
            return true;
    }
    return false;
}

typedef struct {
    IbfImpact impact;
    json_t *row;
} Ranked;

static int compare_ranked(const void *a, const void *b)
{
    return ibf_impact_compare(&((const Ranked *)a)->impact, &((const Ranked *)b)->impact);
}

/* Of a search, only the sets of the size that was asked for. */
static json_t *rank(const json_t *rows, long long size)
{
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    IBF_FOR_EACH (row, rows) {
        Ranked entry = {.row = (json_t *)row};
        if (ibf_get_integer(row, "failed") == size && ibf_impact_read(row, &entry.impact))
            g_array_append_val(ranked, entry);
    }
    g_array_sort(ranked, compare_ranked);
    json_t *sorted = json_array();
    for (guint i = 0; i < ranked->len; i++)
        json_array_append(sorted, g_array_index(ranked, Ranked, i).row);
    return sorted;
}

static bool cuts_off(const json_t *data, const json_t *row)
{
    return ibf_get_integer(row, "hosts_cut_off") >
           ibf_get_integer(json_object_get(data, "before"), "hosts_cut_off");
}

static void name_single_points(json_t *data, IbfFindings *findings)
{
    json_t *names = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    IBF_FOR_EACH (row, json_object_get(data, "scenarios")) {
        if (!cuts_off(data, row))
            continue;
        if (json_array_size(names) <= MAX_NAMED)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   json_array_size(names) < MAX_NAMED ? ibf_get_text(row, "name")
                                                                      : "...");
        json_array_append(names, json_object_get(row, "name"));
    }
    json_object_set_new(data, "single_points", names);
    if (json_array_size(names))
        json_object_set(
            ibf_findings_add(findings, IBF_SEVERITY_WARNING, "single-point",
                             "hosts are cut off by the loss of %s%s: %s",
                             json_array_size(names) > 1 ? "any one of " : "",
                             ibf_counted(json_array_size(names), ibf_get_text(data, "kind")).text,
                             text->str),
            "parts", names);
}

static int compare_values(const void *a, const void *b)
{
    const double x = json_number_value(*(json_t *const *)a),
                 y = json_number_value(*(json_t *const *)b);
    return (x > y) - (x < y);
}

json_t *ibf_rows_percentile(const json_t *rows, size_t first, size_t count, const char *key,
                            double share)
{
    g_autofree json_t **values = g_new0(json_t *, count);
    for (size_t i = 0; i < count; i++)
        values[i] = json_object_get(json_array_get(rows, first + i), key);
    qsort(values, count, sizeof *values, compare_values);
    const size_t place = (size_t)ceil(share * (double)count - 1e-9);
    return json_incref(values[CLAMP(place, 1, count) - 1]);
}

/* For throughput the bad end is the low one, so p90 is what 90% of the trials reach. */
static void add_percentiles(json_t *point, const json_t *rows, size_t first, size_t count,
                            const char *key)
{
    static const struct {
        const char *name;
        double share;
    } marks[] = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"worst", 1}};
    const bool falling = g_str_equal(key, "throughput");
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *name = g_strconcat(key, "_", marks[i].name, NULL);
        const double below = floor((1 - marks[i].share) * (double)count + 1e-9);
        json_t *value = ibf_rows_percentile(rows, first, count, key,
                                            falling ? (below + 1) / (double)count : marks[i].share);
        if (value)
            json_object_set_new(point, name, value);
    }
}

static json_t *draw_curve(const json_t *data, const json_t *rows)
{
    static const char *const keys[] = {"hosts_cut_off", "pairs_lost",      "stale_pairs_lost",
                                       "max_link_load", "entries_changed", "throughput"};
    const size_t trials = (size_t)MAX(ibf_get_integer(data, "trials"), 1);
    json_t *curve = json_array();
    for (size_t first = 0; first + trials <= json_array_size(rows); first += trials) {
        const json_t *row = json_array_get(rows, first);
        size_t cutting = 0;
        for (size_t i = first; i < first + trials; i++)
            cutting += cuts_off(data, json_array_get(rows, i));
        json_t *point = json_pack("{s:f, s:I, s:f}", "rate", ibf_get_number(row, "rate"), "failed",
                                  ibf_get_integer(row, "failed"), "cut_off_chance",
                                  (double)cutting / (double)trials);
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            add_percentiles(point, rows, first, trials, keys[k]);
        json_array_append_new(curve, point);
    }
    return curve;
}

static void warn(IbfFindings *findings, IbfSeverity severity, const char *code, size_t count,
                 const char *what)
{
    if (count)
        json_object_set_new(ibf_findings_add(findings, severity, code, "in %s %s",
                                             ibf_counted(count, "scenario").text, what),
                            "scenarios", ibf_json_count(count));
}

static void count_risks(const json_t *data, IbfFindings *findings)
{
    const bool looped = ibf_get_flag(json_object_get(data, "before"), "credit_loop");
    const bool full = g_str_equal(ibf_get_text(data, "reroute"), "full");
    size_t loops = 0, unsafe = 0, others = 0;
    IBF_FOR_EACH (row, json_object_get(data, "scenarios")) {
        loops += !looped && ibf_get_flag(row, "credit_loop");
        unsafe += !looped && g_str_equal(ibf_get_text(row, "changeover"), "unsafe");
        others += !g_str_equal(ibf_get_text(row, "rerouted_by"),
                               full ? ibf_get_text(data, "reroute_engine") : "repair");
    }
    warn(findings, IBF_SEVERITY_WARNING, "loop-after", loops, "the new tables have a credit loop");
    warn(findings, IBF_SEVERITY_WARNING, "changeover", unsafe,
         "old and new tables together can deadlock");
    warn(findings, IBF_SEVERITY_NOTE, "fallback", others,
         full ? "the engine declines the fabric, and minhop runs, as it would in OpenSM"
              : "no repair was found, and an engine routes afresh");
}

void ibf_sweep_summarise(json_t *data, const json_t *rows, IbfFindings *findings)
{
    const char *mode = ibf_get_text(data, "mode");
    if (g_str_equal(mode, "random")) {
        json_object_set_new(data, "curve", draw_curve(data, rows));
        json_object_set(data, "scenarios", (json_t *)rows);
    } else {
        json_object_set_new(data, "scenarios", rank(rows, ibf_get_integer(data, "worst")));
    }
    if (g_str_equal(mode, "each"))
        name_single_points(data, findings);
    count_risks(data, findings);
}
