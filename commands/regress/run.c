#include "commands/regress/run.h"

#include <errno.h>
#include <string.h>

#include "analysis/regress/stat_diff.h"
#include "commands/call/defaults.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/text/names.h"
#include "report/check.h"
#include "report/tables.h"
#include "report/text/text.h"

enum {
    FIGURES_VERSION = 1,
    MAX_ENTRIES = 20, /* listed, of those that differ */
};

typedef struct {
    const IbfCase *each;
    const char *folder;
    bool update;
    json_t *differences;
    GString *message;
    bool failed, updated;
    IbfInputs *inputs;
} Run;

static G_GNUC_PRINTF(2, 3) void fail_case(Run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(run->message, run->failed ? "; " : "");
    g_string_append_vprintf(run->message, format, arguments);
    va_end(arguments);
    run->failed = true;
}

static void add_difference(const Run *run, const char *where, const char *bin, json_t *golden,
                           json_t *found)
{
    json_array_append_new(run->differences, json_pack("{s:s, s:s, s:o, s:o}", "where", where, "bin",
                                                      bin, "golden", golden, "found", found));
}

static char *golden_path(const Run *run, const char *extension)
{
    char *path = g_strconcat(run->folder, "/", run->each->name, extension, NULL);
    if (!run->update)
        ibf_inputs_add(run->inputs, path, NULL);
    return path;
}

