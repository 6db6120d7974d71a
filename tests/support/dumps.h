/* A fabric as the field's tools would print it. The caller frees each result. */
#pragma once

#include "tests/support/fabrics.h"

/* Gives a design the descriptions, system GUIDs and mixed rates that a running fabric has. */
IbfFabric *test_running_fabric(TestShape shape);

char *test_print_ports(const IbfFabric *fabric);
char *test_print_iblinkinfo(const IbfFabric *fabric, bool line_mode);
char *test_print_db_csv(const IbfFabric *fabric);

/* By the library's own writer of this format. `losses` may be NULL. */
char *test_write_dump(const IbfFabric *fabric, const char *format, IbfFindings *losses);
