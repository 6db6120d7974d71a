/* Saying what a format cannot hold. */
#pragma once

#include "ibsim/fabric.h"

/* Adds "WHAT (3 UNITs)", unless the count is 0. */
void ibf_loss(IbfFindings *losses, IbfSeverity severity, const char *what, size_t count,
              const char *unit);

/* For a format without GUIDs, LIDs and descriptions. */
void ibf_lose_identities(const IbfFabric *fabric, IbfFindings *losses);
