#include "commands/compare.h"

#include "commands/call/defaults.h"
#include "commands/table.h"
#include "ibsim/base/text/list.h"
#include "report/compare.h"
#include "report/page/charts.h"

const IbfOption ibf_option_fabrics = {
    .name = "fabric",
    .type = IBF_OPTION_FABRIC,
    .value_name = "FABRIC",
    .help = "files in any format, or generators",
    .positional = true,
    .required = true,
    .repeated = true,
};

static const IbfOption engines_option = {
    .name = "engine",
    .type = IBF_OPTION_TEXT,
    .value_name = "NAME,...",
    .help = "the engines to run on each fabric (default: " IBF_ENGINE_FOR_TOPOLOGIES ")",
};

const IbfOption ibf_option_prices = {
    .name = "prices",
    .type = IBF_OPTION_PATH,
    .value_name = "FILE",
    .help = "a CSV file with the columns item, price and watts",
};

void ibf_criteria_clear(IbfCriteria *criteria)
{
    ibf_prices_free(criteria->prices);
    ibf_catalogue_free(criteria->catalogue);
    g_clear_pointer(&criteria->patterns, g_ptr_array_unref);
}

static bool read_patterns(IbfCriteria *criteria, const char *list, GError **error)
{
    criteria->patterns = g_ptr_array_new();
    g_auto(GStrv) names = ibf_split_list(list);
    for (char **name = names; *name; name++) {
        const IbfPattern *pattern = ibf_pattern_find(*name, error);
        if (!pattern)
            return false;
        if (!g_ptr_array_find(criteria->patterns, pattern, NULL))
            g_ptr_array_add(criteria->patterns, (void *)pattern);
    }
    g_ptr_array_add(criteria->patterns, NULL);
    criteria->options.patterns = (const IbfPattern *const *)criteria->patterns->pdata;
    return true;
}

bool ibf_criteria_read(IbfCriteria *criteria, const IbfCall *call, const char *patterns,
                       GError **error)
{
    criteria->options = (IbfCompareOptions){
        .samples = (uint32_t)ibf_call_integer(call, "samples", 0),
        .seed = (uint32_t)ibf_call_integer(call, "seed", 0),
        .partial_planes = ibf_call_flag(call, "partial-planes"),
        .threads = ibf_call_threads(call),
        .monitor = ibf_context_monitor(call->context),
    };
    patterns = ibf_call_text(call, "pattern", patterns);
    if ((patterns && !read_patterns(criteria, patterns, error)) ||
        !ibf_call_model(call, &criteria->options.model, error))
        return false;
    const char *path = ibf_call_text(call, "prices", NULL);
    if (!path)
        return true;
    IbfCatalogue *catalogue = ibf_call_catalogue(call, &criteria->catalogue, error);
    criteria->prices = catalogue ? ibf_prices_read(call->directory, path, catalogue, error) : NULL;
    criteria->options.prices = criteria->prices;
    return criteria->prices != NULL;
}

static void attribute(IbfFindings *findings, const IbfFindings *from, const char *key,
                      const char *name)
{
    for (uint32_t i = 0; i < ibf_findings_count(from); i++) {
        const IbfFinding *each = ibf_findings_get(from, i);
        json_t *evidence =
            ibf_findings_add(findings, each->severity, each->code, "%s: %s", name, each->message);
        json_object_update(evidence, each->evidence);
        json_object_set_new(evidence, key, json_string(name));
    }
}

/* engine is NULL for the tables of --tables. */
static bool fill_entry(IbfEntry *entry, IbfLoaded *loaded, const char *engine,
                       const IbfCompareOptions *options, const IbfObserver *observer,
                       IbfFindings *findings, GError **error)
{
    g_autoptr(IbfFindings) own = ibf_findings_new();
    IbfFindings *const of_fabric = loaded->findings;
    loaded->findings = own;
    g_autoptr(GError) cause = NULL;
    g_autoptr(IbfRouting) routing =
        engine ? ibf_loaded_route(loaded, engine, &cause) : ibf_loaded_tables(loaded, &cause);
    if (routing && observer)
        observer->see_routing(observer->data, loaded, routing, entry, options, &cause);
    else if (routing)
        ibf_compare_routing(entry, loaded->fabric, routing, options, own, &cause);
    loaded->findings = of_fabric;
    if (!routing && engine && g_error_matches(cause, IBF_ERROR, IBF_ERROR_ROUTING)) {
        entry->engine = g_utf8_make_valid(engine, -1);
        entry->declined = g_utf8_make_valid(cause->message, -1);
        ibf_findings_add(own, IBF_SEVERITY_WARNING, "declined", "%s", cause->message);
    } else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    attribute(findings, own, "entry", entry->label);
    return true;
}

