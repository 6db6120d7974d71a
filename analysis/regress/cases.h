/* The cases of a regression folder, from its .case and .suite files and its loose fabrics. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    char *key, *value;
    uint32_t line;
} IbfSetting;

/* A figure of `check` may be at most `bound`, or if relative so many percent over its golden. */
typedef struct {
    char *figure;
    double bound;
    bool relative;
    uint32_t line;
} IbfLimit;

typedef struct {
    char *name;       /* also the path of its golden files in the folder, less their extension */
    char *file;       /* that defines it, for messages; NULL for a golden file that has no case */
    GArray *settings; /* of IbfSetting: options of `sim` */
    GArray *limits;   /* of IbfLimit */
    bool compares_stat, compares_tables;
} IbfCase;

/* An array of IbfCase, in the order of their files' names. engines, unless NULL, take the place of
 * those that suites name. */
GArray *ibf_cases_read(const char *folder, const char *const *engines, GError **error);
