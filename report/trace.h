/* The result of `trace`. */
#pragma once

#include "analysis/path/trace.h"

/* Sets "paths", "steps" and "shared_links" in an object, for an array of IbfTrace. Paths are
 * numbered from 1. Adds a finding for each that fails and for each link that several share. */
void ibf_traces_describe(json_t *object, const GArray *traces, const IbfFabric *fabric,
                         IbfFindings *findings);

void ibf_write_trace(const json_t *data, GString *out);
