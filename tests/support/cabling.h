/* A fabric's cabling as text, so that tests can compare it. The caller frees each result. */
#pragma once

#include "tests/support/fabrics.h"

/* A sorted line for each link: its two ports' names, and its rate, with "?" if that is assumed. */
char *test_links(const IbfFabric *fabric);

/* The fabric as a file of this format, with a NUL after it. losses may be NULL. */
GBytes *test_written(const IbfFabric *fabric, const char *format, IbfFindings *losses);

/* Written in this format, and read again. */
IbfFabric *test_converted(const IbfFabric *fabric, const char *format);
