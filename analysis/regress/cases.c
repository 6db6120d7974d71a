#include "analysis/regress/cases.h"

#include <string.h>

#include "ibsim/base/arrays.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "routing/options.h"

enum {
    FORMAT_VERSION = 1,
    MAX_CASES = 100000, /* of one suite */
};

/* The settings whose values a suite multiplies. */
typedef enum {
    FABRICS,
    ENGINES,
    LMCS,
    AXES,
} Axis;

static const char *const axis_keys[AXES] = {"fabric", "engine", "lmc"};

/* The options of `sim` that a case may set beside those of the engines. None of them writes a file
 * or runs a program. */
static const char *const option_keys[] = {
    "sm", "systems", "node-name-map", "tables", "partial-planes", "ibdm-2004", NULL};

typedef struct {
    const IbfCases *all;
    IbfProblems problems;
    GArray *axes[AXES]; /* of IbfSetting */
    IbfCase shared;     /* what all of the file's cases have */
    bool names_goldens;
} Definition;

static const char *keep(const IbfCases *all, const char *text)
{
    return text ? g_string_chunk_insert(all->texts, text) : NULL;
}

static GArray *new_settings(void)
{
    return g_array_new(FALSE, FALSE, sizeof(IbfSetting));
}

static void add_setting(const IbfCases *all, GArray *settings, const char *key, const char *value,
                        uint32_t line)
{
    const IbfSetting setting = {keep(all, key), keep(all, value), line};
    g_array_append_val(settings, setting);
}

static IbfCase new_case(const IbfCases *all, const char *name, const char *file)
{
    return (IbfCase){keep(all, name), keep(all, file), new_settings(),
                     .limits = g_array_new(FALSE, FALSE, sizeof(IbfLimit))};
}

static void clear_case(void *data)
{
    IbfCase *each = data;
    g_array_unref(each->settings);
    g_array_unref(each->limits);
}

static void clear_definition(Definition *definition)
{
    ibf_problems_clear(&definition->problems);
    for (Axis axis = 0; axis < AXES; axis++)
        g_array_unref(definition->axes[axis]);
    clear_case(&definition->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Definition, clear_definition)

static void read_limit(Definition *definition, const char *figure, const char *value, uint32_t line)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?:([0-9]+(?:\\.[0-9]+)?)|golden(?: *\\+ *([0-9]+(?:\\.[0-9]+)?) *%)?)$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, value, 0, &match)) {
        ibf_problems_add(&definition->problems, line,
                         "a limit is a number, 'golden' or such as 'golden + 5%%', not '%s'",
                         value);
        return;
    }
    const bool relative = !g_ascii_isdigit(*value);
    g_autofree char *number = g_match_info_fetch(match, relative ? 2 : 1);
    const IbfLimit limit = {keep(definition->all, figure),
                            number ? g_ascii_strtod(number, NULL) : 0, relative, line};
    g_array_append_val(definition->shared.limits, limit);
}

static void read_goldens(Definition *definition, const char *value, uint32_t line)
{
    g_auto(GStrv) words = g_strsplit_set(value, " \t,;", -1);
    definition->names_goldens = true;
    if (!value[strspn(value, " \t,;")])
        ibf_problems_add(&definition->problems, line, "compare needs stat, tables or both");
    for (char **word = words; *word; word++) {
        if (ibf_name_equal(*word, "stat"))
            definition->shared.compares_stat = true;
        else if (ibf_name_equal(*word, "tables"))
            definition->shared.compares_tables = true;
        else if (**word)
            ibf_problems_add(&definition->problems, line,
                             "a case can compare stat and tables, not '%s'", *word);
    }
}

static void read_axis(Definition *definition, Axis axis, const char *value, uint32_t line)
{
    g_auto(GStrv) items = g_strsplit(value, ";", -1);
    for (char **item = items; *item; item++) {
        if (axis == ENGINES && !g_regex_match_simple("^[-\\w, ]*$", *item, G_REGEX_RAW, 0))
            ibf_problems_add(&definition->problems, line,
                             "'%s' is no engine's name; a plug-in or a program can only be given "
                             "with --engine",
                             g_strstrip(*item));
        else if (*g_strstrip(*item))
            add_setting(definition->all, definition->axes[axis], axis_keys[axis], *item, line);
    }
}

