/* The ranking of single failures in a report. */
#pragma once

#include "analysis/check/check.h"
#include "commands/call/loaded.h"

/* Reads --each as a bit for each IbfPartKind. Without it they are links and switches. */
bool ibf_call_part_kinds(const IbfCall *call, unsigned *kinds, GError **error);

/* Sets "failures" in the entry: a ranking (see report/page/ranking.h) for each kind that the fabric
 * has. Without --each, a large fabric has only its busiest parts tried. */
bool ibf_loaded_rank_failures(IbfLoaded *loaded, const IbfRouting *routing, const IbfCheck *check,
                              unsigned kinds, json_t *entry, GError **error);
