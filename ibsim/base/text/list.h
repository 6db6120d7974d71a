/* Lists and shares as users type them in an option. */
#pragma once

#include <ibfab/base.h>

/* The items between commas, without the blanks around them; none for "". The caller frees them. */
GStrv ibf_split_list(const char *text);

/* Reads "I/N", the Ith of N shards, with N up to most. index counts from 0. */
bool ibf_parse_shard(const char *text, uint32_t most, uint32_t *index, uint32_t *count,
                     GError **error);
