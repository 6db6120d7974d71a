#include "ibsim/base/text/names.h"

#include <string.h>

enum {
    LONGEST_SUGGESTED = 128
};

static inline uint8_t fold(char c)
{
    return (uint8_t)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* FNV-1a. Made-up GUIDs come from it, so it must not change. */
uint64_t ibf_name_hash(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *name; name++)
        hash = (hash ^ fold(*name)) * 0x100000001b3U;
    return hash;
}

static guint hash_key(gconstpointer name)
{
    const uint64_t hash = ibf_name_hash(name);
    return (guint)(hash ^ hash >> 32);
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    return strcmp(a, b) == 0 || ibf_name_equal(a, b);
}

GHashTable *ibf_name_table_new(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_key, equal_keys, free_key, free_value);
}

void ibf_name_index_put(GHashTable *index, const char *name, uint32_t id)
{
    g_hash_table_insert(index, (char *)name, GUINT_TO_POINTER(id + 1));
}

uint32_t ibf_name_index_get(GHashTable *index, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(index, name)) - 1;
}

uint32_t ibf_name_index_add(GHashTable *index, const char *name, uint32_t id)
{
    const uint32_t earlier = ibf_name_index_get(index, name);
    if (earlier == UINT32_MAX)
        ibf_name_index_put(index, name, id);
    return earlier;
}

unsigned ibf_name_place(const char *name, const char *const *names)
{
    unsigned place = 0;
    while (names[place] && !ibf_name_equal(name, names[place]))
        place++;
    return place;
}

bool ibf_name_starts_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !ibf_name_starts(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool ibf_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && ibf_name_equal(dot + 1, extension);
}

int ibf_name_order(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Edits between two words, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_SUGGESTED + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            const size_t shifted = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(replaced, shifted);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void ibf_suggestion_offer(IbfSuggestion *suggestion, const char *name)
{
    const size_t typed = strlen(suggestion->word), length = strlen(name);
    const size_t allowed = typed < 6 ? 1 : 2;
    if (length > LONGEST_SUGGESTED || length > typed + allowed || typed > length + allowed)
        return;
    const size_t distance = edit_distance(suggestion->word, typed, name, length);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

IbfHint ibf_suggestion_hint(const IbfSuggestion *suggestion)
{
    IbfHint hint = {""};
    if (suggestion->best)
        g_snprintf(hint.text, sizeof hint.text, "; did you mean '%s'?", suggestion->best);
    return hint;
}

char *ibf_spelling_hint(const char *word, const GPtrArray *names)
{
    IbfSuggestion suggestion = {.word = word};
    for (guint i = 0; i < names->len; i++)
        ibf_suggestion_offer(&suggestion, names->pdata[i]);
    return g_strdup(ibf_suggestion_hint(&suggestion).text);
}

IbfHint ibf_counted(size_t count, const char *unit)
{
    IbfHint words;
    const char *ending = g_str_has_suffix(unit, "ch") ? "es" : "s";
    g_snprintf(words.text, sizeof words.text, "%zu %s%s", count, unit, count == 1 ? "" : ending);
    return words;
}
