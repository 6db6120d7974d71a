#include "cli/arguments.h"

#include <getopt.h>
#include <string.h>

enum {
    HELP = 'h' << 8,
    FIRST_LONG = 1000,
};

/* Lists the command's options in the two forms that getopt_long() takes. */
static void describe(const IbfCommand *command, GArray *longs, GString *shorts)
{
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        const bool flag = option->type == IBF_OPTION_FLAG;
        const struct option entry = {option->name, flag ? no_argument : required_argument, NULL,
                                     FIRST_LONG + (int)i};
        if (!option->positional)
            g_array_append_val(longs, entry);
        if (option->letter)
            g_string_append_printf(shorts, "%c%s", option->letter, flag ? "" : ":");
    }
    const struct option help = {"help", no_argument, NULL, HELP};
    g_array_append_val(longs, help);
}

static const IbfOption *find_option(const IbfCommand *command, int code)
{
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++)
        if (code == FIRST_LONG + (int)i || (option->letter && code == option->letter))
            break;
    return option;
}

static bool fail_unknown(const IbfCommand *command, const char *word, GError **error)
{
    const IbfOption *known = find_option(command, optopt);
    if (known)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--%s %s", known->name,
                             known->type == IBF_OPTION_FLAG ? "takes no value" : "needs a value");
    if (optopt)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s has no option -%c", command->name, optopt);
    g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
    if (ibf_command_find_option(command, name, error))
        return ibf_set_error(error, IBF_ERROR_USAGE, "give the %s without %s", name, word);
    return false;
}

static bool set_positional(IbfCall *call, const char *word, GError **error)
{
    const IbfOption *option = ibf_call_next_positional(call);
    return option ? ibf_call_set(call, option->name, word, error)
                  : ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is one argument too many", word);
}

bool cli_parse_arguments(const IbfCommand *command, char **arguments, IbfCall *call, bool *help,
                         GError **error)
{
    g_autoptr(GArray) longs = g_array_new(TRUE, FALSE, sizeof(struct option));
    g_autoptr(GString) shorts = g_string_new("-:");
    describe(command, longs, shorts);
    char **argv = arguments - 1;
    const int argc = (int)g_strv_length(argv);
    for (int code; (code = getopt_long(argc, argv, shorts->str, (const struct option *)longs->data,
                                       NULL)) != -1;) {
        if (code == HELP || (code == '?' && optopt == 'h'))
            return *help = true;
        if (code == '?' || code == ':')
            return fail_unknown(command, argv[optind - 1], error);
        const IbfOption *option = find_option(command, code);
        if (option ? !ibf_call_set(call, option->name, optarg ? optarg : "true", error)
                   : !set_positional(call, optarg, error))
            return false;
    }
    for (; optind < argc; optind++)
        if (!set_positional(call, argv[optind], error))
            return false;
    return true;
}
