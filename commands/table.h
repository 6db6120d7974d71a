/* The commands. A new one is one file, a line here and a row in table.c. */
#pragma once

#include "commands/call/call.h"
#include "commands/call/options.h"

extern const IbfCommand ibf_command_sim;
extern const IbfCommand ibf_command_info;
extern const IbfCommand ibf_command_check;
extern const IbfCommand ibf_command_trace;
extern const IbfCommand ibf_command_route;
extern const IbfCommand ibf_command_traffic;
extern const IbfCommand ibf_command_fail;
extern const IbfCommand ibf_command_compare;
extern const IbfCommand ibf_command_design;
extern const IbfCommand ibf_command_diff;
extern const IbfCommand ibf_command_health;
extern const IbfCommand ibf_command_testplan;
extern const IbfCommand ibf_command_locate;
extern const IbfCommand ibf_command_convert;
extern const IbfCommand ibf_command_report;
extern const IbfCommand ibf_command_regress;
extern const IbfCommand ibf_command_ibdmchk;
extern const IbfCommand ibf_command_ibdmtr;
extern const IbfCommand ibf_command_ibtopodiff;
