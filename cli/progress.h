/* A line of progress on a terminal, and stopping on a signal. */
#pragma once

#include <ibfab/monitor.h>

/* The first SIGINT, SIGTERM or SIGHUP stops the monitor's work, so that it can tidy up. */
void cli_progress_start(IbfMonitor *monitor);

/* Erases the line. If a signal came, the program now ends by it. */
void cli_progress_finish(void);
