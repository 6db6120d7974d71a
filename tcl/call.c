#include "tcl/call.h"

#include <string.h>

void ibf_tcl_call_clear(IbfTclCall *call)
{
    g_atomic_int_add(&call->session->depth, -1);
    ibf_call_free(call->call);
    g_ptr_array_unref(call->routings);
    g_ptr_array_unref(call->versions);
}

static bool lend_fabric(IbfTclCall *call, const IbfOption *option, const IbfFabricHandle *handle,
                        GError **error)
{
    g_ptr_array_add(call->versions, ibf_version_ref(handle->version));
    return ibf_call_set_fabric(call->call, option->name, handle->version->fabric, error);
}

static bool lend_routing(IbfTclCall *call, const IbfOption *option, const IbfRoutingHandle *handle,
                         GError **error)
{
    g_ptr_array_add(call->routings, ibf_routing_ref(handle->routing));
    return ibf_call_set_routing(call->call, option->name, handle->routing, error);
}

static bool set_value(IbfTclCall *call, const IbfOption *option, Tcl_Obj *word, GError **error)
{
    const bool tables = option->type == IBF_OPTION_TABLES, required = ibf_has_handle_prefix(word);
    GError **cause = required ? error : NULL;
    IbfFabricHandle *fabric = tables ? NULL : ibf_read_fabric_handle(call->session, word, cause);
    IbfRoutingHandle *routing = tables ? ibf_read_routing_handle(call->session, word, cause) : NULL;
    if (required && !fabric && !routing)
        return false;
    if (fabric && option->type == IBF_OPTION_FABRIC)
        return lend_fabric(call, option, fabric, error);
    if (routing)
        return lend_routing(call, option, routing, error);
    g_autofree char *text = ibf_tcl_utf8(word);
    return ibf_call_set(call->call, option->name, text, error);
}

static const IbfOption *find_option(const IbfCommand *command, const char *name, GError **error)
{
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++)
        if (option->letter && name[0] == option->letter && !name[1])
            return option;
    return ibf_command_find_option(command, name, error);
}

static const IbfOption *first_of_type(const IbfCommand *command, IbfOptionType type)
{
    const IbfOption *const *option = command->options;
    while (*option && (*option)->type != type)
        option++;
    return *option;
}

static bool set_option(IbfTclCall *call, const IbfRequest *request, Tcl_Size *place, GError **error)
{
    const IbfCommand *command = call->command;
    g_autofree char *word = ibf_tcl_utf8(request->words[*place]);
    const char *name = word + (word[1] == '-' ? 2 : 1);
    if (command->run && !strcmp(name, "text") && !find_option(command, name, NULL))
        return call->as_text = true;
    const IbfOption *option = find_option(command, name, error);
    if (!option)
        return false;
    if (option->type == IBF_OPTION_FLAG)
        return ibf_call_set(call->call, option->name, "true", error);
    if (++*place == request->count)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s needs a value", word);
    return set_value(call, option, request->words[*place], error);
}

static bool set_words(IbfTclCall *call, const IbfRequest *request, GError **error)
{
    bool options_ended = false;
    for (Tcl_Size i = 0; i < request->count; i++) {
        const char *word = Tcl_GetString(request->words[i]);
        if (!options_ended && !strcmp(word, "--")) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-' && word[1]) {
            if (!set_option(call, request, &i, error))
                return false;
        } else {
            const IbfOption *option = ibf_call_next_positional(call->call);
            if (!option)
                return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is one argument too many", word);
            if (!set_value(call, option, request->words[i], error))
                return false;
        }
    }
    return true;
}

bool ibf_tcl_call_init(IbfTclCall *call, const IbfRequest *request, const IbfCommand *command,
                       GError **error)
{
    *call = (IbfTclCall){
        .session = request->session,
        .command = command,
        .call = ibf_call_new(command, request->session->context),
        .versions = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_version_unref),
        .routings = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_routing_unref),
    };
    g_atomic_int_inc(&call->session->depth);
    const IbfOption *fabric = first_of_type(command, IBF_OPTION_FABRIC);
    if (request->fabric && fabric && !lend_fabric(call, fabric, request->fabric, error))
        return false;
    if (request->routing &&
        !(ibf_routing_handle_check(request->routing, error) &&
          lend_routing(call, first_of_type(command, IBF_OPTION_TABLES), request->routing, error)))
        return false;
    return set_words(call, request, error) && ibf_call_load_engines(call->call, error);
}

bool ibf_request_run(IbfRequest *request, const IbfCommand *command, GError **error)
{
    g_auto(IbfTclCall) call;
    if (!ibf_tcl_call_init(&call, request, command, error))
        return false;
    g_autoptr(IbfResult) result = ibf_call_run(call.call, error);
    if (!result)
        return false;
    const IbfRendering rendering = ibf_call_rendering(call.call);
    if (call.as_text || (rendering != IBF_RENDER_TEXT && !ibf_call_writes_file(call.call)))
        return ibf_reply(request, ibf_tcl_take_text(ibf_result_render(result, rendering)));
    return ibf_reply(request, ibf_tcl_json(ibf_result_data(result)));
}
