/* The result of `check`. */
#pragma once

#include "analysis/check/check.h"

/* Sets the check's figures as members of an object. */
void ibf_check_describe(json_t *object, const IbfCheck *check, const IbfFabric *fabric);

/* A row for each directed link between switches, the busiest first. */
json_t *ibf_check_links_json(const IbfCheck *check, const IbfFabric *fabric, const IbfGraph *graph);

void ibf_write_check(const json_t *data, GString *out);
