#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "tcl/engine.h"
#include "tcl/shell/shell.h"

enum {
    STATUS_FINE,
    STATUS_FAULT,
    STATUS_ERROR,
};

static int fail(const GError *error)
{
    g_autofree char *message = ibf_printable(error->message);
    /* A file's problems already start with its name, as editors expect. */
    fprintf(stderr, "%s%s\n", error->code == IBF_ERROR_INPUT ? "" : "ibfab: ", message);
    return STATUS_ERROR;
}

static bool running;

/* OpenMP exits with 1 when it cannot start a thread, which would read as a fault of the fabric. */
static void mend_status(void)
{
    if (running)
        _exit(STATUS_ERROR);
}

/* To be called straight after the printing, while errno still holds the cause of any failure. */
static bool flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "ibfab: cannot write the result: %s\n", g_strerror(errno));
    clearerr(stdout);
    return false;
}

static int print_result(const IbfCall *call, const IbfResult *result)
{
    const IbfRendering rendering = ibf_call_rendering(call);
    if (!ibf_call_writes_file(call))
        cli_print_result(result, rendering);
    if (!flush_output())
        return STATUS_ERROR;
    if (ibf_call_writes_file(call) || ibf_result_omits_findings(result, rendering))
        cli_print_findings(ibf_result_findings(result));
    return ibf_findings_verdict(ibf_result_findings(result)) == IBF_VERDICT_SOUND ? STATUS_FINE
                                                                                  : STATUS_FAULT;
}

static int run_command(const char *name, char **arguments, bool help)
{
    g_autoptr(GError) error = NULL;
    const IbfCommand *command = ibf_command_find(name, &error);
    if (!command)
        return fail(error);
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(IbfContext) context = ibf_context_new(environment);
    g_autoptr(IbfCall) call = ibf_call_new(command, context);
    if (!help && !cli_parse_arguments(command, arguments, call, &help, &error))
        return fail(error);
    if (help) {
        cli_print_help(command);
        return STATUS_FINE;
    }
    ibf_offer_script_engines(context);
    if (!ibf_call_load_engines(call, &error))
        return fail(error);
    cli_progress_start(ibf_context_monitor(context));
    running = atexit(mend_status) == 0;
    g_autoptr(IbfResult) result = ibf_call_run(call, &error);
    running = false;
    cli_progress_finish();
    return result ? print_result(call, result) : fail(error);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        cli_print_overview(stderr);
        return STATUS_ERROR;
    }
    if (!strcmp(argv[1], "shell"))
        return ibf_shell_main(argv + 2);
    if (!strcmp(argv[1], "--version"))
        puts("ibfab " IBF_VERSION);
    else if (!strcmp(argv[1], "--man"))
        cli_print_manual();
    else if (!strcmp(argv[1], "--completion"))
        cli_print_completion();
    else if (!g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, argv[1]))
        return run_command(argv[1], argv + 2, false);
    else if (argc == 2)
        cli_print_overview(stdout);
    else if (!strcmp(argv[2], "shell"))
        return ibf_shell_main((char *[]){"--help", NULL});
    else
        return run_command(argv[2], NULL, true);
    return STATUS_FINE;
}

int main(int argc, char **argv)
{
    cli_exit_when_out_of_memory(STATUS_ERROR);
    const int status = dispatch(argc, argv);
    return flush_output() ? status : STATUS_ERROR;
}
