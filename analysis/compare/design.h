/* Which generated fabrics suit so many hosts and switches of so many ports? */
#pragma once

#include "analysis/compare/compare.h"

typedef struct {
    uint32_t hosts; /* a design has at least so many, and at most a quarter more */
    uint32_t radix;
    const char *rate;            /* for the generator; NULL: its default */
    const char *const *families; /* ends with NULL; NULL: all */
} IbfRequirements;

typedef struct IbfDesign {
    char *generator;
    bool full_fat_tree;

    /* The search sets these. */
    IbfEntry *entry;                   /* with one pattern */
    double cost;                       /* without prices, the number of switches */
    const struct IbfDesign *beaten_by; /* one that costs no more and carries no less, or NULL */
} IbfDesign;

/* The designs that are worth trying; never an empty list. The caller unrefs it. */
GPtrArray *ibf_design_candidates(const IbfRequirements *wanted, GError **error);

typedef struct {
    /* Builds and routes one design. It may run on several threads at once. */
    IbfEntry *(*evaluate)(void *data, char *generator, IbfFindings *findings, GError **error);
    void *data;
    const char *engine;
    bool keep_beaten;
    unsigned threads;
    IbfMonitor *monitor;
} IbfDesignOptions;

/* All are arrays of IbfDesign, and the first owns them. Start with all zero. */
typedef struct {
    GPtrArray *tried;
    GPtrArray *ranked;         /* by rising cost, then falling throughput, then rising cables */
    GPtrArray *rejected;       /* see ibf_entry_flaw() */
    const IbfDesign *baseline; /* the full fat tree, beaten or not; NULL if it is not offered */
    const char *engine;
} IbfDesigns;

/* Evaluates and ranks the candidates. The result needs clearing even after a failure. */
bool ibf_designs_search(IbfDesigns *designs, const IbfRequirements *wanted,
                        const IbfDesignOptions *options, IbfFindings *findings, GError **error);
void ibf_designs_clear(IbfDesigns *designs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfDesigns, ibf_designs_clear)
