#include "ibsim/systems/config.h"

#include <string.h>

#include "ibsim/base/text/names.h"

enum {
    MAX_LENGTH = 8192,
    MAX_MODIFIERS = 1 << 16,
};

static void free_modifier(void *data)
{
    IbfModifier *modifier = data;
    g_free(modifier->path);
    g_free(modifier->value);
    g_free(modifier);
}

GHashTable *ibf_modifiers_new(void)
{
    return ibf_name_table_new(NULL, free_modifier);
}

bool ibf_modifier_removes(const IbfModifier *modifier)
{
    return ibf_name_equal(modifier->value, "R") || ibf_name_equal(modifier->value, "X") ||
           ibf_name_equal(modifier->value, "Removed");
}

static bool same_effect(const IbfModifier *a, const IbfModifier *b)
{
    return ibf_name_equal(a->value, b->value) ||
           (ibf_modifier_removes(a) && ibf_modifier_removes(b));
}

/* Takes the next word, and the blanks after it. */
static char *take_word(const char **text)
{
    const size_t length = strcspn(*text, " \t,;=");
    char *word = g_strndup(*text, length);
    *text += length + strspn(*text + length, " \t");
    return word;
}

static bool parse_items(GHashTable *items, const char *prefix, const char *text, GError **error)
{
    while (*(text += strspn(text, " \t,;"))) {
        g_autofree char *part = take_word(&text);
        const bool assigned = *text == '=';
        text += assigned ? 1 + strspn(text + 1, " \t") : 0;
        g_autofree char *value = take_word(&text);
        if (!*part || !assigned || !*value)
            return ibf_set_error(error, IBF_ERROR_INPUT, "CFG: expected 'BOARD=MODIFIER' at '%s'",
                                 part);
        IbfModifier *modifier = g_new(IbfModifier, 1);
        *modifier = (IbfModifier){g_strconcat(prefix, part, NULL), g_steal_pointer(&value), false};
        const IbfModifier *earlier = g_hash_table_lookup(items, modifier->path);
        const bool clash = earlier && !same_effect(earlier, modifier);
        g_hash_table_replace(items, modifier->path, modifier);
        if (clash)
            return ibf_set_error(error, IBF_ERROR_INPUT, "CFG: '%s' has two different modifiers",
                                 part);
    }
    return true;
}

static gboolean move_if_new(void *path, void *modifier, void *modifiers)
{
    return !g_hash_table_contains(modifiers, path) &&
           g_hash_table_insert(modifiers, path, modifier);
}

bool ibf_modifiers_add(GHashTable *modifiers, const char *prefix, const char *config,
                       GError **error)
{
    if (config && strnlen(config, MAX_LENGTH + 1) > MAX_LENGTH)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a CFG may have at most %d bytes", MAX_LENGTH);
    if (g_hash_table_size(modifiers) > MAX_MODIFIERS)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a system may have at most %d modifiers",
                             MAX_MODIFIERS);
    g_autoptr(GHashTable) items = ibf_modifiers_new();
    if (!parse_items(items, prefix, config, error))
        return false;
    g_hash_table_foreach_steal(items, move_if_new, modifiers);
    return true;
}

static gboolean lacks_twin(void *path, void *modifier, void *others)
{
    const IbfModifier *twin = g_hash_table_lookup(others, path);
    return !twin || !same_effect(modifier, twin);
}

bool ibf_configs_equal(const char *a, const char *b)
{
    g_autoptr(GHashTable) first = ibf_modifiers_new();
    g_autoptr(GHashTable) second = ibf_modifiers_new();
    return parse_items(first, "", a, NULL) && parse_items(second, "", b, NULL) &&
           g_hash_table_size(first) == g_hash_table_size(second) &&
           !g_hash_table_find(first, lacks_twin, second);
}

char *ibf_config_tidy(const char *config)
{
    g_autoptr(GHashTable) items = ibf_modifiers_new();
    parse_items(items, "", config, NULL);
    guint count;
    g_autofree void **paths = g_hash_table_get_keys_as_array(items, &count);
    qsort(paths, count, sizeof *paths, ibf_name_order);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const IbfModifier *item = g_hash_table_lookup(items, paths[i]);
        g_string_append_printf(text, "%s%s=%s", i ? "," : "", item->path,
                               ibf_modifier_removes(item) ? "R" : item->value);
    }
    return g_string_free(text, FALSE);
}
