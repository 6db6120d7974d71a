/* --model, for the commands that run traffic. */
#pragma once

#include <ibfab/traffic.h>

#include "commands/call/call.h"

extern const IbfOption ibf_option_model;

bool ibf_call_model(const IbfCall *call, IbfTrafficModel *model, GError **error);
