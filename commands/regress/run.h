/* Running one regression case. */
#pragma once

#include "commands/call/call.h"
#include "commands/regress/cases.h"

/* Fills a row with "name", "status", "message" and "differences". The status is "passed", "failed"
 * or, if the call has --update, "updated". An engine that declines fails the case; an error is for
 * input that cannot be used. */
bool ibf_case_run(const IbfCase *each, const IbfCall *call, const char *folder, json_t *row,
                  GError **error);
