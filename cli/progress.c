#include "cli/progress.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    QUIET_MICROSECONDS = 1000000, /* a short run shows nothing */
    REFRESH_MICROSECONDS = 200000,
    GRACE_SECONDS = 1, /* to stop and tidy up; a run that waits for its input never would */
};

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static IbfMonitor *watched;
static volatile sig_atomic_t received;
static int64_t next_refresh;
static bool shown;

static void show(void *data G_GNUC_UNUSED, const char *stage, uint64_t done, uint64_t total)
{
    const int64_t now = g_get_monotonic_time();
    if (now < next_refresh)
        return;
    next_refresh = now + REFRESH_MICROSECONDS;
    fprintf(stderr, "\r%s: %u%%\033[K", stage, (unsigned)(100 * done / MAX(total, 1)));
    shown = true;
}

static void give_up(int number G_GNUC_UNUSED)
{
    raise(received);
}

static void stop(int number)
{
    received = number;
    signal(SIGALRM, give_up);
    alarm(GRACE_SECONDS);
    ibf_monitor_stop(watched, true);
}

static void handle_signals(void (*handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(signals[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = handler, .sa_flags = (int)SA_RESETHAND};
        sigaction(signals[i], &action, NULL);
    }
}

void cli_progress_start(IbfMonitor *monitor)
{
    watched = monitor;
    next_refresh = g_get_monotonic_time() + QUIET_MICROSECONDS;
    if (isatty(STDERR_FILENO))
        monitor->progress = show;
    handle_signals(stop);
}

void cli_progress_finish(void)
{
    if (shown)
        fputs("\r\033[K", stderr);
    handle_signals(SIG_DFL);
    if (received)
        raise(received);
}
