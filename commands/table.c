#include "commands/table.h"

#include <string.h>

#include "commands/call/call.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"

static const IbfCommand *const commands[] = {
    &ibf_command_sim,     &ibf_command_info,    &ibf_command_check,      &ibf_command_trace,
    &ibf_command_route,   &ibf_command_traffic, &ibf_command_fail,       &ibf_command_compare,
    &ibf_command_design,  &ibf_command_diff,    &ibf_command_health,     &ibf_command_testplan,
    &ibf_command_locate,  &ibf_command_convert, &ibf_command_report,     &ibf_command_regress,
    &ibf_command_ibdmchk, &ibf_command_ibdmtr,  &ibf_command_ibtopodiff,
};

static const IbfOption *const shared_options[] = {
    &ibf_option_threads,
    &ibf_option_json,
    &ibf_option_csv,
    &ibf_option_output,
};

const IbfCommand *ibf_command_at(unsigned index)
{
    return index < G_N_ELEMENTS(commands) ? commands[index] : NULL;
}

const IbfCommand *ibf_command_find(const char *name, GError **error)
{
    IbfSuggestion suggestion = {.word = name};
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++) {
        if (!strcmp(name, command->name))
            return command;
        ibf_suggestion_offer(&suggestion, command->name);
    }
    return ibf_null_error(error, IBF_ERROR_USAGE, "no command '%s'%s", name,
                          ibf_suggestion_hint(&suggestion).text);
}

static bool is_hidden(const IbfCommand *command, const IbfOption *shared)
{
    for (const IbfOption *const *own = command->options; *own; own++)
        if (!strcmp((*own)->name, shared->name) ||
            (shared->letter && (*own)->letter == shared->letter))
            return true;
    return false;
}

const IbfOption *ibf_command_option_at(const IbfCommand *command, unsigned index)
{
    for (const IbfOption *const *own = command->options; *own; own++)
        if (index-- == 0)
            return *own;
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++)
        if (!is_hidden(command, shared_options[i]) && index-- == 0)
            return shared_options[i];
    return NULL;
}

const IbfOption *ibf_command_find_option(const IbfCommand *command, const char *name,
                                         GError **error)
{
    IbfSuggestion suggestion = {.word = name};
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        if (!strcmp(name, option->name))
            return option;
        if (!option->positional)
            ibf_suggestion_offer(&suggestion, option->name);
    }
    return ibf_null_error(error, IBF_ERROR_USAGE, "%s has no option '%s'%s", command->name, name,
                          ibf_suggestion_hint(&suggestion).text);
}

const IbfOption *ibf_call_next_positional(const IbfCall *call)
{
    for (const IbfOption *const *option = call->command->options; *option; option++)
        if ((*option)->positional && ((*option)->repeated || !ibf_call_has(call, (*option)->name)))
            return *option;
    return NULL;
}
