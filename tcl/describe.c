/* The subcommands as data, and help. */

#include "tcl/handles.h"
#include "tcl/scripts.h"

static Tcl_Obj *describe_options(const IbfCommand *command)
{
    Tcl_Obj *options = Tcl_NewDictObj();
    const IbfOption *option;
    /* A method borrows a command's own options, but has no result to render. */
    for (unsigned i = 0; command && (option = ibf_command_option_at(command, i)); i++) {
        if (!command->run && !command->options[i])
            break;
        if (option->positional)
            continue;
        Tcl_Obj *details = Tcl_NewDictObj();
        ibf_tcl_put(details, "value", ibf_tcl_text(option->value_name));
        ibf_tcl_put(details, "help", ibf_tcl_text(option->help));
        ibf_tcl_put(details, "is_path", ibf_tcl_count(option->type >= IBF_OPTION_PATH));
        g_autofree char *name = g_strconcat("-", option->name, NULL);
        ibf_tcl_put(options, name, details);
    }
    return options;
}

static Tcl_Obj *describe(const char *usage, const char *summary, const char *description,
                         const IbfCommand *command)
{
    Tcl_Obj *about = Tcl_NewDictObj();
    ibf_tcl_put(about, "usage", ibf_tcl_text(usage));
    ibf_tcl_put(about, "summary", ibf_tcl_text(summary));
    ibf_tcl_put(about, "description", ibf_tcl_text(description));
    ibf_tcl_put(about, "options", describe_options(command));
    ibf_tcl_put(about, "in_table", ibf_tcl_count(command && command->run));
    return about;
}

static Tcl_Obj *describe_command(const IbfCommand *command)
{
    g_autoptr(GString) usage = g_string_new(NULL);
    for (const IbfOption *const *option = command->options; *option; option++)
        if ((*option)->positional)
            g_string_append_printf(usage, (*option)->required ? "%s%s " : "?%s%s? ",
                                   (*option)->value_name, (*option)->repeated ? " ..." : "");
    g_string_append(usage, "?-text? ?OPTION ...?");
    return describe(usage->str, command->summary, command->description, command);
}

static bool run_subcommands(IbfRequest *request, GError **error)
{
    static const IbfClass *const classes[] = {&ibf_package_class, &ibf_fabric_class,
                                              &ibf_routing_class, NULL};
    const IbfClass *const *class = classes;
    while (request->count && *class &&
           g_ascii_strcasecmp((*class)->title, Tcl_GetString(request->words[0])) != 0)
        class ++;
    if (!*class)
        return ibf_request_misused(request, error);
    Tcl_Obj *all = Tcl_NewDictObj();
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        if ((*class)->offers(command))
            ibf_tcl_put(all, command->name, describe_command(command));
    for (const IbfMethod *const *table = (*class)->tables; *table; table++)
        for (const IbfMethod *method = *table; method->name; method++)
            ibf_tcl_put(all, method->name,
                        describe(method->usage, method->help, method->help,
                                 method->syntax ? method->syntax() : NULL));
    return ibf_reply(request, all);
}

static bool run_help(IbfRequest *request, GError **error G_GNUC_UNUSED)
{
    Tcl_Interp *interp = request->session->interp;
    g_autoptr(Tcl_Obj) words = ibf_tcl_hold(ibf_tcl_text("::ibfab::help"));
    if (!Tcl_GetCommandFromObj(interp, words) && ibf_source_builtin(interp, "help.tcl") != TCL_OK)
        return false;
    if (request->count)
        ibf_tcl_append(words, request->words[0]);
    return Tcl_EvalObjEx(interp, words, TCL_EVAL_GLOBAL) == TCL_OK;
}

const IbfMethod ibf_help_methods[] = {
    {"help", "?NAME?", 0, 1, run_help, .help = "the subcommands, or the arguments of one"},
    {"subcommands", "?ibfab|fabric|routing?", 0, 1, run_subcommands, .help = "the same as a dict"},
    {0},
};
