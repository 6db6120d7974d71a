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
const IbfEngine *ibf_context_find_engine(IbfContext *context, const char *name, GError **error);

IBF_END_PUBLIC