static void read_setting(Definition *definition, char *key, const char *value, uint32_t line)
{
    IbfSuggestion suggestion = {.word = key};
    for (Axis axis = 0; axis < AXES; axis++) {
        const size_t length = strlen(axis_keys[axis]);
        ibf_suggestion_offer(&suggestion, axis_keys[axis]);
        if (!strncmp(key, axis_keys[axis], length) && !key[length + (key[length] == 's')]) {
            read_axis(definition, axis, value, line);
            return;
        }
    }
    for (const char *const *option = option_keys; *option; option++)
        ibf_suggestion_offer(&suggestion, *option);
    bool is_option = g_strv_contains(option_keys, key);
    for (unsigned i = 0; i < IBF_ROUTE_OPTION_COUNT; i++) {
        ibf_suggestion_offer(&suggestion, ibf_route_option_at(i)->name);
        is_option |= !strcmp(key, ibf_route_option_at(i)->name);
    }
    ibf_suggestion_offer(&suggestion, "compare");
    uint32_t version = 0;
    if (is_option)
        add_setting(definition->all, definition->shared.settings, key, value, line);
    else if (g_str_has_prefix(key, "limit") && g_ascii_isspace(key[5]))
        read_limit(definition, g_strchug(key + 5), value, line);
    else if (!strcmp(key, "compare"))
        read_goldens(definition, value, line);
    else if (strcmp(key, "format") != 0)
        ibf_problems_add(&definition->problems, line, "no setting '%s'%s", key,
                         ibf_suggestion_hint(&suggestion).text);
    else if (!ibf_parse_decimal(value, FORMAT_VERSION, &version))
        ibf_problems_add(&definition->problems, line, "format %s needs a later ibfab", value);
}

static bool read_definition(Definition *definition, const char *path, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, NULL, path, error))
        return false;
    for (char *line; (line = ibf_text_line(&text));) {
        char *end = line;
        while (*end && (*end != '#' || (end > line && !g_ascii_isspace(end[-1]))))
            end++;
        *end = '\0';
        char *value = strchr(line, '=');
        if (value) {
            *value = '\0';
            g_autofree char *key = g_ascii_strdown(g_strstrip(line), -1);
            read_setting(definition, key, g_strstrip(value + 1), text.line);
        } else if (*g_strstrip(line)) {
            ibf_problems_add(&definition->problems, text.line, "expected 'setting = value'");
        }
    }
    if (!definition->axes[FABRICS]->len)
        ibf_problems_add(&definition->problems, 0, "it names no fabric");
    definition->shared.compares_stat |=
        !definition->names_goldens && !definition->shared.limits->len;
    return true;
}

static char *stem_of(const char *path)
{
    char *stem = g_path_get_basename(path), *dot = strrchr(stem, '.');
    if (dot && dot != stem && g_ascii_isalpha(dot[1]))
        *dot = '\0';
    return stem;
}