/* With --update it makes way for the file. Otherwise a file that is missing fails the case. */
static bool prepare_golden(Run *run, const char *path, bool *exists, GError **error)
{
    *exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *parent = g_path_get_dirname(path);
    if (!*exists && !run->update)
        fail_case(run, "%s is missing; --update writes it", path);
    if (!*exists && run->update && g_mkdir_with_parents(parent, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", parent, g_strerror(errno));
    return true;
}

/* After a comparison: is the golden file to be written? */
static bool settle(Run *run, const char *what, bool exists, uint64_t differences)
{
    if (differences && !run->update)
        fail_case(run, "%" G_GUINT64_FORMAT " difference%s in %s", differences,
                  differences == 1 ? "" : "s", what);
    const bool write = run->update && (differences || !exists);
    run->updated |= write;
    return write;
}

static bool diff_stat(const Run *run, const char *path, const char *text, GError **error)
{
    g_autoptr(IbfSource) old = ibf_source_open(NULL, path, error);
    g_autoptr(IbfSource) new = old ? ibf_source_wrap(path, text, strlen(text), error) : NULL;
    g_auto(IbfText) golden = {0}, found = {0};
    if (!new || !ibf_text_init(&golden, old, error) || !ibf_text_init(&found, new, error))
        return false;
    ibf_stat_diff(run->differences, &golden, &found);
    return true;
}

static bool compare_stat(Run *run, const IbfCall *sim, GError **error)
{
    g_autoptr(IbfResult) result = ibf_call_run(sim, error);
    g_autofree char *path = golden_path(run, ".stat");
    g_autofree char *text = result ? ibf_result_render(result, IBF_RENDER_TEXT) : NULL;
    bool exists;
    if (!text || !prepare_golden(run, path, &exists, error) ||
        (exists && !diff_stat(run, path, text, error)))
        return false;
    return !settle(run, "the .stat file", exists, json_array_size(run->differences)) ||
           ibf_write_file(path, text, strlen(text), run->inputs, error);
}

static uint64_t diff_row(const Run *run, const IbfFabric *fabric, const IbfPlane *plane,
                         uint32_t sw, const uint8_t *golden, const uint8_t *found, uint64_t count)
{
    for (const IbfDestination *to = plane->destinations;
         to < plane->destinations + plane->destination_count; to++) {
        for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
            if (golden[column] == found[column] || ++count > MAX_ENTRIES)
                continue;
            g_autofree char *lid = g_strdup_printf("LID %u", to->lid + column - to->column);
            add_difference(run, fabric->nodes[plane->switches[sw].node].name, lid,
                           json_integer(golden[column]), json_integer(found[column]));
        }
    }
    return count;
}

static bool diff_tables(const Run *run, const char *path, const IbfFabric *fabric,
                        const IbfRouting *routing, uint64_t *count, GError **error)
{
    g_autoptr(IbfRecord) record =
        ibf_record_read(fabric, NULL, (const char *const[]){path, NULL}, 0, error);
    g_autoptr(IbfRouting) golden = record ? ibf_record_routing(record, fabric, error) : NULL;
    for (uint32_t p = 0; golden && p < routing->graph->plane_count; p++)
        for (uint32_t sw = 0; sw < routing->graph->planes[p].switch_count; sw++)
            *count = diff_row(run, fabric, &routing->graph->planes[p], sw,
                              ibf_tables_row(&golden->tables[p], sw),
                              ibf_tables_row(&routing->tables[p], sw), *count);
    return golden != NULL;
}

static bool compare_tables(Run *run, const IbfFabric *fabric, const IbfRouting *routing,
                           GError **error)
{
    g_autofree char *path = golden_path(run, ".lfts");
    bool exists;
    uint64_t count = 0;
    if (!prepare_golden(run, path, &exists, error))
        return false;
    /* Tables of a fabric that has since changed may not even load, and --update replaces them. */
    if (exists && !diff_tables(run, path, fabric, routing, &count, run->update ? NULL : error)) {
        if (!run->update)
            return false;
        count = 1;
    }
    return !settle(run, "the tables", exists, count) ||
           ibf_write_lfts(path, fabric, routing, run->inputs, error);
}

static bool limits_losses(const IbfCase *each)
{
    for (guint i = 0; i < each->limits->len; i++) {
        const char *figure = g_array_index(each->limits, IbfLimit, i).figure;
        if (!strcmp(figure, "unreachable") || !strcmp(figure, "missing_paths"))
            return true;
    }
    return false;
}

/* The numbers among the results of `check`. */
static json_t *measure(Run *run, const IbfLoaded *loaded, const IbfRouting *routing, GError **error)
{
    const IbfCheckOptions options = {.threads = ibf_call_threads(loaded->call),
                                     .min_hops = loaded->min_hops,
                                     .monitor = ibf_context_monitor(loaded->call->context)};
    g_autoptr(IbfCheck) check = ibf_check_new(loaded->fabric, routing, &options, error);
    if (!check)
        return NULL;
    /* Lost paths add no load and close no loop, so empty tables would meet any other limit. */
    if (check->unreachable > check->pairs.apart_pairs && !limits_losses(run->each))
        fail_case(run,
                  "the tables lose %" G_GUINT64_FORMAT " pairs; a limit on unreachable allows that",
                  check->unreachable - check->pairs.apart_pairs);
    g_autoptr(json_t) all = json_object();
    ibf_describe_routing(all, routing);
    ibf_check_describe(all, check, loaded->fabric);
    json_t *figures = json_object(), *value;
    const char *key;
    json_object_foreach (all, key, value)
        if (json_is_number(value) && !strstr(key, "switch_paths")) /* they were not followed */
            json_object_set(figures, key, value);
    return figures;
}

static json_t *read_figures(const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(NULL, path, error);
    if (!source)
        return NULL;
    json_error_t problem;
    g_autoptr(json_t) file = json_loadb(source->data, source->size, 0, &problem);
    if (!file)
        g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "%s:%d: %s", path, MAX(problem.line, 1),
                    problem.text);
    else if (ibf_get_integer(file, "format") != FIGURES_VERSION)
        g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "%s: these are no figures of format %d",
                    path, FIGURES_VERSION);
    else
        return g_steal_pointer(&file);
    return NULL;
}

static bool write_figures(Run *run, const char *path, json_t *figures, GError **error)
{
    g_autoptr(json_t) file = json_pack("{s:i, s:O}", "format", FIGURES_VERSION, "figures", figures);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *old = NULL;
    ibf_write_json(text, file);
    if (g_file_get_contents(path, &old, NULL, NULL) && !strcmp(old, text->str))
        return true;
    run->updated = true;
    return ibf_write_file(path, text->str, text->len, run->inputs, error);
}

static void apply_limit(Run *run, const IbfLimit *limit, json_t *found, json_t *golden)
{
    if (limit->relative && !golden) {
        fail_case(run, "%s has no golden figure; --update writes it", limit->figure);
        return;
    }
    /* The margin covers the rounding of a stored real number. */
    const double most =
        limit->relative ? json_number_value(golden) * (1 + limit->bound / 100) : limit->bound;
    if (json_number_value(found) <= most * (1 + 1e-9))
        return;
    fail_case(run, "%s is over its limit of %g", limit->figure, most);
    add_difference(run, "limits", limit->figure, golden ? json_incref(golden) : json_null(),
                   json_incref(found));
}

