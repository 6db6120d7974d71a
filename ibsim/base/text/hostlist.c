#include "ibsim/base/text/hostlist.h"

#include "ibsim/systems/ranges.h"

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
