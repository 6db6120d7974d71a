/* Help, from the command table. */
#pragma once

#include <ibfab/command.h>

void cli_print_overview(FILE *stream);
void cli_print_help(const IbfCommand *command);
