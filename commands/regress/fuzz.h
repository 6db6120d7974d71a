/* `regress --fuzz`: an engine on random fabrics. */
#pragma once

#include "commands/call/call.h"

/* Adds a row to the result's "cases" for each way in which an engine can fail. One that did fail
 * has the smallest fabric found that shows it. */
bool ibf_fuzz_engine(const IbfCall *call, IbfResult *result, GError **error);
