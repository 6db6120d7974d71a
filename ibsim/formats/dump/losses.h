/* What no dump can say of a fabric. */
#pragma once

#include "ibsim/fabric.h"

/* Adds a finding if the fabric has system types, and one if it has labels of its own on plugs. */
void ibf_dump_losses(const IbfFabric *fabric, const char *format, IbfFindings *losses);
