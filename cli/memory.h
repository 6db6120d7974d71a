/* Running out of memory is an error like any other. */
#pragma once

/* From now on, an allocation that a library cannot do without ends the program with a message and
 * this exit status. */
void cli_exit_when_out_of_memory(int status);
