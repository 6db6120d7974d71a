/* Measured tests: a plan's CSV filled in, the output of perftest, or the lines of tping. */
#pragma once

#include "analysis/testplan/test.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"

/* Start with the first three set, and the rest zero. It needs clearing even after a failure. */
typedef struct {
    const IbfTestNet *net;
    const char *directory; /* where relative paths start, or NULL */
    bool lids_are_real;    /* they were recorded, so perftest's can be looked up */

    GArray *tests;        /* of IbfTest */
    GArray *not_run;      /* of IbfTest: those that are listed with no result */
    uint32_t unconnected; /* runs of perftest that never met their other host */
    uint32_t rounds;      /* so far; each file's rounds are numbered after those */
    GArray *plan;         /* of IbfTest, by round; NULL until one is read */
    uint32_t next;        /* where in the plan the next round of tping lines starts */
} IbfResults;

void ibf_results_clear(IbfResults *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfResults, ibf_results_clear)

/* The plan that tping lines refer to. */
bool ibf_results_read_plan(IbfResults *results, const char *path, GError **error);

/* A file, recognised by its content, or each file in and below a folder. */
bool ibf_results_read(IbfResults *results, const char *path, GError **error);

/* "tests-not-run" and "tests-unconnected". */
void ibf_results_add_findings(IbfFindings *findings, const IbfResults *results);

/* Fails if the file that -o names is a plan in which results have been filled in. */
bool ibf_results_spare(const char *directory, const char *name, GError **error);

/* Has a plan in CSV anything in the place of its results? */
bool ibf_rows_are_filled(IbfText *text);

/* For results.c. Each reads a whole text and appends to `tests`. The first is false if the text
 * has no header row. */
bool ibf_results_read_rows(IbfResults *results, IbfText *text, GArray *tests, bool as_plan,
                           IbfProblems *problems);
void ibf_results_read_perftest(IbfResults *results, IbfText *text, IbfProblems *problems);
void ibf_results_read_tping(IbfResults *results, IbfText *text, IbfProblems *problems);

/* Reads a whole word as a rate or a time: finite, and not negative. */
bool ibf_parse_amount(const char *word, double *value);
