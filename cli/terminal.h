/* Text for people. A terminal gets colour, unless NO_COLOR is set, and bar charts if its locale is
 * UTF-8. Pipes, files and a terminal with TERM=dumb get neither. */
#pragma once

#include <ibfab/command.h>
#include <stdio.h>

/* On standard output. */
void cli_print_result(const IbfResult *result, IbfRendering rendering);

/* On standard error. */
void cli_print_findings(const IbfFindings *findings);
