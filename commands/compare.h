/* What the commands that compare share. */
#pragma once

#include "analysis/compare.h"
#include "commands/model.h"
#include "commands/subject.h"

#define IBF_CRITERIA_OPTIONS                                                                       \
    &ibf_option_prices, &ibf_option_model,                                                         \
        IBF_OPTION(.name = "samples", .type = IBF_OPTION_INTEGER, .value_name = "N",               \
                   .help = "judge a pattern by N of its stages (default: up to 100)", .min = 1,    \
                   .max = 1000000)

extern const IbfOption ibf_option_prices;

/* The options of a comparison, and what they point to. Start with all zero. */
typedef struct {
    IbfCompareOptions options;
    IbfCatalogue *catalogue;
    IbfPrices *prices;
    GPtrArray *patterns;
} IbfCriteria;

/* From --prices, --pattern, --model, --samples, --seed, --partial-planes and --threads. patterns
 * stands in for an absent --pattern, and may be NULL. */
bool ibf_criteria_read(IbfCriteria *criteria, const IbfCall *call, const char *patterns,
                       GError **error);
void ibf_criteria_clear(IbfCriteria *criteria);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfCriteria, ibf_criteria_clear)

/* Appends an entry for each engine, after one for --tables if that is given. The subject must have
 * its LIDs. An engine that declines the fabric still gets an entry, with the reason as "declined".
 * What the subject has found so far, and all that comes up here, is copied to findings with the
 * name of the fabric or the entry before it. */
bool ibf_subject_compare(IbfSubject *subject, char **engines, const IbfCriteria *criteria,
                         json_t *entries, IbfFindings *findings, GError **error);
