#include <ibfab/context.h>

struct IbfContext {
    IbfCatalogue *catalogue;
    IbfMonitor monitor;
};

IbfContext *ibf_context_new(char **environment)
{
    IbfContext *context = g_new0(IbfContext, 1);
    context->catalogue =
        environment ? ibf_catalogue_new_for_environment(environment) : ibf_catalogue_new();
    return context;
}

void ibf_context_free(IbfContext *context)
{
    if (!context)
        return;
    ibf_catalogue_free(context->catalogue);
    g_free(context);
}

IbfCatalogue *ibf_context_catalogue(IbfContext *context)
{
    return context->catalogue;
}

IbfMonitor *ibf_context_monitor(IbfContext *context)
{
    return &context->monitor;
}

const IbfEngine *ibf_context_find_engine(IbfContext *context G_GNUC_UNUSED, const char *name,
                                         GError **error)
{
    return ibf_engine_find(name, error);
}
