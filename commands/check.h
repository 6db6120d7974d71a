/* The work of `check`, for commands that have their tables already. */
#pragma once

#include "analysis/check/cures.h"
#include "commands/call/loaded.h"

/* The full check, with its bound and cures, by the options of the loaded fabric's call. The
 * findings go among the loaded fabric's. The caller frees the result. */
IbfCheck *ibf_loaded_full_check(IbfLoaded *loaded, const IbfRouting *routing, IbfCures *cures,
                                GError **error);

/* The same, and then it fills the result as `check` does. */
bool ibf_loaded_check(IbfLoaded *loaded, const IbfRouting *routing, IbfResult *result,
                      GError **error);
