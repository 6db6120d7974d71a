/* --model, for the commands that run traffic. */
#pragma once

#include "analysis/flows/traffic.h"
#include "commands/call/call.h"

extern const IbfOption ibf_option_model;

bool ibf_call_model(const IbfCall *call, IbfTrafficModel *model, GError **error);
