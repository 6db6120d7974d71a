/* The man page and the shell's completion, both made from the command table. */
#pragma once

void cli_print_manual(void);

/* For bash, and for zsh after `bashcompinit`. */
void cli_print_completion(void);
