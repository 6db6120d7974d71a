/* Tests as rows, and as a batch script. */
#pragma once

#include "analysis/testplan/test.h"
#include "ibsim/base/text/json.h"

/* A row for each IbfTest: "round", "from", "to", "lid", "expected_gbps", "route", and
 * "measured_gbps" left null. */
json_t *ibf_tests_json(const IbfTestBed *bed, const GArray *tests);

/* What stands in "route". */
#define IBF_ROUTE_FORMAT "r%06x"

/* A script for sbatch that runs the tests with ib_write_bw, and fills in their rows. Fails if a
 * server's name cannot be a Slurm node's, or if it is larger than Slurm takes. The caller frees it.
 */
char *ibf_tests_script(const IbfTestBed *bed, const GArray *tests, GError **error);

/* One of so many equal runs of the tests, counted from 0. The caller unrefs it. */
GArray *ibf_tests_shard(const GArray *tests, uint32_t shard, uint32_t shards);
