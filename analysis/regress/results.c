#include "analysis/regress/results.h"

#include "ibsim/base/arrays.h"

static void free_difference(void *data)
{
    IbfCaseDifference *difference = data;
    g_free(difference->where);
    g_free(difference->bin);
    g_free(difference->golden.text);
    g_free(difference->found.text);
    g_free(difference);
}

GPtrArray *ibf_case_differences_new(void)
{
    return g_ptr_array_new_with_free_func(free_difference);
}

IbfCaseDifference *ibf_case_differences_add(GPtrArray *differences, const char *where,
                                            const char *bin, IbfCaseValue golden,
                                            IbfCaseValue found)
{
    IbfCaseDifference *difference = g_new(IbfCaseDifference, 1);
    *difference = (IbfCaseDifference){g_strdup(where), g_strdup(bin), golden, found};
    g_ptr_array_add(differences, difference);
    return difference;
}

const char *ibf_case_status_name(IbfCaseStatus status)
{
    return (const char *[]){"passed", "updated", "failed", "error"}[status];
}

void ibf_case_fail(IbfCaseResult *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(result->message, result->message->len ? "; " : "");
    g_string_append_vprintf(result->message, format, arguments);
    va_end(arguments);
    result->status = IBF_CASE_FAILED;
}

static void free_case(void *data)
{
    IbfCaseResult *result = data;
    g_free(result->name);
    g_string_free(result->message, TRUE);
    g_ptr_array_unref(result->differences);
    g_free(result->smallest.topo);
    g_free(result->smallest.roots);
    g_free(result->smallest.command);
    g_free(result);
}

IbfRegress *ibf_regress_new(void)
{
    IbfRegress *regress = g_new0(IbfRegress, 1);
    regress->cases = g_ptr_array_new_with_free_func(free_case);
    return regress;
}

void ibf_regress_free(IbfRegress *regress)
{
    g_ptr_array_unref(regress->cases);
    g_free(regress);
}

IbfCaseResult *ibf_regress_add_case(IbfRegress *regress, const char *name)
{
    IbfCaseResult *result = g_new(IbfCaseResult, 1);
    *result = (IbfCaseResult){.name = g_strdup(name),
                              .message = g_string_new(NULL),
                              .differences = ibf_case_differences_new()};
    g_ptr_array_add(regress->cases, result);
    return result;
}

void ibf_regress_count(IbfRegress *regress, IbfFindings *findings)
{
    IBF_EACH_POINTER (const IbfCaseResult *, each, regress->cases) {
        regress->passed += each->status == IBF_CASE_PASSED;
        regress->failed += each->status == IBF_CASE_FAILED;
        regress->updated += each->status == IBF_CASE_UPDATED;
    }
    if (regress->failed)
        ibf_findings_add(findings, IBF_SEVERITY_FAULT, "regression", "%u of %u cases failed",
                         regress->failed, regress->cases->len);
}