bool ibf_loaded_compare(IbfLoaded *loaded, char **engines, const IbfCriteria *criteria,
                        GPtrArray *entries, IbfFindings *findings, GError **error)
{
    IbfRouteOptions route_options;
    if (!ibf_loaded_route_options(loaded, &route_options, error))
        return false;
    IbfCompareOptions options = criteria->options;
    options.min_hops = route_options.min_hops;
    options.sm = &loaded->sm;
    const IbfObserver *observer = criteria->observer;
    g_autoptr(IbfEntry) cabling =
        ibf_compare_fabric(loaded->fabric, &options, loaded->findings, error);
    if (!cabling || (observer && !observer->see_fabric(observer->data, loaded, error)))
        return false;
    attribute(findings, loaded->findings, "fabric", cabling->fabric);

    const size_t recorded = ibf_call_has(loaded->call, "tables");
    for (size_t i = 0; i < recorded || engines[i - recorded]; i++)
        if (!fill_entry(ibf_entries_add(entries, cabling), loaded,
                        i < recorded ? NULL : engines[i - recorded], &options, observer, findings,
                        error))
            return false;
    return true;
}

static void free_input(void *data)
{
    IbfLoaded *loaded = data;
    IbfFindings *findings = loaded->findings;
    ibf_loaded_clear(loaded);
    ibf_findings_free(findings);
    g_free(loaded);
}

/* All are read first, so that a slip in the last does not cost a long run. */
static bool read_fabrics(const IbfCall *call, GPtrArray *inputs, GError **error)
{
    static const char *const of_one_fabric[] = {"tables", "roots", "sm"};
    for (size_t i = 0; i < G_N_ELEMENTS(of_one_fabric); i++)
        if (ibf_call_has(call, of_one_fabric[i]) && ibf_call_argument(call, "fabric", 1))
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--%s belongs to one fabric, so give only that", of_one_fabric[i]);
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "fabric", i)); i++) {
        IbfLoaded *each = g_new0(IbfLoaded, 1);
        each->findings = ibf_findings_new();
        g_ptr_array_add(inputs, each);
        if (!ibf_loaded_read(each, call, argument, each->findings, error) ||
            !ibf_loaded_assign_lids(each, error))
            return false;
    }
    return true;
}

bool ibf_call_compare(const IbfCall *call, const IbfCriteria *criteria, const char *fallback,
                      GPtrArray *entries, IbfFindings *findings, GError **error)
{
    g_auto(GStrv) engines = ibf_call_engines(call, fallback, error);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);
    if (!engines || !read_fabrics(call, inputs, error))
        return false;
    for (; inputs->len; g_ptr_array_remove_index(inputs, 0))
        if (!ibf_loaded_compare(inputs->pdata[0], engines, criteria, entries, findings, error))
            return false;
    return ibf_first_routed(entries) ||
           ibf_set_error(error, IBF_ERROR_ROUTING, "%s", ((IbfEntry *)entries->pdata[0])->declined);
}

static bool run_compare(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfCriteria) criteria = {0};
    g_autoptr(GPtrArray) entries = ibf_entries_new();
    if (!ibf_criteria_read(&criteria, call, NULL, error) ||
        !ibf_call_compare(call, &criteria, IBF_ENGINE_FOR_TOPOLOGIES, entries, result->findings,
                          error))
        return false;
    ibf_comparison_to_json(result->data, entries);
    ibf_write_comparison(result->text, entries);
    ibf_chart_comparison(result->charts, entries, false);
    return true;
}

static const IbfOption *const options[] = {
    &ibf_option_fabrics,
    &engines_option,
    IBF_TEXT("pattern", "NAME,...",
             .help = "the traffic patterns (default: bisection,shift,alltoall)"),
    IBF_COMPARING_OPTIONS,
    NULL,
};

const IbfCommand ibf_command_compare = {
    .name = "compare",
    .summary = "set fabrics or engines side by side: cost, bisection, load and throughput",
    .description = "Routes each fabric with each engine, and gives each result a column.\n"
                   "With one fabric, --tables adds a column for recorded tables.\n"
                   "The exit status is 1 if `check` would not call a column's tables sound.",
    .example = "clusters/FullCbbTwoSpines.cables clusters/FullCbbReindeer.cables",
    .options = options,
    .run = run_compare,
    .table = "rows",
};
