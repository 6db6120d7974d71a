/* `ibfab shell`. */
#pragma once

/* Takes the words after `shell`, and returns the exit status, unless the script exits. */
int ibf_shell_main(char **arguments);
