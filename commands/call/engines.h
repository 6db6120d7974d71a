/* What commands know of the engines that users add at run time.
 *
 * Loading one runs code, so only a front does it, for words that the user gave it. A command finds
 * engines by name, and so a file that it reads can never start a program. */
#pragma once

#include <ibfab/command.h>

/* Must one of the engines in this list, which may be NULL, be run on the caller's thread?
 * ibf_call_threads() is then 1. */
bool ibf_context_needs_one_thread(const IbfContext *context, const char *names);

/* For a command that takes engines' names from a file. */
extern const IbfOption ibf_option_load_engine;
