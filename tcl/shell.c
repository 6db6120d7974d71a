#include "tcl/shell.h"

#include <tcl.h>

int ibf_shell_main(int argc, char **argv)
{
    argv[1] = argv[0];
    Tcl_Main(argc - 1, argv + 1, Tcl_Init);
    return 0;
}
