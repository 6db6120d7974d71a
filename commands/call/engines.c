#include "commands/call/engines.h"

#include <string.h>

#include "commands/call/call.h"
#include "ibsim/base/arrays.h"
#include "ibsim/base/error.h"

const IbfOption ibf_option_load_engine = {
    .name = "load-engine",
    .type = IBF_OPTION_TEXT,
    .value_name = "SOURCE",
    .help = "load [NAME=]tcl:FILE, plugin:FILE or exec:PROGRAM, for files to name",
    .repeated = true,
};

/* Of a command line, any word may be a file that it reads. */
static void note_files(IbfInputs *inputs, const char *code)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(code, NULL, &words, NULL);
    for (char **word = words; word && *word; word++)
        if (g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            ibf_inputs_add(inputs, *word, NULL);
    ibf_inputs_add(inputs, code, NULL);
}

/* Two sources under one name would leave one of them compared with itself. */
static const IbfEngine *load_once(const IbfCall *call, const char *source, GHashTable *sources,
                                  GError **error)
{
    const IbfEngine *engine = ibf_context_load_engine(call->context, source, error);
    const char *other = engine ? g_hash_table_lookup(sources, engine) : NULL;
    if (other && strcmp(other, source) != 0)
        return ibf_null_error(error, IBF_ERROR_USAGE,
                              "%s and %s are both called %s; give one another name with NAME=",
                              other, source, ibf_engine_name(engine));
    if (!engine)
        return NULL;
    g_hash_table_insert(sources, (void *)engine, g_strdup(source));
    note_files(call->inputs, strchr(source, ':') + 1);
    return engine;
}

static bool load_list(const IbfCall *call, char **list, GHashTable *sources, GError **error)
{
    g_auto(GStrv) names = g_strsplit(*list, ",", -1);
    for (char **name = names; *name; name++) {
        if (!strchr(*name, ':'))
            continue;
        const IbfEngine *engine = load_once(call, g_strstrip(*name), sources, error);
        if (!engine)
            return false;
        g_free(*name);
        *name = g_strdup(ibf_engine_name(engine));
    }
    g_free(*list);
    *list = g_strjoinv(",", names);
    return true;
}

bool ibf_call_load_engines(IbfCall *call, GError **error)
{
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    IBF_EACH (IbfArgument *, argument, call->arguments)
        if (argument->option == &ibf_option_load_engine
                ? !load_once(call, argument->text, sources, error)
                : !strcmp(argument->option->name, "engine") &&
                      !load_list(call, &argument->text, sources, error))
            return false;
    return true;
}
