/* How often each name occurs, in the order first met. All zero is an empty list. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    char *name;
    uint32_t count;
} IbfNameCount;

typedef struct {
    IbfNameCount *items;
    uint32_t length;
    GHashTable *places; /* by name, which it owns: one more than the index of its item */
} IbfCounts;

void ibf_counts_add(IbfCounts *counts, const char *name);
void ibf_counts_clear(IbfCounts *counts);
