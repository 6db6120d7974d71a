#include "cli/help.h"

#include <string.h>

void cli_print_overview(FILE *stream)
{
    fputs("usage: ibfab COMMAND [ARGUMENT...]\n\n"
          "Simulates an InfiniBand fabric and analyses its routing, offline.\n\n",
          stream);
    const IbfCommand *command;
    for (unsigned i = 0; (command = ibf_command_at(i)); i++)
        fprintf(stream, "  %-11s %s\n", command->name, command->summary);
    fprintf(stream, "  %-11s %s\n", "shell", "run a Tcl script, or a prompt");
    fputs(
        "\n`ibfab COMMAND --help` gives the options and an example.\n"
        "--version, --man and --completion print the version, the man page and bash's completion.\n"
        "Exit status: 0 fine; 1 the fabric or a regression has a fault; 2 bad usage or input.\n",
        stream);
}

char *cli_option_form(const IbfOption *option)
{
    GString *form = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(form, "-%c, ", option->letter);
    if (!option->positional)
        g_string_append_printf(form, "--%s ", option->name);
    g_string_append(form, option->value_name ? option->value_name : "");
    return g_strchomp(g_string_free(form, FALSE));
}

char *cli_usage(const IbfCommand *command)
{
    GString *usage = g_string_append(g_string_new("ibfab "), command->name);
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        if (option->positional)
            g_string_append_printf(usage, option->required ? " %s%s" : " [%s%s]",
                                   option->value_name, option->repeated ? "..." : "");
        else if (option->required)
            g_string_append_printf(usage, " --%s %s", option->name, option->value_name);
    }
    return g_string_free(g_string_append(usage, " [OPTION...]"), FALSE);
}

void cli_print_help(const IbfCommand *command)
{
    g_autofree char *usage = cli_usage(command);
    printf("usage: %s\n\n%s\n\n", usage, command->description);
    const IbfOption *option;
    for (unsigned i = 0; (option = ibf_command_option_at(command, i)); i++) {
        g_autofree char *form = cli_option_form(option);
        printf("  %-22s %s\n", form, option->help);
    }
    if (ibf_command_find_option(command, "engine", NULL)) {
        puts("\nEngines:");
        const IbfEngine *engine;
        for (unsigned i = 0; (engine = ibf_engine_at(i)); i++)
            printf("  %-22s %s\n", ibf_engine_name(engine), ibf_engine_summary(engine));
        printf("  %-22s %s\n", "KIND:FILE", "your own, where KIND is tcl, plugin or exec");
    }
    printf("\nExample:\n  ibfab %s %s\n", command->name, command->example);
}
