#include "ibsim/base/keys.h"

#include <string.h>

enum {
    FEW = 64 /* keys that are quicker to sort by insertion */
};

static void sort_few(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

/* A radix sort over the bytes in which the keys differ. */
void ibf_sort_keys(uint64_t *keys, size_t count)
{
    if (count <= FEW) {
        sort_few(keys, count);
        return;
    }
    uint64_t differ = 0;
    for (size_t i = 0; i < count; i++)
        differ |= keys[i] ^ keys[0];
    g_autofree uint64_t *sorted = g_new(uint64_t, count);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(differ >> shift & 0xFF))
            continue;
        size_t start[257] = {0};
        for (size_t i = 0; i < count; i++)
            start[(keys[i] >> shift & 0xFF) + 1]++;
        for (size_t byte = 1; byte < 256; byte++)
            start[byte] += start[byte - 1];
        for (size_t i = 0; i < count; i++)
            sorted[start[keys[i] >> shift & 0xFF]++] = keys[i];
        memcpy(keys, sorted, count * sizeof *keys);
    }
}

uint32_t *ibf_sets_new(uint32_t count)
{
    uint32_t *sets = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i;
    return sets;
}
