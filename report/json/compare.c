#include "report/compare.h"

#include <math.h>

#include "ibsim/base/text/json.h"
#include "report/verdict.h"

static const struct {
    const char *key;
    bool real;
} figures[] = {
    [IBF_FIGURE_HOSTS] = {"hosts", false},
    [IBF_FIGURE_SERVERS] = {"servers", false},
    [IBF_FIGURE_PLANES] = {"planes", false},
    [IBF_FIGURE_SWITCHES] = {"switches", false},
    [IBF_FIGURE_DIAMETER] = {"diameter", false},
    [IBF_FIGURE_SWITCH_SYSTEMS] = {"switch_systems", false},
    [IBF_FIGURE_CABLES] = {"cables", false},
    [IBF_FIGURE_HOST_GBPS] = {"host_gbps", true},
    [IBF_FIGURE_COST] = {"cost", true},
    [IBF_FIGURE_WATTS] = {"watts", true},
    [IBF_FIGURE_COST_PER_HOST] = {"cost_per_host", true},
    [IBF_FIGURE_BISECTION_WIDTH] = {"bisection_width", false},
    [IBF_FIGURE_BISECTION_BOUND] = {"bisection_bound", false},
    [IBF_FIGURE_BISECTION_GBPS] = {"bisection_gbps", true},
    [IBF_FIGURE_BISECTION_GBPS_BOUND] = {"bisection_gbps_bound", true},
    [IBF_FIGURE_MEAN_HOPS] = {"mean_hops", true},
    [IBF_FIGURE_MAX_LINK_LOAD] = {"max_link_load", false},
    [IBF_FIGURE_LINK_LOAD_BOUND] = {"link_load_bound", false},
    [IBF_FIGURE_UNREACHABLE] = {"unreachable", false},
    [IBF_FIGURE_LANES] = {"lanes", false},
};

static json_t *number_json(double value, bool real)
{
    return isnan(value) ? json_null() : real ? json_real(value) : json_integer((json_int_t)value);
}

static void add_figures(json_t *object, const IbfEntry *entry, IbfFigure first, IbfFigure last)
{
    for (IbfFigure each = first; each <= last; each++)
        if (each != IBF_FIGURE_LINK_LOAD_BOUND || !isnan(entry->figures[each]))
            json_object_set_new(object, figures[each].key,
                                number_json(entry->figures[each], figures[each].real));
}

static json_t *bill_json(const GArray *bill)
{
    json_t *rows = json_array();
    IBF_EACH (const IbfBillRow *, row, bill)
        ibf_json_append(rows, "{s:s, s:i, s:f, s:o}", "item", row->price->item, "count",
                        (int)row->count, "price", row->price->price, "watts",
                        number_json(row->price->watts, true));
    return rows;
}

json_t *ibf_entry_to_json(const IbfEntry *entry, json_t *check)
{
    json_t *object = json_pack("{s:s, s:s, s:s}", "label", entry->label, "fabric", entry->fabric,
                               "engine", entry->engine);
    add_figures(object, entry, IBF_FIGURE_HOSTS, IBF_FIGURE_HOST_GBPS);
    if (entry->bill) {
        add_figures(object, entry, IBF_FIGURE_COST, IBF_FIGURE_WATTS);
        json_object_set_new(object, "bill", bill_json(entry->bill));
    }
    add_figures(object, entry, entry->bill ? IBF_FIGURE_COST_PER_HOST : IBF_FIGURE_BISECTION_WIDTH,
                IBF_FIGURE_BISECTION_GBPS_BOUND);
    if (entry->declined) {
        json_object_set_new(object, "declined", json_string(entry->declined));
        return object;
    }
    ibf_routing_summary_to_json(object, entry->routing);
    if (check)
        json_object_set_new(object, "check", check);
    add_figures(object, entry, IBF_FIGURE_MEAN_HOPS, IBF_FIGURE_UNREACHABLE);
    json_t *means = json_object(), *worst = json_object(), *confidence = json_object();
    for (guint i = 0; i < entry->throughputs->len; i++) {
        const IbfThroughput found = ibf_entry_throughput(entry, i);
        json_object_set_new(means, found.pattern, number_json(found.mean, true));
        json_object_set_new(worst, found.pattern, number_json(found.worst, true));
        json_object_set_new(confidence, found.pattern, number_json(found.confidence, true));
    }
    ibf_json_set(object, "{s:O, s:b, s:o, s:o, s:o}", "credit_loop", entry->loop_evidence,
                 "loop_free", entry->figures[IBF_FIGURE_LOOP_FREE] > 0, "throughput", means,
                 "min_throughput", worst, "confidence", confidence);
    return object;
}

