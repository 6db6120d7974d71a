/* Reading lines from a terminal, with editing, history and completion. */
#pragma once

#include "tcl/values.h"

typedef struct IbfPrompt IbfPrompt;

/* There is one, and it lasts until the program exits, which any command may make it do. Completion
 * calls ::ibfab::offer in the interpreter. */
IbfPrompt *ibf_prompt_new(Tcl_Interp *interp, GError **error);

typedef enum {
    IBF_PROMPT_LINE,
    IBF_PROMPT_INTERRUPTED,
    IBF_PROMPT_END,
} IbfPromptEvent;

/* Appends a line, with its newline, to a command. */
IbfPromptEvent ibf_prompt_read(IbfPrompt *prompt, GString *command);

/* Adds a whole command to the history, and saves that. */
void ibf_prompt_remember(IbfPrompt *prompt, const char *command);
