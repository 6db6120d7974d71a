#include "ibsim/base/numbers.h"

static guint hash_number(gconstpointer key)
{
    const uint64_t number = GPOINTER_TO_SIZE(key);
    return (guint)(((number ^ number >> 32) * 0x9E3779B97F4A7C15U) >> 32);
}

GHashTable *ibf_number_table_new(void)
{
    return g_hash_table_new(hash_number, NULL);
}

void ibf_number_index_put(GHashTable *index, uint64_t key, uint32_t id)
{
    g_hash_table_insert(index, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(id + 1));
}

uint32_t ibf_number_index_get(GHashTable *index, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(index, GSIZE_TO_POINTER(key))) - 1;
}
