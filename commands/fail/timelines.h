/* The options of `fail` that replay or draw faults over time. */
#pragma once

#include "commands/call/loaded.h"

extern const IbfOption ibf_option_trace, ibf_option_rates, ibf_option_servers, ibf_option_days,
    ibf_option_repair_days, ibf_option_duration, ibf_option_job_size, ibf_option_takes;

#define IBF_TIMELINE_OPTIONS                                                                       \
    &ibf_option_trace, &ibf_option_rates, &ibf_option_servers, &ibf_option_days,                   \
        &ibf_option_repair_days, &ibf_option_duration, &ibf_option_job_size, &ibf_option_takes

/* Fails if one of them is missing, or is of no use with `mode`, the option that says what fails. */
bool ibf_fail_check_timeline_options(const IbfCall *call, const char *mode, GError **error);
