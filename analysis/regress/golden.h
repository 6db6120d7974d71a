/* Comparing what a case gives with its golden files, and updating them. A difference fails the
 * case. These functions return false only for input that cannot be used. */
#pragma once

#include "analysis/regress/cases.h"
#include "analysis/regress/results.h"
#include "ibsim/base/files/inputs.h"
#include "ibsim/routing.h"

/* One case while it runs. */
typedef struct {
    const IbfCase *definition;
    const char *folder;
    bool update; /* write the golden files that differ or are missing, and do not fail for them */
    IbfInputs *inputs;
    IbfCaseResult *result;
} IbfCaseRun;

/* The path of one of the case's golden files. The caller frees it. */
char *ibf_golden_path(const IbfCaseRun *run, const char *extension);

/* A file that is missing fails the case or, for an update, gets its folder made. */
bool ibf_golden_prepare(const IbfCaseRun *run, const char *path, bool *exists, GError **error);

/* Compares the text of a .stat file. */
bool ibf_golden_compare_stat(const IbfCaseRun *run, const char *text, GError **error);

/* Compares every entry of the forwarding tables. */
bool ibf_golden_compare_tables(const IbfCaseRun *run, const IbfFabric *fabric,
                               const IbfRouting *routing, GError **error);
