#include "analysis/regress/limits.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

enum {
    FIGURES_VERSION = 1
};

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    IbfCaseValue value;
} Figure;

static double as_real(IbfCaseValue value)
{
    return value.kind == IBF_VALUE_REAL ? value.real : (double)value.integer;
}

static const Figure *find_figure(const Figure *figures, const char *name)
{
    while (figures->name && strcmp(figures->name, name) != 0)
        figures++;
    return figures->name ? figures : NULL;
}

static json_t *read_figures(const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(NULL, path, error);
    if (!source)
        return NULL;
    json_error_t problem;
    g_autoptr(json_t) file = json_loadb(source->data, source->size, 0, &problem);
    if (!file)
        return ibf_null_error(error, IBF_ERROR_INPUT, "%s:%d: %s", path, MAX(problem.line, 1),
                              problem.text);
    if (ibf_get_integer(file, "format") != FIGURES_VERSION)
        return ibf_null_error(error, IBF_ERROR_INPUT, "%s: these are no figures of format %d", path,
                              FIGURES_VERSION);
    return g_steal_pointer(&file);
}

static IbfCaseValue golden_figure(const json_t *file, const char *name)
{
    const json_t *value = json_object_get(json_object_get(file, "figures"), name);
    if (json_is_real(value))
        return (IbfCaseValue){.kind = IBF_VALUE_REAL, .real = json_real_value(value)};
    return json_is_integer(value) ? ibf_case_integer((uint64_t)json_integer_value(value))
                                  : (IbfCaseValue){0};
}

static bool write_figures(const IbfCaseRun *run, const char *path, const Figure *figures,
                          GError **error)
{
    json_t *members = json_object();
    for (const Figure *each = figures; each->name; each++)
        json_object_set_new(members, each->name,
                            each->value.kind == IBF_VALUE_REAL ? json_real(each->value.real)
                                                               : json_integer(each->value.integer));
    g_autoptr(json_t) file = json_pack("{s:i, s:o}", "format", FIGURES_VERSION, "figures", members);
    g_autofree char *dump = json_dumps(file, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    g_autofree char *text = g_strconcat(dump, "\n", NULL), *old = NULL;
    if (g_file_get_contents(path, &old, NULL, NULL) && !strcmp(old, text))
        return true;
    run->result->status = MAX(run->result->status, IBF_CASE_UPDATED);
    return ibf_write_file(path, text, strlen(text), run->inputs, error);
}

static void apply_limit(IbfCaseResult *result, const IbfLimit *limit, IbfCaseValue found,
                        IbfCaseValue golden)
{
    if (limit->relative && golden.kind == IBF_VALUE_ABSENT) {
        ibf_case_fail(result, "%s has no golden figure; --update writes it", limit->figure);
        return;
    }
    /* The margin covers the rounding of a stored real number. */
    const double most = limit->relative ? as_real(golden) * (1 + limit->bound / 100) : limit->bound;
    if (as_real(found) <= most * (1 + 1e-9))
        return;
    ibf_case_fail(result, "%s is over its limit of %g", limit->figure, most);
    ibf_case_differences_add(result->differences, "limits", limit->figure, golden, found);
}

static bool refuse_figure(const IbfCase *definition, const IbfLimit *limit, const Figure *figures,
                          GError **error)
{
    IbfSuggestion suggestion = {.word = limit->figure};
    for (const Figure *each = figures; each->name; each++)
        ibf_suggestion_offer(&suggestion, each->name);
    return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: no figure '%s'%s", definition->file,
                         limit->line, limit->figure, ibf_suggestion_hint(&suggestion).text);
}

/* lost_pairs are those that cables join and the tables do not. */
static bool apply_limits(const IbfCaseRun *run, const Figure *figures, uint64_t lost_pairs,
                         GError **error)
{
    const IbfLimit *limits = (const IbfLimit *)run->definition->limits->data;
    const IbfLimit *end = limits + run->definition->limits->len;
    bool relative = false, allows_losses = false, exists = false;
    for (const IbfLimit *limit = limits; limit < end; limit++) {
        if (!find_figure(figures, limit->figure))
            return refuse_figure(run->definition, limit, figures, error);
        relative |= limit->relative;
        allows_losses |=
            !strcmp(limit->figure, "unreachable") || !strcmp(limit->figure, "missing_paths");
    }
    /* Lost paths add no load and close no loop, so empty tables would meet any other limit. */
    if (lost_pairs && !allows_losses)
        ibf_case_fail(run->result,
                      "the tables lose %" G_GUINT64_FORMAT
                      " pairs; a limit on unreachable allows that",
                      lost_pairs);
    g_autofree char *path = ibf_golden_path(run, ".json");
    g_autoptr(json_t) file = NULL;
    if (relative && (!ibf_golden_prepare(run, path, &exists, error) ||
                     (run->update && !write_figures(run, path, figures, error)) ||
                     (exists && !(file = read_figures(path, error)))))
        return false;
    for (const IbfLimit *limit = limits; limit < end; limit++)
        if (file || !limit->relative)
            apply_limit(run->result, limit, find_figure(figures, limit->figure)->value,
                        golden_figure(file, limit->figure));
    return true;
}

bool ibf_limits_apply(const IbfCaseRun *run, const IbfCheck *check, const IbfRouting *routing,
                      GError **error)
{
    const Figure figures[] = {
        {"lanes", ibf_case_integer(routing->lanes)},
        {"hosts", ibf_case_integer(check->pairs.hosts)},
        {"pairs", ibf_case_integer(check->pairs.pairs)},
        {"unreachable", ibf_case_integer(check->unreachable)},
        {"paths", ibf_case_integer(check->pairs.paths)},
        {"missing_paths", ibf_case_integer(check->missing_paths)},
        {"paths_in_doubt", ibf_case_integer(check->paths_in_doubt)},
        {"unmanaged_hosts", ibf_case_integer(check->unmanaged_hosts)},
        {"non_shortest", ibf_case_integer(check->non_shortest)},
        {"credit_loops", ibf_case_integer(check->loop_count)},
        {"max_link_load", ibf_case_integer(check->max_link_load)},
        {"mean_link_load", {.kind = IBF_VALUE_REAL, .real = check->mean_link_load}},
        {"multicast_groups", ibf_case_integer(check->multicast_groups)},
        {0},
    };
    return apply_limits(run, figures, check->unreachable - check->pairs.apart_pairs, error);
}
