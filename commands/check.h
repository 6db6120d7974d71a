/* The work of `check`, for commands that have their tables already. */
#pragma once

#include "analysis/check/check.h"
#include "commands/call/loaded.h"

/* Takes the options of `check` from the loaded fabric's call, and fills the result as `check` does.
 */
bool ibf_loaded_check(IbfLoaded *loaded, const IbfRouting *routing, IbfResult *result,
                      GError **error);

/* The same into any object, with the findings among the loaded fabric's. The caller frees the
 * result. */
IbfCheck *ibf_loaded_check_new(IbfLoaded *loaded, const IbfRouting *routing, json_t *data,
                               GError **error);
