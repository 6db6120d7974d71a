/* Reporting to a monitor, which may be NULL in each call. */
#pragma once

#include <ibfab/monitor.h>

/* Is false once the work should stop. Any thread of a parallel loop may call it. */
bool ibf_monitor_step(IbfMonitor *monitor, const char *stage, uint64_t done, uint64_t total);
