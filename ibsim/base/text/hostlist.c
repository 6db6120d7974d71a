#include "ibsim/base/text/hostlist.h"

#include <string.h>

#include "ibsim/base/text/text.h"

enum {
    MAX_RANGES = 8,   /* in one word */
    MAX_LENGTH = 255, /* of each name that is made */
};

static bool expand(GString *name, const char *rest, unsigned depth, GPtrArray *names,
                   GError **error);

/* item is "7" or "7-1". */
static bool expand_item(GString *name, char *item, const char *rest, unsigned depth,
                        GPtrArray *names, GError **error)
{
    char *dash = strchr(item, '-');
    if (dash)
        *dash = '\0';
    uint32_t first, last;
    if (!ibf_parse_decimal(item, UINT32_MAX, &first) ||
        !ibf_parse_decimal(dash ? dash + 1 : item, UINT32_MAX, &last))
        return ibf_set_error(error, IBF_ERROR_INPUT, "a range holds numbers, as in [1-4,9,8]");
    const int width = item[0] == '0' ? (int)MIN(strlen(item), 10) : 0;
    const size_t length = name->len;
    for (uint32_t number = first;; number = first < last ? number + 1 : number - 1) {
        g_string_append_printf(name, "%0*u", width, number);
        if (!expand(name, rest, depth + 1, names, error))
            return false;
        g_string_truncate(name, length);
        if (number == last)
            return true;
    }
}

static bool expand(GString *name, const char *rest, unsigned depth, GPtrArray *names,
                   GError **error)
{
    const size_t plain = strcspn(rest, "[");
    g_string_append_len(name, rest, (gssize)plain);
    if (name->len > MAX_LENGTH)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a name may have %d bytes", MAX_LENGTH);
    if (!rest[plain]) {
        g_ptr_array_add(names, g_strdup(name->str));
        return names->len <= IBF_MAX_EXPANSION ||
               ibf_set_error(error, IBF_ERROR_LIMIT, "it makes more than %d names",
                             IBF_MAX_EXPANSION);
    }
    const char *open = rest + plain, *close = strchr(open, ']');
    if (!close || close == open + 1)
        return ibf_set_error(error, IBF_ERROR_INPUT, "a range is empty or lacks its ']'");
    if (depth == MAX_RANGES)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a name may have %d ranges", MAX_RANGES);
    g_autofree char *inside = g_strndup(open + 1, (size_t)(close - open - 1));
    g_auto(GStrv) items = g_strsplit(inside, ",", -1);
    for (char **item = items; *item; item++)
        if (!expand_item(name, *item, close + 1, depth, names, error))
            return false;
    return true;
}

GPtrArray *ibf_ranges_expand(const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) name = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", -1);
    for (char **word = words; *word; word++) {
        if (**word && !expand(g_string_truncate(name, 0), *word, 0, names, error)) {
            g_prefix_error(error, "'%.*s': ", MAX_LENGTH, *word);
            return NULL;
        }
    }
    return g_steal_pointer(&names);
}

GPtrArray *ibf_hostlist_expand(const char *text, GError **error)
{
    g_autofree char *words = g_strdup(text);
    bool in_range = false;
    for (char *next = words; *next; next++) {
        in_range = *next == '[' || (in_range && *next != ']');
        if (*next == ',' && !in_range)
            *next = ' ';
    }
    return ibf_ranges_expand(words, error);
}
