#pragma once

#include "ibsim/formats/format.h"

/* Writes what ibnetdiscover would print, which is also a net file for ibsim. */
bool ibf_ibnetdiscover_write(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                             GError **error);
