/* Lists of names written short: "U[1-3]:[8-5,1]". */
#pragma once

#include <ibfab/base.h>

enum {
    IBF_MAX_EXPANSION = 1 << 16 /* names from one text */
};

/* Expands each blank-separated word of text, with its last range turning fastest. A range may run
 * downwards, and keeps the width of a start with a leading zero. The caller unrefs the result. */
GPtrArray *ibf_ranges_expand(const char *text, GError **error);

/* The same for Slurm's lists, in which commas part the words too: "gpu[01-16,20],login1". */
GPtrArray *ibf_hostlist_expand(const char *text, GError **error);
