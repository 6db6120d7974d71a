/* Writing ibdm's .topo. */
#pragma once

#include <stdio.h>

#include "ibsim/formats/plan/boxes.h"

void ibf_topo_write_boxes(const IbfBoxes *boxes, FILE *stream, IbfFindings *losses);
