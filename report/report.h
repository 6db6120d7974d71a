/* The result of `report`, as data and as text. */
#pragma once

#include "analysis/report/report.h"
#include "report/draw/map.h"

json_t *ibf_report_entry_to_json(const IbfReportEntry *entry, const IbfMap *map);

/* routed holds the above for each entry that was not declined; it takes that reference. files are
 * the names of those that were written. */
void ibf_report_to_json(json_t *data, const GPtrArray *entries, json_t *routed,
                        const GPtrArray *files);
void ibf_write_report(GString *out, const GPtrArray *entries, const GPtrArray *files);

/* "sound", "FAULTY", "UNDETERMINED" or "declined". */
const char *ibf_entry_verdict(const IbfEntry *entry);
