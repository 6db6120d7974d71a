/* The results of `fail` as data and as text. Each JSON function adds its keys to an object. ar_updn
 * may be NULL. */
#pragma once

#include "analysis/fail/availability.h"
#include "analysis/fail/ranking.h"
#include "analysis/fail/removal.h"
#include "ibsim/base/text/json.h"
#include "report/route.h"
#include "report/verdict.h"

/* name is what the user called the failure. */
void ibf_removal_to_json(json_t *data, const IbfRemoval *removal, const char *name);
void ibf_write_removal(GString *out, const IbfRemoval *removal, const char *name,
                       const IbfArUpdn *ar_updn);

/* Adds "files" and "saved". */
void ibf_saved_tables_to_json(json_t *data, const IbfWrittenTables *written);

/* The plan is what a store keeps in its first line. The whole has the plan too. */
void ibf_sweep_plan_to_json(json_t *data, const IbfFailSweep *sweep);
void ibf_sweep_to_json(json_t *data, const IbfFailSweep *sweep);
void ibf_write_sweep(GString *out, const IbfFailSweep *sweep, const IbfArUpdn *ar_updn);

void ibf_availability_to_json(json_t *data, const IbfAvailability *self);
void ibf_write_availability(GString *out, const IbfAvailability *self, const IbfArUpdn *ar_updn);

/* These two return a new object. */
json_t *ibf_scenario_to_json(const IbfFailSweep *sweep, const IbfScenario *scenario);

/* For a sweep of single parts: its "kind", "parts" and "before", how many were "tried", and the
 * "ranking". A rank has the row of its first scenario, their "count", and the "names" of the first
 * few hundred. */
json_t *ibf_ranking_to_json(const IbfFailSweep *sweep);

/* Those names alone. */
json_t *ibf_rank_names_to_json(const IbfFailSweep *sweep, const IbfHarmRank *rank);
