/* A fabric's cabling as text, so that tests can compare it. The caller frees each result. */
#pragma once

#include "tests/support/fabrics.h"

/* A sorted line for each link: its two ports' names, and its rate, with "?" if that is assumed. */
char *test_links(const IbfFabric *fabric);
