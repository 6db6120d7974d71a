/* What came of regression cases, or of fuzzing an engine. */
#pragma once

#include <ibfab/findings.h>

/* A bin of a histogram, another line of a file, an entry of a table or a figure. */
typedef struct {
    enum {
        IBF_VALUE_ABSENT,
        IBF_VALUE_INTEGER,
        IBF_VALUE_REAL,
        IBF_VALUE_TEXT,
    } kind;
    int64_t integer;
    double real;
    char *text;
} IbfCaseValue;

static inline IbfCaseValue ibf_case_integer(uint64_t integer)
{
    return (IbfCaseValue){.kind = IBF_VALUE_INTEGER, .integer = (int64_t)integer};
}

typedef struct {
    char *where, *bin;
    IbfCaseValue golden, found;
} IbfCaseDifference;

/* An array of IbfCaseDifference that owns them. */
GPtrArray *ibf_case_differences_new(void);

/* Copies where and bin, and takes over the values. */
IbfCaseDifference *ibf_case_differences_add(GPtrArray *differences, const char *where,
                                            const char *bin, IbfCaseValue golden,
                                            IbfCaseValue found);

/* Each outranks those before it. An error is for input that cannot be used. */
typedef enum {
    IBF_CASE_PASSED,
    IBF_CASE_UPDATED,
    IBF_CASE_FAILED,
    IBF_CASE_ERROR,
} IbfCaseStatus;

const char *ibf_case_status_name(IbfCaseStatus status);

/* In fuzzing, a case is one way in which an engine can fail. */
typedef struct {
    char *name;
    IbfCaseStatus status;
    GString *message;
    GPtrArray *differences;

    uint32_t fabrics; /* of those fuzzed, how many fail this way */
    struct {
        uint32_t switches, links, hosts;
        char *topo, *roots; /* the texts of its files */
        char *command;      /* that checks them, once they are saved */
    } smallest;             /* the smallest such fabric that was found */
} IbfCaseResult;

/* Adds a cause to the message. */
void ibf_case_fail(IbfCaseResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef struct {
    GPtrArray *cases;                 /* of IbfCaseResult */
    uint32_t passed, failed, updated; /* cases; in fuzzing, `failed` counts trials */
    const char *engine;               /* that was fuzzed, or NULL */
    uint32_t trials, declined;
} IbfRegress;

IbfRegress *ibf_regress_new(void);
void ibf_regress_free(IbfRegress *regress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfRegress, ibf_regress_free)

/* The case has passed until it is told otherwise. */
IbfCaseResult *ibf_regress_add_case(IbfRegress *regress, const char *name);

/* Counts the cases by their status, and adds a fault if any failed. */
void ibf_regress_count(IbfRegress *regress, IbfFindings *findings);
