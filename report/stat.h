/* The .stat file. */
#pragma once

#include "ibsim/base/text/json.h"

/* One report, from what ibf_stat_to_json() gives. */
void ibf_write_stat(GString *out, const json_t *report);

/* The result of `sim`: each of its "reports". */
void ibf_write_sim(const json_t *data, GString *out);
