/* Hash tables whose keys are 64-bit numbers, such as GUIDs. */
#pragma once

#include <ibfab/base.h>

/* The key is held in the pointer: GSIZE_TO_POINTER(number). */
GHashTable *ibf_number_table_new(void);

/* The same table as an index: the id stored for a number, or UINT32_MAX. */
void ibf_number_index_put(GHashTable *index, uint64_t key, uint32_t id);
uint32_t ibf_number_index_get(GHashTable *index, uint64_t key);

/* Stores the id unless the number has one. Returns that earlier id, or UINT32_MAX. */
static inline uint32_t ibf_number_index_add(GHashTable *index, uint64_t key, uint32_t id)
{
    const uint32_t earlier = ibf_number_index_get(index, key);
    if (earlier == UINT32_MAX)
        ibf_number_index_put(index, key, id);
    return earlier;
}
