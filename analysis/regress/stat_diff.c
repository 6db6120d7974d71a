#include "analysis/regress/stat_diff.h"

#include <string.h>

#include "ibsim/base/arrays.h"

/* A histogram, or a run of other lines. Both files are read into the same sections, so that each
 * bin or numbered line has the two values side by side. */
typedef struct {
    GPtrArray *bins; /* of IbfCaseDifference, in the order met */
    GHashTable *by_name;
    char *title;
    unsigned lines[2]; /* read from the golden file, and from the other */
} Section;

typedef struct {
    GPtrArray *sections;
    GHashTable *by_title;
    bool is_golden;
    unsigned report;
    Section *histogram; /* the one that is open, or NULL */
    unsigned part;      /* counts the runs of other lines in this report */
} Reader;

static Section *find_section(const Reader *reader, const char *title)
{
    g_autofree char *key = reader->report > 1
                               ? g_strdup_printf("%s, report %u", title, reader->report)
                               : g_strdup(title);
    Section *section = g_hash_table_lookup(reader->by_title, key);
    if (!section) {
        section = g_new(Section, 1);
        *section = (Section){.bins = ibf_case_differences_new(),
                             .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                             .title = g_steal_pointer(&key)};
        g_ptr_array_add(reader->sections, section);
        g_hash_table_insert(reader->by_title, section->title, section);
    }
    return section;
}

static void free_section(void *data)
{
    Section *section = data;
    g_ptr_array_unref(section->bins);
    g_hash_table_unref(section->by_name);
    g_free(section->title);
    g_free(section);
}

static IbfCaseValue *find_value(const Reader *reader, const Section *section, const char *name)
{
    IbfCaseDifference *bin = g_hash_table_lookup(section->by_name, name);
    if (!bin) {
        bin = ibf_case_differences_add(section->bins, section->title, name, (IbfCaseValue){0},
                                       (IbfCaseValue){0});
        g_hash_table_insert(section->by_name, bin->bin, bin);
    }
    return reader->is_golden ? &bin->golden : &bin->found;
}

static void set_text(IbfCaseValue *value, const char *text)
{
    g_free(value->text);
    *value = (IbfCaseValue){.kind = IBF_VALUE_TEXT, .text = g_strdup(text)};
}

static void add_line(const Reader *reader, const char *line)
{
    static const char *const parts[] = {"opening lines", "worst path and engine", "selections",
                                        "closing lines"};
    Section *section = find_section(reader, parts[MIN(reader->part, G_N_ELEMENTS(parts) - 1)]);
    g_autofree char *name = g_strdup_printf("line %u", ++section->lines[!reader->is_golden]);
    set_text(find_value(reader, section, name), line);
}

/* Is false for a line that is no row of bins, or that repeats one. */
static bool add_bins(const Reader *reader, const char *line)
{
    const bool is_table = g_str_has_prefix(line, "COMM=");
    g_autofree char *copy = g_strdelimit(g_strdup(line + (is_table ? 5 : 0)), "|", ' ');
    g_autofree char **words = g_new(char *, strlen(copy) + 1);
    const size_t count = ibf_split_words(copy, words, strlen(copy) + 1);
    if (count < 2 || (!is_table && count > 2) || !g_ascii_isdigit(*words[0]))
        return false;
    for (size_t i = 1; i < count; i++) {
        g_autofree char *bin =
            is_table ? g_strdup_printf("%s at %zu hops", words[0], i) : g_strdup(words[0]);
        IbfCaseValue *value = find_value(reader, reader->histogram, bin);
        if (value->kind != IBF_VALUE_ABSENT)
            return false;
        guint64 number;
        if (g_ascii_string_to_unsigned(words[i], 10, 0, INT64_MAX, &number, NULL))
            *value = ibf_case_integer(number);
        else
            set_text(value, words[i]);
    }
    return true;
}

static void read_line(Reader *reader, char *line)
{
    if (g_str_has_prefix(line, "-I- Parsing ") && strchr(line, ':')) {
        reader->report++;
        reader->part = 0;
        char *path = strchr(line, ':') + 1, *slash = strrchr(path, '/');
        if (slash)
            memmove(path, slash + 1, strlen(slash + 1) + 1);
    }
    if (g_str_has_prefix(line, "---- ") && g_str_has_suffix(line + 5, " ----")) {
        line[strlen(line) - 5] = '\0';
        reader->histogram = find_section(reader, line + 5);
        reader->part++;
        return;
    }
    if (*line == '-')
        reader->histogram = NULL;
    if (!reader->histogram) {
        add_line(reader, line);
    } else if (!add_bins(reader, line)) {
        IbfCaseValue *heading = find_value(
            reader, reader->histogram, g_str_has_prefix(line, "PATH DPT") ? "columns" : "heading");
        set_text(heading->text ? find_value(reader, reader->histogram, line) : heading, line);
    }
}

static void read_text(Reader reader, IbfText *text)
{
    for (char *line; (line = ibf_text_line(text));)
        if (*g_strstrip(line))
            read_line(&reader, line);
}

void ibf_stat_diff(GPtrArray *differences, IbfText *golden, IbfText *found)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(free_section);
    g_autoptr(GHashTable) by_title = g_hash_table_new(g_str_hash, g_str_equal);
    read_text((Reader){sections, by_title, .is_golden = true}, golden);
    read_text((Reader){sections, by_title, .is_golden = false}, found);
    for (guint s = 0; s < sections->len; s++) {
        const GPtrArray *bins = ((const Section *)sections->pdata[s])->bins;
        IBF_EACH_POINTER (IbfCaseDifference *, bin, bins) {
            if (bin->golden.kind == bin->found.kind && bin->golden.integer == bin->found.integer &&
                !g_strcmp0(bin->golden.text, bin->found.text))
                continue;
            ibf_case_differences_add(differences, bin->where, bin->bin, bin->golden, bin->found);
            bin->golden.text = bin->found.text = NULL;
        }
    }
}
