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

/* An engine that is a function of the calling program. */
typedef struct {
    /* Fills the tables of the whole fabric, in which each switch has so far only its entries for
     * itself and for what hangs on it. options has its lanes and min_hops. It declines a fabric
     * with IBF_ERROR_ROUTING; IBF_ERROR_INPUT means that the code itself went wrong. */
    bool (*route)(void *data, const IbfFabric *fabric, IbfRouting *routing,
                  const IbfRouteOptions *options, GError **error);
    void *data;
    GDestroyNotify free_data; /* may be NULL */
    const char *summary;      /* data may own it */
    bool one_thread;          /* it runs only on the thread that added it */
} IbfEngineCode;

/* Takes code.data, also on failure. It replaces an added engine of that name, unless that is
 * running. The context keeps the result. */
const IbfEngine *ibf_context_add_engine(IbfContext *context, const char *name, IbfEngineCode code,
                                        GError **error);

/* Fills code from what follows "KIND:". */
typedef bool (*IbfEngineLoader)(const char *argument, IbfEngineCode *code, GError **error);

/* Lets ibf_context_load_engine() take "tcl:FILE", which the library cannot load by itself. */
void ibf_context_set_script_loader(IbfContext *context, IbfEngineLoader loader);

IBF_END_PUBLIC
