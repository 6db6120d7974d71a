/* Engines that users add at run time.
 *
 * Loading one runs code, so only a front does it, for words that the user gave it. A command finds
 * engines by name, and so a file that it reads can never start a program. */
#pragma once

#include <ibfab/command.h>

#include "routing/engine.h"

/* An engine's code. It declines a fabric with IBF_ERROR_ROUTING; IBF_ERROR_INPUT means that the
 * code itself went wrong. */
typedef struct {
    bool (*route)(void *data, const IbfRouteTask *task, GError **error);
    void *data;
    GDestroyNotify free_data;
    const char *summary; /* data may own it */
    bool one_thread;     /* it runs only on the thread that added it */
} IbfEngineCode;

/* Fills code from what follows "KIND:". */
typedef bool (*IbfEngineLoader)(const char *argument, IbfEngineCode *code, GError **error);

bool ibf_load_plugin(const char *path, IbfEngineCode *code, GError **error);
bool ibf_load_program(const char *command_line, IbfEngineCode *code, GError **error);

/* For "tcl:FILE", which the library cannot load by itself. */
void ibf_context_set_script_loader(IbfContext *context, IbfEngineLoader loader);

/* Takes the code, also on failure. It replaces an added engine of that name, unless that is
 * running. */
const IbfEngine *ibf_context_add_engine(IbfContext *context, const char *name, IbfEngineCode code,
                                        GError **error);

/* Must one of the engines in this list, which may be NULL, be run on the caller's thread?
 * ibf_call_threads() is then 1. */
bool ibf_context_needs_one_thread(const IbfContext *context, const char *names);

/* For a command that takes engines' names from a file. */
extern const IbfOption ibf_option_load_engine;

/* For fronts alone. Loads what --load-engine gives, and each "[NAME=]KIND:FILE" in --engine, which
 * it replaces there by its name. */
bool ibf_call_load_engines(IbfCall *call, GError **error);

/* Clears a plane's tables, but for each switch's entries for itself and for what hangs on it. */
void ibf_tables_start(IbfTables *tables, const IbfPlane *plane);
