/* A plan for ibdm 1.5.7, which knows no type and no rate later than QDR. */
#pragma once

#include <stdio.h>

#include "ibsim/formats/write.h"

#include "ibsim/formats/plan/boxes.h"
#include "ibsim/systems/catalogue.h"

/* Adds a note if ibdm 1.5.7 could not load these boxes as they are. */
void ibf_ibdm_advise(const IbfBoxes *boxes, IbfFindings *losses);

/* Writes a .topo whose types are all defined by the .ibnl files that it puts in folder. */
bool ibf_ibdm_write(const IbfFabric *fabric, const IbfWriteOptions *options, FILE *stream,
                    IbfFindings *losses, GError **error);
