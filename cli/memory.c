#include "cli/memory.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t exit_status;

G_GNUC_NORETURN static void give_up(void)
{
    static const char message[] = "ibfab: not enough memory\n";
    G_GNUC_UNUSED const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(exit_status);
}

/* GLib's only fatal errors are for want of memory or threads, and it would dump core. */
static void on_fatal_error(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                           const char *message, void *data G_GNUC_UNUSED)
{
    fprintf(stderr, "ibfab: not enough memory (%s)\n", message);
    _exit(exit_status);
}

/* GLib crashes if it lacks the memory to word its error, and its slices and Tcl abort outright. */
static void on_crash(int number)
{
    if (errno == ENOMEM)
        give_up();
    raise(number);
}

/* jansson would leave out of a result whatever it cannot allocate. */
static void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        give_up();
    return block;
}

void cli_exit_when_out_of_memory(int status)
{
    static const int crashes[] = {SIGABRT, SIGTRAP, SIGSEGV};
    exit_status = status;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
    json_set_alloc_funcs(allocate, free);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++) {
        struct sigaction before; /* a sanitizer keeps its own */
        if (sigaction(crashes[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(crashes[i], &action, NULL);
    }
}
