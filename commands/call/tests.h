/* What `testplan` and `locate` share. */
#pragma once

#include "commands/call/loaded.h"
#include "report/testplan.h"

/* Fails if the call's -o would overwrite results. */
bool ibf_call_spare_results(const IbfCall *call, GError **error);

/* Takes the loaded fabric's tables for testing. The caller unrefs them. */
IbfRouting *ibf_loaded_test_net(IbfLoaded *loaded, IbfTestNet *net, GError **error);

/* Sets the rows of the tests as the command's table. With --script, their script is the text, and
 * is set under "script"; one that is larger than Slurm takes is an error. */
bool ibf_result_set_tests(IbfResult *result, const IbfCall *call, const IbfTestNet *net,
                          const GArray *tests, GError **error);
