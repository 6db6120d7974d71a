#include "commands/compare.h"

#include "commands/call/defaults.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "report/compare.h"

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
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        const IbfPattern *pattern = ibf_pattern_find(g_strstrip(*name), error);
        if (!pattern)
            return false;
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
static bool fill_entry(json_t *entry, IbfLoaded *loaded, const char *engine,
                       const IbfCompareOptions *options, const IbfObserver *observer,
                       IbfFindings *findings, GError **error)
{
    g_autoptr(IbfFindings) own = ibf_findings_new();
    IbfFindings *const of_fabric = loaded->findings;
    loaded->findings = own;
    g_autoptr(GError) cause = NULL;
    g_autoptr(IbfRouting) routing =
        engine ? ibf_loaded_route(loaded, engine, &cause) : ibf_loaded_tables(loaded, &cause);
    if (routing) {
        ibf_describe_routing(entry, routing);
        if (observer)
            observer->see_routing(observer->data, loaded, routing, entry, options, &cause);
        else
            ibf_compare_routing(entry, loaded->fabric, routing, options, own, &cause);
    }
    loaded->findings = of_fabric;
    if (!routing && engine && g_error_matches(cause, IBF_ERROR, IBF_ERROR_ROUTING)) {
        json_object_set_new(entry, "engine", ibf_json_text(engine));
        json_object_set_new(entry, "declined", ibf_json_text(cause->message));
        ibf_findings_add(own, IBF_SEVERITY_WARNING, "declined", "%s", cause->message);
    } else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    attribute(findings, own, "entry", ibf_get_text(entry, "label"));
    return true;
}

bool ibf_loaded_compare(IbfLoaded *loaded, char **engines, const IbfCriteria *criteria,
                        json_t *entries, IbfFindings *findings, GError **error)
{
    IbfRouteOptions route_options;
    if (!ibf_loaded_route_options(loaded, &route_options, error))
        return false;
    IbfCompareOptions options = criteria->options;
    options.min_hops = route_options.min_hops;
    options.sm = &loaded->sm;
    const IbfObserver *observer = criteria->observer;
    const char *source = ibf_fabric_source(loaded->fabric);
    g_autoptr(json_t) cabling =
        json_pack("{s:o}", "fabric", ibf_json_text(*source ? source : "(unnamed)"));
    if (!ibf_compare_fabric(cabling, loaded->fabric, &options, loaded->findings, error) ||
        (observer && !observer->see_fabric(observer->data, loaded, error)))
        return false;
    attribute(findings, loaded->findings, "fabric", ibf_get_text(cabling, "fabric"));

    const size_t recorded = ibf_call_has(loaded->call, "tables");
    for (size_t i = 0; i < recorded || engines[i - recorded]; i++) {
        json_t *entry = json_pack("{s:o, s:n, s:n}", "label",
                                  ibf_entry_label(json_array_size(entries)), "fabric", "engine");
        json_array_append_new(entries, entry);
        json_object_update(entry, cabling);
        if (!fill_entry(entry, loaded, i < recorded ? NULL : engines[i - recorded], &options,
                        observer, findings, error))
            return false;
    }
    return true;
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

typedef struct {
    IbfLoaded loaded;
    IbfFindings *findings;
} Contender;

static void free_contender(void *data)
{
    Contender *contender = data;
    ibf_loaded_clear(&contender->loaded);
    ibf_findings_free(contender->findings);
    g_free(contender);
}

/* All are read first, so that a slip in the last does not cost a long run. */
static bool read_fabrics(const IbfCall *call, GPtrArray *contenders, GError **error)
{
    static const char *const of_one_fabric[] = {"tables", "roots", "sm"};
    for (size_t i = 0; i < G_N_ELEMENTS(of_one_fabric); i++)
        if (ibf_call_has(call, of_one_fabric[i]) && ibf_call_argument(call, "fabric", 1))
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--%s belongs to one fabric, so give only that", of_one_fabric[i]);
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "fabric", i)); i++) {
        Contender *each = g_new0(Contender, 1);
        each->findings = ibf_findings_new();
        g_ptr_array_add(contenders, each);
        if (!ibf_loaded_read(&each->loaded, call, argument, each->findings, error) ||
            !ibf_loaded_assign_lids(&each->loaded, error))
            return false;
    }
    return true;
}

bool ibf_call_compare(const IbfCall *call, const IbfCriteria *criteria, const char *fallback,
                      json_t *entries, IbfFindings *findings, GError **error)
{
    g_auto(GStrv) engines = ibf_call_engines(call, fallback, error);
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(free_contender);
    if (!engines || !read_fabrics(call, contenders, error))
        return false;
    for (; contenders->len; g_ptr_array_remove_index(contenders, 0))
        if (!ibf_loaded_compare(&((Contender *)contenders->pdata[0])->loaded, engines, criteria,
                                entries, findings, error))
            return false;
    IBF_FOR_EACH (entry, entries)
        if (!json_object_get(entry, "declined"))
            return true;
    return ibf_set_error(error, IBF_ERROR_ROUTING, "%s",
                         ibf_get_text(json_array_get(entries, 0), "declined"));
}

static bool run_compare(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfCriteria) criteria = {0};
    json_t *entries = json_array(), *rows = json_array();
    ibf_result_set(result, "entries", entries);
    ibf_result_set(result, "rows", rows);
    if (!ibf_criteria_read(&criteria, call, NULL, error) ||
        !ibf_call_compare(call, &criteria, IBF_ENGINE_FOR_TOPOLOGIES, entries, result->findings,
                          error))
        return false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append_new(rows, flatten(json_array_get(entries, i)));
    return true;
}

static const IbfOption *const options[] = {
    &ibf_option_fabrics,
    &engines_option,
    IBF_OPTION(.name = "pattern", .type = IBF_OPTION_TEXT, .value_name = "NAME,...",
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
    .write_text = ibf_write_compare,
    .table = "rows",
};
