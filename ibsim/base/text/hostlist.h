/* Slurm's lists of names: "gpu[01-16,20],login1". */
#pragma once

#include <ibfab/base.h>

/* The caller unrefs the names. */
GPtrArray *ibf_hostlist_expand(const char *text, GError **error);
