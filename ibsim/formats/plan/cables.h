/* ibdm's .cables: "TYPE NAME PLUG TYPE NAME PLUG" on each line. */
#pragma once

#include "ibsim/formats/plan/plan.h"

/* States the cables of the plan's text. */
void ibf_cables_parse(IbfPlan *plan);
