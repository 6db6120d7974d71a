/* Planned tests, and what measured ones show. */
#pragma once

#include "analysis/testplan/locate.h"
#include "analysis/testplan/plan.h"
#include "report/verdict.h"

/* A row for each IbfTest: "round", "from", "to", "lid", "expected_gbps", "route", and
 * "measured_gbps" left null. */
json_t *ibf_tests_json(const IbfTestNet *net, const GArray *tests);

/* A script for sbatch that runs the tests with ib_write_bw, and fills in their rows. Fails if a
 * server's name cannot be a Slurm node's. The caller frees it. */
GString *ibf_tests_script(const IbfTestNet *net, const GArray *tests, GError **error);

/* These set the members of an object, but for the rows of the planned or further tests. */
void ibf_test_plan_to_json(json_t *object, const IbfTestPlan *plan, const IbfTestNet *net);
void ibf_diagnosis_to_json(json_t *object, const IbfDiagnosis *diagnosis);

void ibf_write_diagnosis(GString *out, const IbfDiagnosis *diagnosis);
