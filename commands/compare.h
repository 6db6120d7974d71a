/* What the commands that compare share. */
#pragma once

#include "analysis/compare/compare.h"
#include "commands/call/loaded.h"
#include "commands/call/model.h"

#define IBF_CRITERIA_OPTIONS                                                                       \
    &ibf_option_prices, &ibf_option_model,                                                         \
        IBF_OPTION(.name = "samples", .type = IBF_OPTION_INTEGER, .value_name = "N",               \
                   .help = "judge a pattern by N of its stages (default: up to 100)", .min = 1,    \
                   .max = 1000000)

/* With those, what ibf_call_compare() reads besides its fabrics and engines. */
#define IBF_COMPARING_OPTIONS                                                                      \
    IBF_CRITERIA_OPTIONS, IBF_READING_OPTIONS, &ibf_option_sm, &ibf_option_lmc,                    \
        IBF_ROUTING_OPTIONS, &ibf_option_partial_planes

extern const IbfOption ibf_option_fabrics;
extern const IbfOption ibf_option_prices;

/* For a command that wants more of each fabric and routing than their figures. What these add to
 * the loaded fabric's findings counts as the fabric's, or the entry's. */
typedef struct {
    bool (*see_fabric)(void *data, IbfLoaded *loaded, GError **error);
    /* Takes the place of ibf_compare_routing(). */
    bool (*see_routing)(void *data, IbfLoaded *loaded, const IbfRouting *routing, IbfEntry *entry,
                        const IbfCompareOptions *options, GError **error);
    void *data;
} IbfObserver;

/* The options of a comparison, and what they point to. Start with all zero. */
typedef struct {
    IbfCompareOptions options;
    IbfCatalogue *catalogue;
    IbfPrices *prices;
    GPtrArray *patterns;
    const IbfObserver *observer; /* may be NULL */
} IbfCriteria;

/* From --prices, --pattern, --model, --samples, --seed, --partial-planes and --threads. patterns
 * stands in for an absent --pattern, and may be NULL. */
bool ibf_criteria_read(IbfCriteria *criteria, const IbfCall *call, const char *patterns,
                       GError **error);
void ibf_criteria_clear(IbfCriteria *criteria);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfCriteria, ibf_criteria_clear)

/* Appends an entry for each engine, after one for --tables if that is given. The loaded fabric must
 * have its LIDs. An engine that declines the fabric still gets an entry, with the
 * reason. What the loaded fabric has found so far, and all that comes up here, is copied to
 * findings with the name of the fabric or the entry before it. */
bool ibf_loaded_compare(IbfLoaded *loaded, char **engines, const IbfCriteria *criteria,
                        GPtrArray *entries, IbfFindings *findings, GError **error);

/* The same for each "fabric" argument, with the engines of --engine or else of the fallback list.
 * It fails if all decline. */
bool ibf_call_compare(const IbfCall *call, const IbfCriteria *criteria, const char *fallback,
                      GPtrArray *entries, IbfFindings *findings, GError **error);
