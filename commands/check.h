/* The work of `check`, for commands that have their tables already. */
#pragma once

#include "analysis/check/check.h"
#include "commands/call/loaded.h"

/* Takes the options of `check` from the subject's call, and fills the result as `check` does. */
bool ibf_subject_check(IbfSubject *subject, const IbfRouting *routing, IbfResult *result,
                       GError **error);

/* The same into any object, with the findings among the subject's. The caller frees the result. */
IbfCheck *ibf_subject_check_new(IbfSubject *subject, const IbfRouting *routing, json_t *data,
                                GError **error);
