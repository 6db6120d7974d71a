#include "ibsim/base/monitor.h"

#include <omp.h>

void ibf_monitor_stop(IbfMonitor *monitor, bool stop)
{
    g_atomic_int_set(&monitor->stop, stop);
}

static bool on_callers_thread(void)
{
    for (int level = omp_get_level(); level > 0; level--)
        if (omp_get_ancestor_thread_num(level) != 0)
            return false;
    return true;
}

bool ibf_monitor_step(IbfMonitor *monitor, const char *stage, uint64_t done, uint64_t total)
{
    if (monitor && monitor->progress && on_callers_thread())
        monitor->progress(monitor->data, stage, done, total);
    return ibf_monitor_check(monitor, NULL);
}

bool ibf_monitor_check(const IbfMonitor *monitor, GError **error)
{
    if (monitor && g_atomic_int_get(&monitor->stop))
        return ibf_set_error(error, IBF_ERROR_STOPPED, "interrupted");
    return true;
}
