#include "analysis/regress/stat_diff.h"

#include <string.h>

/* A file becomes an object of sections, each an object of bins or of numbered lines. */
typedef struct {
    json_t *sections;
    unsigned report;
    char *histogram; /* the title of the one that is open, or NULL */
    unsigned part;   /* counts the runs of other lines in this report */
} Reader;

static json_t *section(const Reader *reader, const char *title)
{
    g_autofree char *key = reader->report > 1
                               ? g_strdup_printf("%s, report %u", title, reader->report)
                               : g_strdup(title);
    if (!json_object_get(reader->sections, key))
        json_object_set_new(reader->sections, key, json_object());
    return json_object_get(reader->sections, key);
}

static void add_line(const Reader *reader, const char *line)
{
    static const char *const parts[] = {"opening lines", "worst path and engine", "selections"};
    json_t *lines =
        section(reader, reader->part < G_N_ELEMENTS(parts) ? parts[reader->part] : "closing lines");
    g_autofree char *key = g_strdup_printf("line %zu", json_object_size(lines) + 1);
    json_object_set_new(lines, key, json_string(line));
}

/* Is false for a line that is no row of bins, or that repeats one. */
static bool add_bins(const Reader *reader, const char *line)
{
    const bool is_table = g_str_has_prefix(line, "COMM=");
    g_autofree char *copy = g_strdelimit(g_strdup(line + (is_table ? 5 : 0)), "|", ' ');
    g_autofree char **words = g_new(char *, strlen(copy) + 1);
    const size_t count = ibf_split_words(copy, words, strlen(copy) + 1);
    json_t *bins = section(reader, reader->histogram);
    if (count < 2 || (!is_table && count > 2) || !g_ascii_isdigit(*words[0]))
        return false;
    for (size_t i = 1; i < count; i++) {
        g_autofree char *bin =
            is_table ? g_strdup_printf("%s at %zu hops", words[0], i) : g_strdup(words[0]);
        if (json_object_get(bins, bin))
            return false;
        guint64 number;
        json_object_set_new(bins, bin,
                            g_ascii_string_to_unsigned(words[i], 10, 0, INT64_MAX, &number, NULL)
                                ? ibf_json_count(number)
                                : json_string(words[i]));
    }
    return true;
}

static void read_line(Reader *reader, char *line)
{
    if (g_str_has_prefix(line, "-I- Parsing ") && strchr(line, ':')) {
        *reader = (Reader){reader->sections, reader->report + 1, NULL, 0};
        char *path = strchr(line, ':') + 1, *slash = strrchr(path, '/');
        if (slash)
            memmove(path, slash + 1, strlen(slash + 1) + 1);
    }
    if (g_str_has_prefix(line, "---- ") && g_str_has_suffix(line + 5, " ----")) {
        line[strlen(line) - 5] = '\0';
        reader->histogram = line + 5;
        reader->part++;
        section(reader, reader->histogram);
        return;
    }
    if (*line == '-')
        reader->histogram = NULL;
    if (!reader->histogram) {
        add_line(reader, line);
    } else if (!add_bins(reader, line)) {
        json_t *bins = section(reader, reader->histogram);
        const char *key = g_str_has_prefix(line, "PATH DPT") ? "columns" : "heading";
        json_object_set_new(bins, json_object_get(bins, key) ? line : key, json_string(line));
    }
}

static json_t *read_sections(IbfText *text)
{
    Reader reader = {.sections = json_object()};
    for (char *line; (line = ibf_text_line(text));)
        if (*g_strstrip(line))
            read_line(&reader, line);
    return reader.sections;
}

/* The keys of a, and then those that only b has. */
static json_t *all_keys(json_t *a, json_t *b)
{
    json_t *keys = json_object();
    json_object_update(keys, a);
    json_object_update(keys, b);
    return keys;
}

void ibf_stat_diff(json_t *differences, IbfText *golden, IbfText *found)
{
    g_autoptr(json_t) before = read_sections(golden), after = read_sections(found);
    g_autoptr(json_t) titles = all_keys(before, after);
    const char *title, *bin;
    const json_t *value;
    json_object_foreach (titles, title, value) {
        json_t *old = json_object_get(before, title), *new = json_object_get(after, title);
        g_autoptr(json_t) bins = all_keys(old, new);
        json_object_foreach (bins, bin, value)
            if (!json_equal(json_object_get(old, bin), json_object_get(new, bin)))
                json_array_append_new(differences,
                                      json_pack("{s:s, s:s, s:O?, s:O?}", "where", title, "bin",
                                                bin, "golden", json_object_get(old, bin), "found",
                                                json_object_get(new, bin)));
    }
}
