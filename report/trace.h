/* The result of `trace`. */
#pragma once

#include "analysis/path/trace.h"

/* Sets "paths", "steps" and "shared_links" in an object. */
void ibf_trace_to_json(json_t *object, const IbfTrace *trace, const IbfFabric *fabric);

void ibf_write_trace(GString *out, const IbfTrace *trace, const IbfFabric *fabric);
