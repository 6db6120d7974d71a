/* Saying what a format cannot hold. */
#pragma once

#include "ibsim/fabric.h"

/* Adds "WHAT (3 UNITs)", unless the count is 0. */
void ibf_loss(IbfFindings *losses, IbfSeverity severity, const char *what, size_t count,
              const char *unit);

/* For a format without GUIDs, LIDs and descriptions. */
void ibf_lose_identities(const IbfFabric *fabric, IbfFindings *losses);
/* For a dump. Adds a finding if the fabric has system types, and one if it has labels of its own
 * on plugs. */
void ibf_dump_losses(const IbfFabric *fabric, const char *format, IbfFindings *losses);
