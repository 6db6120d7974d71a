/* Traffic as data and as text. */
#pragma once

#include "analysis/flows/traffic.h"
#include "ibsim/base/text/json.h"

/* Sets the keys of `traffic` in an object. options are those of the run, and list its jobs. */
void ibf_traffic_describe(json_t *object, const IbfTraffic *traffic,
                          const IbfTrafficOptions *options, const IbfFabric *fabric);

void ibf_write_traffic(const json_t *data, GString *out);
