/* Text for people. A terminal gets colour, unless NO_COLOR is set, and bar charts if its locale is
 * UTF-8. Pipes, files and a terminal with TERM=dumb get neither. */
#pragma once

#include <ibfab/command.h>
#include <stdio.h>

void cli_print_text(FILE *stream, const char *text);

/* The result's text on standard output. One of a fixed format, such as a .stat file, stays plain.
 */
void cli_print_result_text(const IbfResult *result);
