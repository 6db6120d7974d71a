#include "analysis/info/counts.h"

void ibf_counts_add(IbfCounts *counts, const char *name)
{
    if (!counts->places)
        counts->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(counts->places, name));
    if (!place) {
        place = ++counts->length;
        counts->items = g_renew(IbfNameCount, counts->items, (size_t)1 << g_bit_storage(place));
        counts->items[place - 1] = (IbfNameCount){g_strdup(name), 0};
        g_hash_table_insert(counts->places, counts->items[place - 1].name, GUINT_TO_POINTER(place));
    }
    counts->items[place - 1].count++;
}

void ibf_counts_clear(IbfCounts *counts)
{
    g_clear_pointer(&counts->places, g_hash_table_unref);
    g_free(counts->items);
}
