#include <string.h>

#include "commands/call/engines.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/list.h"
#include "ibsim/base/text/names.h"
#include "routing/engines/external/external.h"

/* Its address is fixed, since a command may hold it while a script replaces its code. */
typedef struct {
    IbfEngine engine;
    char *name;
    IbfEngineCode code;
    IbfPlaneRouter route_plane; /* NULL for a callback */
    GThread *thread;
    int running;
} Added;

struct IbfContext {
    IbfCatalogue *catalogue;
    IbfMonitor monitor;
    GPtrArray *engines; /* of Added */
    IbfEngineLoader load_script;
};

static void clear_code(const IbfEngineCode *code)
{
    if (code->free_data)
        code->free_data(code->data);
}

static void free_added(void *data)
{
    Added *added = data;
    clear_code(&added->code);
    g_free(added->name);
    g_free(added);
}

IbfContext *ibf_context_new(char **environment)
{
    IbfContext *context = g_new0(IbfContext, 1);
    context->catalogue =
        environment ? ibf_catalogue_new_for_environment(environment) : ibf_catalogue_new();
    context->engines = g_ptr_array_new_with_free_func(free_added);
    return context;
}

void ibf_context_free(IbfContext *context)
{
    if (!context)
        return;
    g_ptr_array_unref(context->engines);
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

void ibf_context_set_script_loader(IbfContext *context, IbfEngineLoader loader)
{
    context->load_script = loader;
}

static Added *find_added(const IbfContext *context, const char *name)
{
    for (guint i = 0; i < context->engines->len; i++)
        if (ibf_name_equal(((Added *)context->engines->pdata[i])->name, name))
            return context->engines->pdata[i];
    return NULL;
}

const IbfEngine *ibf_context_engine_at(const IbfContext *context, unsigned index)
{
    unsigned built_in = 0;
    while (ibf_engine_at(built_in))
        built_in++;
    if (index < built_in || index - built_in >= context->engines->len)
        return ibf_engine_at(index);
    return &((Added *)context->engines->pdata[index - built_in])->engine;
}

const IbfEngine *ibf_context_find_engine(IbfContext *context, const char *name, GError **error)
{
    const Added *added = find_added(context, name);
    if (added)
        return &added->engine;
    if (strchr(name, ':'))
        return ibf_null_error(
            error, IBF_ERROR_USAGE,
            "'%s' names code to run, which only the command line may do: load it there "
            "with --load-engine NAME=KIND:FILE, and write NAME here",
            name);
    g_autoptr(GError) unknown = NULL;
    const IbfEngine *engine = ibf_engine_find(name, &unknown);
    if (engine)
        return engine;
    g_autoptr(GString) message = g_string_new(unknown->message);
    for (guint i = 0; i < context->engines->len; i++)
        g_string_append_printf(
            message, "%s%s", i ? ", " : " (loaded: ", ((Added *)context->engines->pdata[i])->name);
    return ibf_null_error(error, IBF_ERROR_USAGE, "%s%s", message->str,
                          context->engines->len ? ")" : "");
}

bool ibf_context_needs_one_thread(const IbfContext *context, const char *names)
{
    if (!names || !context->engines->len)
        return false;
    g_auto(GStrv) list = ibf_split_list(names);
    for (char **name = list; *name; name++) {
        const Added *added = find_added(context, *name);
        if (added && added->code.one_thread)
            return true;
    }
    return false;
}

static bool route_by_added(const IbfRouteTask *task, GError **error)
{
    Added *added = task->engine->data;
    if (added->code.one_thread && added->thread != g_thread_self())
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "engine %s cannot run on several threads; give --threads 1",
                             added->name);
    g_atomic_int_inc(&added->running);
    bool routed = added->route_plane ? added->route_plane(added->code.data, task, error)
                                     : ibf_route_by_callback(&added->code, task, error);
    g_atomic_int_add(&added->running, -1);
    if (routed && task->routing->lanes > task->options->lanes)
        routed = ibf_set_error(error, IBF_ERROR_ROUTING, "it uses %u lanes, but may use only %u",
                               task->routing->lanes, task->options->lanes);
    if (!routed && error && (*error)->code != IBF_ERROR_STOPPED)
        g_prefix_error(error, "engine %s: ", added->name);
    return routed;
}

static bool may_add(const IbfContext *context, const char *name, GError **error)
{
    const Added *added = find_added(context, name);
    if (!*name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.")])
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "an engine's name has letters, digits and _-. alone, not '%s'; give it "
            "one with NAME=",
            name);
    if (ibf_engine_find(name, NULL))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "'%s' is a built-in engine; give yours another name with NAME=", name);
    if (added && g_atomic_int_get(&added->running))
        return ibf_set_error(error, IBF_ERROR_USAGE, "engine %s cannot be replaced while it runs",
                             name);
    return true;
}

static const IbfEngine *add_engine(IbfContext *context, const char *name, IbfEngineCode code,
                                   IbfPlaneRouter route_plane, GError **error)
{
    if (!may_add(context, name, error)) {
        clear_code(&code);
        return NULL;
    }
    Added *added = find_added(context, name);
    if (added) {
        clear_code(&added->code);
    } else {
        added = g_new0(Added, 1);
        added->name = g_strdup(name);
        g_ptr_array_add(context->engines, added);
    }
    added->engine = (IbfEngine){.name = added->name,
                                .summary = code.summary,
                                .route = route_by_added,
                                .data = added,
                                .external = true};
    added->code = code;
    added->route_plane = route_plane;
    added->thread = g_thread_self();
    return &added->engine;
}

const IbfEngine *ibf_context_add_engine(IbfContext *context, const char *name, IbfEngineCode code,
                                        GError **error)
{
    return add_engine(context, name, code, NULL, error);
}

/* Of a command line such as "python3 mine.py", the last word that is a file. */
static char *name_from_file(const char *argument, bool is_command)
{
    g_auto(GStrv) words = NULL;
    const char *path = argument;
    if (is_command && g_shell_parse_argv(argument, NULL, &words, NULL)) {
        path = words[0];
        for (char **word = words; *word; word++)
            if (g_file_test(*word, G_FILE_TEST_IS_REGULAR))
                path = *word;
    }
    char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    return name;
}

const IbfEngine *ibf_context_load_engine(IbfContext *context, const char *source, GError **error)
{
    const struct {
        const char *prefix;
        IbfEngineLoader load;
        IbfPlaneRouter route_plane;
    } kinds[] = {
        {"tcl:", context->load_script, NULL},
        {"plugin:", ibf_load_plugin, ibf_route_by_plugin},
        {"exec:", ibf_load_program, ibf_route_by_program},
    };
    const size_t head = strcspn(source, "=:");
    const char *rest = source[head] == '=' ? source + head + 1 : source;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *argument = rest + MIN(strlen(kinds[i].prefix), strlen(rest));
        if (!kinds[i].load || !g_str_has_prefix(rest, kinds[i].prefix) || !*argument)
            continue;
        g_autofree char *name = rest == source
                                    ? name_from_file(argument, kinds[i].load == ibf_load_program)
                                    : g_strndup(source, head);
        IbfEngineCode code = {0};
        return may_add(context, name, error) && kinds[i].load(argument, &code, error)
                   ? add_engine(context, name, code, kinds[i].route_plane, error)
                   : NULL;
    }
    return ibf_null_error(error, IBF_ERROR_USAGE,
                          "an engine to load is %splugin:FILE or exec:PROGRAM, not '%s'",
                          context->load_script ? "tcl:FILE, " : "", source);
}