/* For CSV: a column for each pattern's figures, and none for lists. */
static json_t *flatten(json_t *entry)
{
    json_t *row = json_object(), *value, *member;
    const char *key, *name;
    json_object_foreach (entry, key, value) {
        json_object_foreach (value, name, member) {
            g_autofree char *column = g_strconcat(key, "_", name, NULL);
            json_object_set(row, column, member);
        }
        if (!json_is_object(value) && !json_is_array(value) && !g_str_equal(key, "credit_loop"))
            json_object_set(row, key, value);
    }
    return row;
}

void ibf_comparison_to_json(json_t *data, const GPtrArray *entries)
{
    json_t *objects = json_array(), *rows = json_array();
    for (guint i = 0; i < entries->len; i++) {
        json_t *object = ibf_entry_to_json(entries->pdata[i], NULL);
        json_array_append_new(rows, flatten(object));
        json_array_append_new(objects, object);
    }
    ibf_json_set(data, "{s:o, s:o}", "entries", objects, "rows", rows);
}

static json_t *design_json(const IbfDesign *design)
{
    static const IbfFigure shown[] = {
        IBF_FIGURE_WATTS, IBF_FIGURE_SWITCHES, IBF_FIGURE_CABLES,    IBF_FIGURE_HOSTS,
        IBF_FIGURE_LANES, IBF_FIGURE_DIAMETER, IBF_FIGURE_MEAN_HOPS, IBF_FIGURE_MAX_LINK_LOAD};
    const IbfEntry *entry = design->entry;
    json_t *object = json_pack("{s:s, s:o}", "generator", design->generator, "cost",
                               number_json(design->cost, entry->bill != NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        if (entry->bill || shown[i] != IBF_FIGURE_WATTS)
            add_figures(object, entry, shown[i], shown[i]);
    const IbfThroughput found = ibf_entry_throughput(entry, 0);
    ibf_json_set(object, "{s:o?, s:o?, s:o?, s:s?}", "throughput", json_real(found.mean),
                 "min_throughput", json_real(found.worst), "confidence",
                 json_real(found.confidence), "beaten_by",
                 design->beaten_by ? design->beaten_by->generator : NULL);
    return object;
}

void ibf_designs_to_json(json_t *data, const IbfDesigns *designs, const IbfCompareOptions *options)
{
    json_t *ranked = json_array(), *rejected = json_array();
    for (guint i = 0; i < designs->ranked->len; i++)
        json_array_append_new(ranked, design_json(designs->ranked->pdata[i]));
    IBF_EACH_POINTER (const IbfDesign *, design, designs->rejected)
        ibf_json_append(rejected, "{s:s, s:s}", "generator", design->generator, "reason",
                        ibf_entry_flaw(design->entry));
    ibf_json_set(data, "{s:s, s:s, s:b, s:i, s:o, s:o, s:o?}", "engine", designs->engine, "pattern",
                 ibf_pattern_name(options->patterns[0]), "priced", options->prices != NULL, "tried",
                 (int)designs->tried->len, "designs", ranked, "rejected", rejected, "reference",
                 designs->baseline ? design_json(designs->baseline) : NULL);
}
