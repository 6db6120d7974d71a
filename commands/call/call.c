#include "commands/call/call.h"

#include <math.h>
#include <string.h>

#include "commands/call/engines.h"
#include "commands/call/options.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/text/names.h"
#include "ibsim/systems/catalogue.h"
#include "report/verdict.h"

static void clear_argument(void *data)
{
    g_free(((IbfArgument *)data)->text);
}

IbfCall *ibf_call_new(const IbfCommand *command, IbfContext *context)
{
    IbfCall *call = g_new(IbfCall, 1);
    *call =
        (IbfCall){command,          context, NULL, g_array_new(FALSE, FALSE, sizeof(IbfArgument)),
                  ibf_inputs_new(), false};
    g_array_set_clear_func(call->arguments, clear_argument);
    return call;
}

void ibf_call_free(IbfCall *call)
{
    if (!call)
        return;
    g_array_unref(call->arguments);
    ibf_inputs_unref(call->inputs);
    g_free(call->directory);
    g_free(call);
}

void ibf_call_set_directory(IbfCall *call, const char *directory)
{
    g_free(call->directory);
    call->directory = g_strdup(directory);
}

static bool parse_flag(IbfArgument *argument, const char *text, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (ibf_name_equal(text, words[i])) {
            argument->number = (double)(i % 2);
            return true;
        }
    }
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s is true or false, not '%s'",
                         argument->option->name, text);
}

static bool parse_number(IbfArgument *argument, const char *text, GError **error)
{
    const IbfOption *option = argument->option;
    const bool whole = option->type == IBF_OPTION_INTEGER;
    char *end;
    const double value = argument->number = g_ascii_strtod(text, &end);
    if (end != text && !*end && value >= (double)option->min && value <= (double)option->max &&
        (!whole || value == floor(value)))
        return true;
    return ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s is a %s from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ", not '%s'",
                         option->name, whole ? "whole number" : "number", option->min, option->max,
                         text);
}

static void note_input(const IbfCall *call, const IbfArgument *argument)
{
    const IbfOption *option = argument->option;
    if (!argument->text || option->written ||
        (option->type != IBF_OPTION_FABRIC && option->type != IBF_OPTION_TABLES &&
         option->type != IBF_OPTION_PATH))
        return;
    g_autofree char *path = ibf_path_in(call->directory, argument->text);
    ibf_inputs_add(call->inputs, g_str_equal(argument->text, "-") ? "/dev/stdin" : path,
                   option->files);
}

static bool add_argument(IbfCall *call, IbfArgument argument, const char *text, GError **error)
{
    const IbfOption *option = argument.option;
    if (!option->repeated && ibf_call_has(call, option->name))
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s is given twice", option->name);
    argument.text = g_strdup(text);
    g_array_append_val(call->arguments, argument);
    /* A derived call has its directory already, and may be read without being run. */
    if (call->derived)
        note_input(call, &argument);
    return true;
}

bool ibf_call_set(IbfCall *call, const char *option, const char *value, GError **error)
{
    IbfArgument argument = {.option = ibf_command_find_option(call->command, option, error)};
    if (!argument.option)
        return false;
    const IbfOptionType type = argument.option->type;
    if (type == IBF_OPTION_FLAG && !parse_flag(&argument, value, error))
        return false;
    if ((type == IBF_OPTION_INTEGER || type == IBF_OPTION_NUMBER) &&
        !parse_number(&argument, value, error))
        return false;
    if (!*value)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s is empty", option);
    return add_argument(call, argument, value, error);
}

static bool lend(IbfCall *call, const char *option, IbfOptionType type, IbfArgument argument,
                 GError **error)
{
    argument.option = ibf_command_find_option(call->command, option, error);
    if (argument.option && argument.option->type != type)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s does not take a %s", option,
                             argument.fabric ? "fabric" : "routing");
    return argument.option && add_argument(call, argument, NULL, error);
}

bool ibf_call_set_fabric(IbfCall *call, const char *option, const IbfFabric *fabric, GError **error)
{
    return lend(call, option, IBF_OPTION_FABRIC, (IbfArgument){.fabric = fabric}, error);
}

bool ibf_call_set_routing(IbfCall *call, const char *option, IbfRouting *routing, GError **error)
{
    return lend(call, option, IBF_OPTION_TABLES, (IbfArgument){.routing = routing}, error);
}

IbfCall *ibf_call_derive(const IbfCall *call, const IbfCommand *command)
{
    IbfCall *derived = ibf_call_new(command, call->context);
    ibf_call_set_directory(derived, call->directory);
    ibf_inputs_unref(derived->inputs);
    derived->inputs = ibf_inputs_ref(call->inputs);
    derived->derived = true;
    ibf_call_pass(derived, "threads", call, "threads", NULL);
    return derived;
}

bool ibf_call_pass(IbfCall *derived, const char *option, const IbfCall *call, const char *from,
                   GError **error)
{
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, from, i)); i++)
        if (argument->text ? !ibf_call_set(derived, option, argument->text, error)
                           : !lend(derived, option, argument->option->type, *argument, error))
            return false;
    return true;
}

const IbfArgument *ibf_call_argument(const IbfCall *call, const char *option, unsigned index)
{
    IBF_EACH (const IbfArgument *, argument, call->arguments)
        if (!strcmp(argument->option->name, option) && index-- == 0)
            return argument;
    if (!ibf_call_takes(call, option) && !ibf_option_is_shared(option))
        g_error("%s has no option called %s", call->command->name, option);
    return NULL;
}

bool ibf_call_takes(const IbfCall *call, const char *option)
{
    for (const IbfOption *const *each = call->command->options; *each; each++)
        if (!strcmp((*each)->name, option))
            return true;
    return false;
}

