/* Following a long call, and stopping it. */
#pragma once

#include <ibfab/base.h>

IBF_BEGIN_PUBLIC

/* The caller owns it. All zero is a monitor that does nothing. */
typedef struct {
    /* Called often, and only on the thread that made the call. May be NULL. */
    void (*progress)(void *data, const char *stage, uint64_t done, uint64_t total);
    void *data;
    int stop; /* see ibf_monitor_stop() */
} IbfMonitor;

/* Makes calls fail soon with IBF_ERROR_STOPPED, until it is set back. Safe in a signal handler. */
void ibf_monitor_stop(IbfMonitor *monitor, bool stop);

/* Fails with IBF_ERROR_STOPPED if the work should stop. monitor may be NULL. */
bool ibf_monitor_check(const IbfMonitor *monitor, GError **error);

IBF_END_PUBLIC