/* An axis with no values leaves its option out. */
static void add_combination(const Definition *definition, guint index, bool in_suite)
{
    const IbfCase *shared = &definition->shared;
    IbfCase made = *shared;
    made.limits = g_array_ref(shared->limits);
    made.settings = g_array_copy(shared->settings);
    g_autoptr(GString) label = g_string_new(NULL);
    for (Axis axis = AXES; axis-- > 0; index /= MAX(definition->axes[axis]->len, 1)) {
        const GArray *values = definition->axes[axis];
        if (!values->len)
            continue;
        const IbfSetting *setting = &g_array_index(values, IbfSetting, index % values->len);
        g_array_prepend_vals(made.settings, setting, 1);
        g_autofree char *stem = stem_of(setting->value);
        g_string_prepend(label,
                         g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+.", '_'));
        g_string_prepend(label, (const char *[]){"/", ".", ".lmc"}[axis]);
    }
    if (in_suite)
        made.name = keep(definition->all, g_string_prepend(label, shared->name)->str);
    g_array_append_val(definition->all->cases, made);
}

static bool add_defined(const IbfCases *all, const char *path, bool is_suite,
                        const char *const *engines, GError **error)
{
    g_autofree char *name = stem_of(path);
    g_auto(Definition) definition = {.all = all,
                                     .problems = {.file = path},
                                     .axes = {new_settings(), new_settings(), new_settings()},
                                     .shared = new_case(all, name, path)};
    if (!read_definition(&definition, path, error))
        return false;
    if (is_suite && engines)
        g_array_set_size(definition.axes[ENGINES], 0);
    for (; is_suite && engines && *engines; engines++)
        add_setting(all, definition.axes[ENGINES], "engine", *engines, 0);
    double count = 1;
    for (Axis axis = 0; axis < AXES; axis++)
        count *= MAX(definition.axes[axis]->len, 1);
    if (count > (is_suite ? MAX_CASES : 1))
        ibf_problems_add(&definition.problems, 0,
                         is_suite ? "a suite has at most 100,000 cases"
                                  : "a case has one fabric, engine and LMC; a .suite has several");
    if (!ibf_problems_check(&definition.problems, error))
        return false;
    for (guint index = 0; index < (guint)count; index++)
        add_combination(&definition, index, is_suite);
    return true;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && ibf_name_equal(dot + 1, extension);
}

/* A plan or a dump that no case uses is a case of its own. */
static void add_loose_fabrics(const IbfCases *all, const GPtrArray *paths)
{
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->cases->len; i++) {
        const GArray *settings = g_array_index(all->cases, IbfCase, i).settings;
        g_hash_table_add(
            used, g_canonicalize_filename(g_array_index(settings, IbfSetting, 0).value, "/"));
    }
    IBF_EACH_POINTER (const char *, path, paths) {
        g_autofree char *name = stem_of(path), *base = g_path_get_basename(path);
        g_autofree char *rooted = g_strconcat("/", base, NULL);
        const bool is_fabric = has_extension(path, "cables") || has_extension(path, "topo") ||
                               has_extension(path, "net") || has_extension(path, "lst");
        if (!is_fabric || g_hash_table_contains(used, rooted))
            continue;
        IbfCase made = new_case(all, name, path);
        made.compares_stat = true;
        add_setting(all, made.settings, "fabric", base, 0);
        g_array_append_val(all->cases, made);
    }
}

/* Fails if two cases have one name. A .stat file that goes with none becomes a case with no file.
 */
static bool match_names(const IbfCases *all, const GPtrArray *paths, GError **error)
{
    g_autoptr(GHashTable) names = ibf_name_table_new(NULL, NULL);
    IBF_EACH (const IbfCase *, each, all->cases)
        if (!g_hash_table_add(names, (void *)each->name))
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s: two cases would be called %s",
                                 each->file, each->name);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = stem_of(paths->pdata[i]);
        if (!has_extension(paths->pdata[i], "stat") || g_hash_table_contains(names, name))
            continue;
        const IbfCase made = new_case(all, name, NULL);
        g_array_append_val(all->cases, made);
        g_hash_table_add(names, (void *)made.name);
    }
    return true;
}

IbfCases *ibf_cases_read(const char *folder, const char *const *engines, GError **error)
{
    g_autoptr(GPtrArray) paths = ibf_folder_list(folder, error);
    if (!paths)
        return NULL;
    g_autoptr(IbfCases) all = g_new(IbfCases, 1);
    *all = (IbfCases){g_array_new(FALSE, FALSE, sizeof(IbfCase)), g_string_chunk_new(1024)};
    g_array_set_clear_func(all->cases, clear_case);
    bool has_suite = false;
    for (guint i = 0; i < paths->len; i++) {
        const bool is_suite = has_extension(paths->pdata[i], "suite");
        has_suite |= is_suite;
        if ((is_suite || has_extension(paths->pdata[i], "case")) &&
            !add_defined(all, paths->pdata[i], is_suite, engines, error))
            return NULL;
    }
    if (engines && !has_suite)
        return ibf_null_error(error, IBF_ERROR_USAGE,
                              "--engine applies to .suite files, and %s has none", folder);
    add_loose_fabrics(all, paths);
    return match_names(all, paths, error) ? g_steal_pointer(&all) : NULL;
}

void ibf_cases_free(IbfCases *all)
{
    g_array_unref(all->cases);
    g_string_chunk_free(all->texts);
    g_free(all);
}
