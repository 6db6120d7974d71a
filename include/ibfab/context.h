/* What a program's commands share: system types, engines and a monitor. One thread at a time may
 * use a context. */
#pragma once

#include <ibfab/catalogue.h>
#include <ibfab/routing.h>

IBF_BEGIN_PUBLIC

typedef struct IbfContext IbfContext;

/* environment is a list as g_get_environ() returns, and is copied. With NULL, the context has the
 * built-in system types alone. */
IbfContext *ibf_context_new(char **environment);
void ibf_context_free(IbfContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfContext, ibf_context_free)

/* The context keeps these. */
IbfCatalogue *ibf_context_catalogue(IbfContext *context);
IbfMonitor *ibf_context_monitor(IbfContext *context);

/* A built-in engine, or one that has been loaded. It never loads one, so the name may come from any
 * file. The context keeps the result. */
const IbfEngine *ibf_context_find_engine(IbfContext *context, const char *name, GError **error);

/* The built-in engines and then the loaded ones; NULL past the last. */
const IbfEngine *ibf_context_engine_at(const IbfContext *context, unsigned index);

/* Loads "plugin:FILE" or "exec:PROGRAM ARGUMENT...", under the file's name or under the one that a
 * leading "NAME=" gives. It replaces a loaded engine of that name. This runs code: pass only what
 * the user has typed, never what a data file says. The context keeps the result. */
const IbfEngine *ibf_context_load_engine(IbfContext *context, const char *source, GError **error);

IBF_END_PUBLIC
