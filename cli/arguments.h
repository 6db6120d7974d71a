/* From a command line to a call. */
#pragma once

#include <ibfab/command.h>

/* arguments follows the command's name, and ends with NULL. *help is set if --help is among them.
 */
bool cli_parse_arguments(const IbfCommand *command, char **arguments, IbfCall *call, bool *help,
                         GError **error);
