/* --model, for the commands that run traffic. */
#pragma once

#include "analysis/traffic/traffic.h"
#include "commands/call.h"

extern const IbfOption ibf_option_model;

bool ibf_call_model(const IbfCall *call, IbfTrafficModel *model, GError **error);
