/* Comparing names, and suggesting one for a mistyped word. Letter case is ignored throughout. */
#pragma once

#include <ibfab/base.h>
#include <string.h>

/* A table whose keys are names. */
GHashTable *ibf_name_table_new(GDestroyNotify free_key, GDestroyNotify free_value);

/* The same table as an index: the id stored for a name, or UINT32_MAX. The name is not copied. */
void ibf_name_index_put(GHashTable *index, const char *name, uint32_t id);
uint32_t ibf_name_index_get(GHashTable *index, const char *name);

/* Stores the id unless the name has one. Returns that earlier id, or UINT32_MAX. */
uint32_t ibf_name_index_add(GHashTable *index, const char *name, uint32_t id);
/* The same in every run and on every machine. */
uint64_t ibf_name_hash(const char *name);

static inline bool ibf_name_equal(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static inline bool ibf_name_starts(const char *name, const char *prefix)
{
    return g_ascii_strncasecmp(name, prefix, strlen(prefix)) == 0;
}

/* The lists of these end with NULL. A name that is not there has the place of the NULL. */
unsigned ibf_name_place(const char *name, const char *const *names);
bool ibf_name_starts_any(const char *name, const char *const *prefixes);
static inline bool ibf_name_is_among(const char *name, const char *const *names)
{
    return names[ibf_name_place(name, names)] != NULL;
}

/* The extension has no dot. */
bool ibf_has_extension(const char *path, const char *extension);

/* For sorting an array of names, with the numbers in them by value. Here letter case counts. */
int ibf_name_order(gconstpointer a, gconstpointer b);

/* Start with {.word = typed}, and offer each name that would have been right. */
typedef struct {
    const char *word;
    const char *best;
    size_t distance;
} IbfSuggestion;

typedef struct {
    char text[160];
} IbfHint;

void ibf_suggestion_offer(IbfSuggestion *suggestion, const char *name);

/* "; did you mean 'x'?", or "" if no name was near. */
IbfHint ibf_suggestion_hint(const IbfSuggestion *suggestion);

/* "1 cable", "2 cables", "3 switches". */
IbfHint ibf_counted(size_t count, const char *unit);
