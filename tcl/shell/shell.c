#include "tcl/shell/shell.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tcl/interpreter.h"
#include "tcl/scripts.h"
#include "tcl/shell/prompt.h"

enum {
    STATUS_SCRIPT_ERROR = 1,
    STATUS_USAGE = 2,
    LONGEST_RESULT = 20000, /* characters shown at the prompt */
};

static IbfSession *session;
static Tcl_AsyncHandler canceller;
static bool evaluating;
static volatile sig_atomic_t fatal_signal;

static void print_line(int stream, Tcl_Obj *text)
{
    Tcl_Channel channel = Tcl_GetStdChannel(stream);
    if (!channel)
        return;
    Tcl_WriteObj(channel, text);
    Tcl_WriteChars(channel, "\n", 1);
    Tcl_Flush(channel);
}

static void die(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

/* Tcl calls this between two commands. */
static int cancel(void *data G_GNUC_UNUSED, Tcl_Interp *interp G_GNUC_UNUSED, int code)
{
    if (evaluating)
        Tcl_CancelEval(session->interp, Tcl_NewStringObj("interrupted", -1), NULL,
                       TCL_CANCEL_UNWIND);
    return code;
}

static void interrupt(int number G_GNUC_UNUSED)
{
    ibf_monitor_stop(ibf_context_monitor(session->context), true);
    Tcl_AsyncMark(canceller);
}

/* A call of the library first gets to remove what it has half written. */
static void terminate(int number)
{
    if (fatal_signal || !g_atomic_int_get(&session->depth))
        die(number);
    fatal_signal = number;
    interrupt(number);
}

static void handle_signal(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static int evaluate(Tcl_Obj *script, bool is_file)
{
    if (Tcl_AsyncReady())
        Tcl_AsyncInvoke(NULL, TCL_OK);
    ibf_monitor_stop(ibf_context_monitor(session->context), false);
    evaluating = true;
    const int code = is_file ? Tcl_FSEvalFileEx(session->interp, script, "utf-8")
                             : Tcl_EvalObjEx(session->interp, script, TCL_EVAL_GLOBAL);
    evaluating = false;
    if (fatal_signal)
        die(fatal_signal);
    return code;
}

static int report(int code)
{
    if (code == TCL_OK)
        return 0;
    g_autoptr(Tcl_Obj) options = ibf_tcl_hold(Tcl_GetReturnOptions(session->interp, code));
    Tcl_Obj *trace = ibf_tcl_get(options, "-errorinfo");
    print_line(TCL_STDERR, trace ? trace : Tcl_GetObjResult(session->interp));
    return STATUS_SCRIPT_ERROR;
}

static int refuse(const char *message)
{
    fprintf(stderr, "ibfab: %s\n", message);
    return STATUS_USAGE;
}

static int run_file(const char *path)
{
    const bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (folder || access(path, R_OK) != 0) {
        g_autofree char *message =
            g_strdup_printf("cannot read %s: %s", path, g_strerror(folder ? EISDIR : errno));
        return refuse(message);
    }
    g_autoptr(Tcl_Obj) file = ibf_tcl_hold(ibf_tcl_text(path));
    return report(evaluate(file, true));
}

/* Each command runs as soon as it is whole, so that another program can hold a dialogue. */
static int run_input(void)
{
    for (bool more = true; more;) {
        g_autoptr(Tcl_Obj) command = ibf_tcl_hold(Tcl_NewObj());
        do {
            Tcl_Channel input = Tcl_GetStdChannel(TCL_STDIN);
            more = input && Tcl_GetsObj(input, command) >= 0;
            Tcl_AppendToObj(command, "\n", 1);
        } while (more && !Tcl_CommandComplete(Tcl_GetString(command)));
        const int status = report(evaluate(command, false));
        if (status)
            return status;
    }
    return 0;
}

static void show_result(int code)
{
    g_autoptr(Tcl_Obj) result = ibf_tcl_hold(Tcl_GetObjResult(session->interp));
    const Tcl_Size length = Tcl_GetCharLength(result);
    g_autoptr(Tcl_Obj) shown = ibf_tcl_hold(
        length > LONGEST_RESULT ? Tcl_GetRange(result, 0, LONGEST_RESULT - 1) : result);
    if (length > LONGEST_RESULT)
        Tcl_AppendToObj(shown, " ... (`puts` shows all)", -1);
    if (length)
        print_line(code == TCL_OK ? TCL_STDOUT : TCL_STDERR, shown);
    if (Tcl_GetStdChannel(TCL_STDOUT))
        Tcl_Flush(Tcl_GetStdChannel(TCL_STDOUT));
}

static int run_prompt(void)
{
    g_autoptr(GError) error = NULL;
    if (ibf_source_builtin(session->interp, "help.tcl") != TCL_OK)
        return report(TCL_ERROR);
    Tcl_CreateAlias(session->interp, "help", session->interp, "::ibfab::help", 0, NULL);
    IbfPrompt *prompt = ibf_prompt_new(session->interp, &error);
    if (!prompt)
        return refuse(error->message);
    handle_signal(SIGINT, interrupt);
    puts("ibfab " IBF_VERSION ". `help` lists the commands, Tab completes, Ctrl-D leaves.");
    g_autoptr(GString) command = g_string_new(NULL);
    for (IbfPromptEvent event; (event = ibf_prompt_read(prompt, command)) != IBF_PROMPT_END;) {
        if (event == IBF_PROMPT_LINE && !Tcl_CommandComplete(command->str))
            continue;
        if (event == IBF_PROMPT_LINE) {
            ibf_prompt_remember(prompt, command->str);
            g_autoptr(Tcl_Obj) script = ibf_tcl_hold(ibf_tcl_text(command->str));
            show_result(evaluate(script, false));
        }
        g_string_truncate(command, 0);
    }
    return 0;
}

static void set_variables(const char *script, char **arguments, bool interactive)
{
    Tcl_Interp *interp = session->interp;
    Tcl_Obj *list = ibf_tcl_list();
    for (char **each = arguments; *each; each++)
        ibf_tcl_append(list, ibf_tcl_text(*each));
    Tcl_SetVar2Ex(interp, "argv0", NULL, ibf_tcl_text(script), TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "argv", NULL, list, TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "argc", NULL, ibf_tcl_count(g_strv_length(arguments)), TCL_GLOBAL_ONLY);
    Tcl_SetVar2Ex(interp, "tcl_interactive", NULL, ibf_tcl_count(interactive), TCL_GLOBAL_ONLY);
}

static void print_help(void)
{
    puts(
        "usage: ibfab shell [SCRIPT [ARGUMENT...]]\n\n"
        "Runs a Tcl script that may use the command `ibfab`, and those of ibdmsh. With no SCRIPT,\n"
        "or with -, it reads standard input, at a prompt if that is a terminal.\n"
        "The exit status is the script's own, or 1 after an error that it does not catch.\n\n"
        "Example:\n"
        "  ibfab shell tcl/studies/spine_loss.tcl");
}

int ibf_shell_main(char **arguments)
{
    const char *script = *arguments && strcmp(*arguments, "-") != 0 ? *arguments : NULL;
    if (script && (!strcmp(script, "--help") || !strcmp(script, "-h"))) {
        print_help();
        return 0;
    }
    g_autoptr(GError) error = NULL;
    if (!(session = ibf_interpreter_new(&error)))
        return refuse(error->message);
    const bool interactive = !script && isatty(STDIN_FILENO);
    set_variables(script ? script : "ibfab", arguments + (*arguments != NULL), interactive);
    canceller = Tcl_AsyncCreate(cancel, NULL);
    handle_signal(SIGINT, terminate);
    handle_signal(SIGTERM, terminate);
    handle_signal(SIGHUP, terminate);
    const int status = script ? run_file(script) : interactive ? run_prompt() : run_input();

    /* As in tclsh, a script may have wrapped `exit`. */
    g_autoptr(Tcl_Obj) leave = ibf_tcl_hold(Tcl_ObjPrintf("exit %d", status));
    evaluate(leave, false);
    Tcl_Exit(status);
    return status;
}
