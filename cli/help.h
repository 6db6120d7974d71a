/* Help, from the command table. */
#pragma once

#include <ibfab/command.h>

void cli_print_overview(FILE *stream);
void cli_print_help(const IbfCommand *command);

/* "ibfab sim FABRIC [OPTION...]" and "-o, --output FILE". The caller frees either. */
char *cli_usage(const IbfCommand *command);
char *cli_option_form(const IbfOption *option);
