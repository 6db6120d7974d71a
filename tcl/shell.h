/* `ibfab shell`. */
#pragma once

/* Takes the program's whole command line, and returns its exit status. */
int ibf_shell_main(int argc, char **argv);
