/* Setting errors, and gathering those of an input file. */
#pragma once

#include <ibfab/base.h>

/* As ibf_set_error(), for a function that returns a pointer. */
#define ibf_null_error(error, code, ...) (g_set_error(error, IBF_ERROR, code, __VA_ARGS__), NULL)

enum {
    IBF_MAX_PROBLEMS = 50, /* reported for one file; the rest are counted */
};

/* The errors of one file, so that its user sees them all in one run. Start with {.file = name}. */
typedef struct {
    const char *file;
    GArray *entries;
    uint64_t count;
} IbfProblems;

/* Line 0 is for a problem of the whole file. */
void ibf_problems_add(IbfProblems *problems, uint32_t line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds an error's message, and clears the error. */
void ibf_problems_take(IbfProblems *problems, uint32_t line, GError **cause);

/* Is true if there are none. Otherwise it sets error to "file:line: cause" rows, in line order. */
bool ibf_problems_check(const IbfProblems *problems, GError **error);

void ibf_problems_clear(IbfProblems *problems);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfProblems, ibf_problems_clear)
