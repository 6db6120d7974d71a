/* What `testplan` and `locate` share. */
#pragma once

#include "analysis/testplan/test.h"
#include "commands/call/loaded.h"

/* Takes the loaded fabric's tables, and describes them in the result. The caller unrefs them. */
IbfRouting *ibf_loaded_test_bed(IbfLoaded *loaded, IbfTestBed *bed, IbfResult *result,
                                GError **error);

/* Sets the rows of the tests under a key, and with --script their script under "script". */
bool ibf_result_set_tests(IbfResult *result, const IbfCall *call, const char *key,
                          const IbfTestBed *bed, const GArray *tests, GError **error);