double ibf_call_number(const IbfCall *call, const char *option, double fallback)
{
    const IbfArgument *argument = ibf_call_argument(call, option, 0);
    return argument ? argument->number : fallback;
}

bool ibf_call_flag(const IbfCall *call, const char *option)
{
    return ibf_call_number(call, option, 0) != 0;
}

int64_t ibf_call_integer(const IbfCall *call, const char *option, int64_t fallback)
{
    const IbfArgument *argument = ibf_call_argument(call, option, 0);
    return argument ? (int64_t)argument->number : fallback;
}

const char *ibf_call_text(const IbfCall *call, const char *option, const char *fallback)
{
    const IbfArgument *argument = ibf_call_argument(call, option, 0);
    return argument && argument->text ? argument->text : fallback;
}

bool ibf_call_choice(const IbfCall *call, const char *option, const char *const *words,
                     unsigned *index, GError **error)
{
    IbfSuggestion suggestion = {.word = ibf_call_text(call, option, NULL)};
    if (!suggestion.word)
        return true;
    for (*index = 0; words[*index]; ++*index) {
        if (ibf_name_equal(words[*index], suggestion.word))
            return true;
        ibf_suggestion_offer(&suggestion, words[*index]);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    return ibf_set_error(error, IBF_ERROR_USAGE, "--%s is one of %s, not '%s'%s", option, all,
                         suggestion.word, ibf_suggestion_hint(&suggestion).text);
}

GStrv ibf_call_texts(const IbfCall *call, const char *option)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, option, i)); i++)
        g_strv_builder_add(builder, argument->text);
    return g_strv_builder_end(builder);
}

char *ibf_call_path(const IbfCall *call, const char *option)
{
    const char *path = ibf_call_text(call, option, NULL);
    return path ? ibf_path_in(call->directory, path) : NULL;
}

char *ibf_call_port_name(const IbfCall *call, const char *node_option, const char *port_option)
{
    const char *node = ibf_call_text(call, node_option, NULL);
    const int port = (int)ibf_call_integer(call, port_option, 0);
    return node && port ? g_strdup_printf("%s/P%d", node, port) : g_strdup(node);
}

unsigned ibf_call_threads(const IbfCall *call)
{
    if (ibf_context_needs_one_thread(call->context, ibf_call_text(call, "engine", NULL)))
        return 1;
    return (unsigned)ibf_call_integer(call, "threads", 0);
}

static bool is_in_force(const IbfCall *call, const char *option)
{
    const IbfArgument *argument = ibf_call_argument(call, option, 0);
    return argument && (argument->option->type != IBF_OPTION_FLAG || argument->number != 0);
}

bool ibf_call_exclude(const IbfCall *call, const char *option, const char *other, GError **error)
{
    if (is_in_force(call, option) && is_in_force(call, other))
        return ibf_set_error(error, IBF_ERROR_USAGE, "--%s and --%s do not go together", option,
                             other);
    return true;
}

IbfRendering ibf_call_rendering(const IbfCall *call)
{
    if (ibf_call_flag(call, "json"))
        return IBF_RENDER_JSON;
    return ibf_call_flag(call, "csv") ? IBF_RENDER_CSV : IBF_RENDER_TEXT;
}

bool ibf_call_writes_file(const IbfCall *call)
{
    const IbfArgument *output = ibf_call_argument(call, "output", 0);
    return output && output->option == &ibf_option_output && strcmp(output->text, "-") != 0;
}

static bool is_complete(const IbfCall *call, GError **error)
{
    for (const IbfOption *const *each = call->command->options; *each; each++)
        if ((*each)->required && !ibf_call_has(call, (*each)->name))
            return ibf_set_error(error, IBF_ERROR_USAGE, "%s needs %s%s", call->command->name,
                                 (*each)->positional ? "" : "--",
                                 (*each)->positional ? (*each)->value_name : (*each)->name);
    return ibf_call_exclude(call, "json", "csv", error);
}

static void note_inputs(const IbfCall *call)
{
    for (guint i = 0; i < call->arguments->len; i++)
        note_input(call, &g_array_index(call->arguments, IbfArgument, i));
    const IbfCatalogue *catalogue = ibf_context_catalogue(call->context);
    const char *path;
    for (unsigned i = 0; (path = ibf_catalogue_path_at(catalogue, i)); i++)
        ibf_inputs_add(call->inputs, path, IBF_SYSTEM_FILES);
}

IbfResult *ibf_call_run(const IbfCall *call, GError **error)
{
    if (!is_complete(call, error))
        return NULL;
    note_inputs(call);
    /* Opened first, so that a bad path does not cost a long run. */
    g_autofree char *path = ibf_call_writes_file(call) ? ibf_call_path(call, "output") : NULL;
    g_autoptr(IbfOutput) output = path ? ibf_output_open(path, call->inputs, error) : NULL;
    if (path && !output)
        return NULL;
    g_autoptr(IbfResult) result = g_new(IbfResult, 1);
    *result = (IbfResult){.command = call->command,
                          .data = json_object(),
                          .text = g_string_new(NULL),
                          .charts = ibf_charts_new(),
                          .findings = ibf_findings_new(),
                          .findings_apart = call->command->findings_apart};
    if (!call->command->run(call, result, error))
        return NULL;
    if (call->command->gives_verdict)
        ibf_verdict_to_json(result->data, ibf_findings_verdict(result->findings), &result->ar_updn);
    ibf_result_set(result, "findings", ibf_findings_to_json(result->findings));
    if (output) {
        g_autofree char *text = ibf_result_render(result, ibf_call_rendering(call));
        fputs(text, ibf_output_stream(output));
        if (!ibf_output_commit(output, error))
            return NULL;
    }
    return g_steal_pointer(&result);
}
