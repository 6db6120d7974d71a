#include "tcl/shell/prompt.h"

#include <dlfcn.h>
#include <errno.h>
#include <histedit.h>
#include <stdio.h>

enum {
    HISTORY_SIZE = 1000,
};

/* libedit is loaded only here, so that every other command starts sooner. */
#define EDIT_FUNCTIONS(X) X(el_init) X(el_set) X(el_source) X(el_gets) X(el_line) X(el_insertstr)
#define HISTORY_FUNCTIONS(X) X(history_init) X(history)
#define DECLARE(name) __typeof__ (&(name))(name);

struct IbfPrompt {
    EDIT_FUNCTIONS(DECLARE)
    HISTORY_FUNCTIONS(DECLARE)
    Tcl_Interp *interp;
    EditLine *editor;
    History *past;
    char *history_path; /* NULL: not kept */
    const char *text;
    bool abandoned;
};

/* libedit passes its callbacks the editor alone, and asking it for more needs its functions. */
static IbfPrompt *active;

static const char *prompt_text(EditLine *editor G_GNUC_UNUSED)
{
    return active->text;
}

static unsigned char complete(EditLine *editor, int key G_GNUC_UNUSED)
{
    const LineInfo *line = active->el_line(editor);
    g_autoptr(Tcl_Obj) words = ibf_tcl_hold(ibf_tcl_text("::ibfab::offer"));
    ibf_tcl_append(
        words, ibf_tcl_take_text(g_strndup(line->buffer, (gsize)(line->cursor - line->buffer))));
    Tcl_Size count;
    Tcl_Obj **parts;
    if (Tcl_EvalObjEx(active->interp, words, TCL_EVAL_GLOBAL) != TCL_OK ||
        !ibf_tcl_read_list(Tcl_GetObjResult(active->interp), &count, &parts, NULL) || count != 2)
        return CC_ERROR;
    g_autofree char *rest = ibf_tcl_utf8(parts[0]);
    g_autofree char *choices = ibf_tcl_utf8(parts[1]);
    if (*rest)
        return active->el_insertstr(editor, rest) == 0 ? CC_REFRESH : CC_ERROR;
    if (!*choices)
        return CC_ERROR;
    printf("\n%s\n", choices);
    return CC_REDISPLAY;
}

static unsigned char abandon(EditLine *editor G_GNUC_UNUSED, int key G_GNUC_UNUSED)
{
    active->abandoned = true;
    return CC_NEWLINE;
}

static char *find_history(void)
{
    const char *chosen = g_getenv("IBFAB_HISTORY");
    if (chosen)
        return *chosen ? g_strdup(chosen) : NULL;
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "ibfab", NULL);
    return g_mkdir_with_parents(folder, 0700) == 0 ? g_build_filename(folder, "history", NULL)
                                                   : NULL;
}

static bool load_functions(IbfPrompt *prompt, GError **error)
{
    void *library = dlopen(IBF_EDIT_LIBRARY, RTLD_LAZY);
#define FIND(name) &&(prompt->name = dlsym(library, #name))
    return (library EDIT_FUNCTIONS(FIND) HISTORY_FUNCTIONS(FIND)) ||
           ibf_set_error(error, IBF_ERROR_IO, "cannot load libedit: %s", dlerror());
}

IbfPrompt *ibf_prompt_new(Tcl_Interp *interp, GError **error)
{
    g_autofree IbfPrompt *prompt = g_new0(IbfPrompt, 1);
    if (!load_functions(prompt, error))
        return NULL;
    prompt->interp = interp;
    prompt->editor = prompt->el_init("ibfab", stdin, stdout, stderr);
    prompt->past = prompt->history_init();
    prompt->history_path = find_history();
    HistEvent event;
    prompt->history(prompt->past, &event, H_SETSIZE, HISTORY_SIZE);
    prompt->history(prompt->past, &event, H_SETUNIQUE, 1);
    if (prompt->history_path)
        prompt->history(prompt->past, &event, H_LOAD, prompt->history_path);
    prompt->el_set(prompt->editor, EL_HIST, prompt->history, prompt->past);
    prompt->el_set(prompt->editor, EL_PROMPT, prompt_text);
    prompt->el_set(prompt->editor, EL_EDITOR, "emacs");
    prompt->el_set(prompt->editor, EL_SIGNAL, 1);
    prompt->el_set(prompt->editor, EL_ADDFN, "complete", "Complete a word", complete);
    prompt->el_set(prompt->editor, EL_BIND, "^I", "complete", NULL);
    prompt->el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    /* As a key, Ctrl-C cannot slip in between two reads, as a signal can. */
    prompt->el_set(prompt->editor, EL_SETTY, "-d", "-intr", NULL);
    prompt->el_set(prompt->editor, EL_ADDFN, "abandon", "Drop the command", abandon);
    prompt->el_set(prompt->editor, EL_BIND, "^C", "abandon", NULL);
    prompt->el_source(prompt->editor, NULL);
    return active = g_steal_pointer(&prompt);
}

IbfPromptEvent ibf_prompt_read(IbfPrompt *prompt, GString *command)
{
    prompt->text = command->len ? "     > " : "ibfab> ";
    prompt->abandoned = false;
    /* Left to itself, libedit sets the terminal up only after it has shown the prompt. */
    prompt->el_set(prompt->editor, EL_PREP_TERM, 1);
    int count;
    const char *line = prompt->el_gets(prompt->editor, &count);
    if (line && !prompt->abandoned) {
        g_string_append(command, line);
        return IBF_PROMPT_LINE;
    }
    const bool interrupted = prompt->abandoned || (count < 0 && errno == EINTR);
    putchar('\n');
    fflush(stdout);
    return interrupted ? IBF_PROMPT_INTERRUPTED : IBF_PROMPT_END;
}

void ibf_prompt_remember(IbfPrompt *prompt, const char *command)
{
    g_autofree char *entry = g_strchomp(g_strdup(command));
    HistEvent event;
    if (*entry)
        prompt->history(prompt->past, &event, H_ENTER, entry);
    if (*entry && prompt->history_path)
        prompt->history(prompt->past, &event, H_SAVE, prompt->history_path);
}
