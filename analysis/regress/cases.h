/* The cases of a regression folder, from its .case and .suite files and its loose fabrics. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    const char *key, *value;
    uint32_t line;
} IbfSetting;

/* A figure of `check` may be at most `bound`, or if relative so many percent over its golden. */
typedef struct {
    const char *figure;
    double bound;
    bool relative;
    uint32_t line;
} IbfLimit;

typedef struct {
    const char *name; /* also the path of its golden files in the folder, less their extension */
    const char *file; /* that defines it, for messages; NULL for a golden file that has no case */
    GArray *settings; /* of IbfSetting: options of `sim`, the fabric first */
    GArray *limits;   /* of IbfLimit */
    bool compares_stat, compares_tables;
} IbfCase;

typedef struct {
    GArray *cases;       /* of IbfCase, in the order of their files' names */
    GStringChunk *texts; /* all that they point to */
} IbfCases;

/* engines, unless NULL, take the place of those that suites name. */
IbfCases *ibf_cases_read(const char *folder, const char *const *engines, GError **error);
void ibf_cases_free(IbfCases *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCases, ibf_cases_free)