static bool knows_figures(const IbfCase *each, json_t *figures, bool *relative, GError **error)
{
    for (guint i = 0; i < each->limits->len; i++) {
        const IbfLimit *limit = &g_array_index(each->limits, IbfLimit, i);
        IbfSuggestion suggestion = {.word = limit->figure};
        const char *key;
        const json_t *value;
        json_object_foreach (figures, key, value)
            ibf_suggestion_offer(&suggestion, key);
        if (!json_object_get(figures, limit->figure))
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: no figure '%s'%s", each->file,
                                 limit->line, limit->figure, ibf_suggestion_hint(&suggestion).text);
        *relative |= limit->relative;
    }
    return true;
}

static bool apply_limits(Run *run, const IbfLoaded *loaded, const IbfRouting *routing,
                         GError **error)
{
    g_autoptr(json_t) figures = measure(run, loaded, routing, error);
    g_autofree char *path = golden_path(run, ".json");
    bool relative = false, exists = false;
    if (!figures || !knows_figures(run->each, figures, &relative, error) ||
        (relative && !prepare_golden(run, path, &exists, error)) ||
        (relative && run->update && !write_figures(run, path, figures, error)))
        return false;
    g_autoptr(json_t) file = NULL;
    if (exists && !(file = read_figures(path, error)))
        return false;
    for (guint i = 0; i < run->each->limits->len; i++) {
        const IbfLimit *limit = &g_array_index(run->each->limits, IbfLimit, i);
        if (file || !limit->relative)
            apply_limit(run, limit, json_object_get(figures, limit->figure),
                        json_object_get(json_object_get(file, "figures"), limit->figure));
    }
    return true;
}

static bool examine_routing(Run *run, const IbfCall *sim, GError **error)
{
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_loaded_load(&loaded, sim, &(IbfResult){.findings = findings}, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_routing(&loaded, IBF_ENGINE_FOR_STAT, error);
    return routing &&
           (!run->each->compares_tables || compare_tables(run, loaded.fabric, routing, error)) &&
           (!run->each->limits->len || apply_limits(run, &loaded, routing, error));
}

static bool examine(Run *run, const IbfCall *call, GError **error)
{
    const IbfCase *each = run->each;
    g_autoptr(IbfCall) sim = ibf_call_derive(call, &ibf_command_sim);
    ibf_call_set_directory(sim, run->folder);
    for (guint i = 0; i < each->settings->len; i++) {
        const IbfSetting *setting = &g_array_index(each->settings, IbfSetting, i);
        g_autoptr(GError) cause = NULL;
        if (!ibf_call_set(sim, setting->key, setting->value, &cause))
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: %s", each->file, setting->line,
                                 cause->message);
    }
    /* In version 1 of the format, every engine may use 8 lanes unless the case says otherwise. */
    if (!ibf_call_has(sim, "lanes") && !ibf_call_has(sim, "tables"))
        ibf_call_set(sim, "lanes", "8", NULL);
    return (!each->compares_stat || compare_stat(run, sim, error)) &&
           ((!each->compares_tables && !each->limits->len) || examine_routing(run, sim, error));
}

bool ibf_case_run(const IbfCase *each, const IbfCall *call, const char *folder, json_t *row,
                  GError **error)
{
    g_autoptr(GString) message = g_string_new(NULL);
    Run run = {each,  folder,      ibf_call_flag(call, "update"), json_array(), message, false,
               false, call->inputs};
    g_autoptr(GError) cause = NULL;
    if (!each->file)
        fail_case(&run, "no case or fabric goes with %s.stat", each->name);
    else if (!examine(&run, call, &cause))
        fail_case(&run, "%s", cause->message);
    const bool unusable = cause && cause->code != IBF_ERROR_ROUTING;
    const char *outcome = run.updated ? "updated" : "passed";
    json_object_update_new(
        row, json_pack("{s:o, s:s, s:o, s:o}", "name", ibf_json_text(each->name), "status",
                       unusable ? "error" : (run.failed ? "failed" : outcome), "message",
                       ibf_json_text(message->str), "differences", run.differences));
    if (unusable)
        g_propagate_error(error, g_steal_pointer(&cause));
    return !unusable;
}
