/* What a report finds out about one fabric under one routing, beyond a comparison's figures. */
#pragma once

#include "analysis/check/cures.h"
#include "analysis/compare/compare.h"
#include "analysis/fail/ranking.h"

typedef struct {
    uint64_t value, count;
} IbfBin;

/* Start with the first three, which it borrows, and the rest zero. It owns all else. */
typedef struct {
    const IbfEntry *compared;
    const IbfFabric *fabric;
    const IbfRouting *routing;
    char *title;
    IbfCheck *check; /* with its bound */
    IbfCures cures;
    IbfFindings *findings; /* of the fabric and of the routing */

    /* ibf_report_entry_measure() sets these. */
    IbfStat *stat;
    uint64_t *load;     /* by port */
    GArray *link_loads; /* of IbfBin: how many directed links have each load */
    GPtrArray *sweeps;  /* of IbfFailSweep; empty until failures are tried */
    IbfFailStudy *study;
} IbfReportEntry;

/* The entry must have its check, and the options their sm. */
bool ibf_report_entry_measure(IbfReportEntry *entry, const IbfCompareOptions *options,
                              GError **error);

/* After that, this adds a sweep for each kind that the fabric has. kinds has a bit for each
 * IbfPartKind. Unless `all` is set, a large fabric has only its busiest parts tried. */
bool ibf_report_entry_try_failures(IbfReportEntry *entry, const IbfFailOptions *options,
                                   unsigned kinds, bool all, GError **error);

void ibf_report_entry_clear(IbfReportEntry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfReportEntry, ibf_report_entry_clear)
